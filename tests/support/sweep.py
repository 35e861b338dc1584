"""Runs a job again and again, with another of its calls failing each time."""

import dataclasses
import fcntl
import os
import pathlib
import random
import re
import select
import shutil
import signal
import struct
import termios
import time

from .catalogs import CatalogCase
from .waiting import PATIENCE

EVERY_CALL = bool(os.environ.get("PMTOP_EVERY_FAULT"))
LIBRARIES = {"allocation": "fail_allocation", "file": "fail_file", "kill": "fail_file"}
ENTER_SCREEN, LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
# Where some of their own allocations fail, these crash, abort or exit, and pmtop gets no turn.
FRAGILE = re.compile(r"/lib(ncurses|tinfo|dw|elf)|:(regcomp|fts(64)?_open|getpwuid_r)$")
THEIR_STATUSES = (0, 1, 127, -signal.SIGSEGV, -signal.SIGABRT)
CLEAR, F10 = "\x15", "\x1b[21~"


@dataclasses.dataclass
class Outcome:
    status: int
    output: str
    messages: str
    restored: bool = True


def chosen(count, most):
    """All of 1..count, or a seeded one from each of `most` equal stretches."""
    stride = 1 if EVERY_CALL else -(-count // most)
    pick = random.Random(count)
    return [pick.randint(first, min(first + stride - 1, count))
            for first in range(1, count + 1, stride)]


def files_under(folder):
    """What pmtop would read there: hidden files and folders are work in progress."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path): (folder / path).read_bytes() for path in paths
            if not any(part.startswith(".") for part in path.parts)}


class SweepCase(CatalogCase):
    def setUp(self):
        super().setUp()
        # A newterm() that cannot read the terminal's description leaks, and returns no handle.
        known = self.write(self.scratch / "leaks", "leak:new_prescr\n")
        self.env["LSAN_OPTIONS"] = (f"{self.env.get('LSAN_OPTIONS', '')}:suppressions={known}"
                                    ":print_suppressions=0")

    def is_built_with(self, symbol):
        return re.search(symbol, pathlib.Path(self.program()).read_bytes())

    def batch(self, *arguments, env=None, **options):
        result = self.pmtop(*arguments, env=env, status=None, timeout=PATIENCE, **options)
        return Outcome(result.returncode, result.stdout, result.stderr)

    def typed(self, keys, *arguments, env=None, **options):
        """The monitor on a bare pseudo-terminal, which starts far quicker than tmux."""
        master, slave = os.openpty()
        try:
            fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 120, 0, 0))
            modes = termios.tcgetattr(slave)
            process = self.start_pmtop(*arguments, env={"TERM": "xterm", **(env or {})},
                                       stdin=slave, stdout=slave, text=False, **options)
            shown, said = self.converse(process, master, keys.encode())
            restored = (termios.tcgetattr(slave) == modes and
                        shown.rfind(ENTER_SCREEN) <= shown.rfind(LEAVE_SCREEN))
            process.stderr.close()
            return Outcome(process.wait(PATIENCE), shown, said, restored)
        finally:
            os.close(master)
            os.close(slave)

    def converse(self, process, master, keys):
        errors = process.stderr.fileno()
        got = {master: b"", errors: b""}
        deadline = time.monotonic() + PATIENCE
        while True:
            ready = select.select(list(got), [], [], PATIENCE)[0]
            if not ready or time.monotonic() > deadline:
                process.kill()
                return got[master].decode(errors="surrogateescape"), "it never quit"
            data = os.read(master if master in ready else errors, 1 << 16)
            if not data:
                return [text.decode(errors="surrogateescape") for text in got.values()]
            got[master if master in ready else errors] += data
            if keys and ENTER_SCREEN.encode() in got[master]:
                keys = keys[os.write(master, keys):]

    def sweep(self, kind, job, check, most, library=None, last=None):
        """job(env) gives an Outcome. check(outcome, clean) judges it beside that of a run without
        a fault. Each run starts from the home folder as it is now. With `last`, each of
        so many calls at the end fails."""
        if self.is_built_with(b"__[at]san_init" if kind == "allocation" else b"__tsan_init"):
            self.skipTest("the sanitizer takes the place of these calls itself")
        if kind == "allocation" and self.is_built_with(b"__gcov_init"):
            self.skipTest("gcov crashes at exit when an allocation of its own fails")
        earlier = shutil.copytree(self.home, self.scratch / f"home-{kind}")
        log = self.scratch / "fault.log"
        env = {"LD_PRELOAD": self.built(f"tests/preload/{LIBRARIES[kind]}.so"), "FAULT_LOG": log,
               "FAULT_KILL": "1" if kind == "kill" else None, "FAULT_IN": library}

        def attempt(at):
            shutil.rmtree(self.home)
            shutil.copytree(earlier, self.home)
            log.write_text("")
            outcome = job({**env, "FAULT_AT": at})
            return outcome, dict(line.split(" ", 1) for line in log.read_text().splitlines())

        clean, notes = attempt(0)
        self.assertEqual((clean.status, notes.get("leaked")), (0, "0"), clean.messages)
        check(clean, clean)
        count, struck, wrong = int(notes["calls"]), 0, []
        for at in range(max(count - last, 0) + 1, count + 1) if last else chosen(count, most):
            outcome, notes = attempt(at)
            struck += "call" in notes
            try:
                if FRAGILE.search(notes.get("inside", "")):
                    self.assertIn(outcome.status, THEIR_STATUSES)
                    self.assertTrue(outcome.restored, "the terminal is not restored")
                    self.assert_closed(outcome, notes.get("leaked", "0"))
                elif kind != "kill":
                    self.assert_orderly(outcome)
                    self.assert_closed(outcome, notes.get("leaked", "0"))
                check(outcome, clean)
            except AssertionError as error:
                wrong.append(f"{kind} {at} of {count}, {notes.get('call')} "
                             f"{notes.get('inside', notes.get('subject'))}: "
                             f"status {outcome.status}, {outcome.messages[-300:]!r}: "
                             f"{error!s:.300}")
        self.assertTrue(struck, "no call was made to fail")
        if wrong:
            self.fail("\n".join([f"{len(wrong)} runs went wrong", *wrong[:40]]))
        if EVERY_CALL:
            print(f"{self.id()}: {struck} of {count} calls failed in turn")

    def assert_closed(self, outcome, leaked):
        """terminfo and libdw call exit() by themselves when they have no memory."""
        if not re.search("line 0, col 0: Out of memory|libdw: Cannot allocate", outcome.messages):
            self.assertEqual(leaked, "0", "descriptors left open")

    def assert_orderly(self, outcome):
        self.assertIn(outcome.status, (0, 1), "neither success nor a failure of the job")
        self.assertTrue(outcome.restored, "the terminal is not restored")
        if outcome.status:
            self.assertRegex(outcome.messages, r"pmtop: \S")
