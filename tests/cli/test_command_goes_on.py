"""pmtop's trouble never reaches the COMMAND, and no reader holds counting up."""

import contextlib
import fcntl
import os
import re
import resource
import select
import signal
import socket
import struct
import subprocess
import termios

from support import TestCase, csv_rows, wait_until
from support.fake import on_fake
from support.waiting import PATIENCE

# Runs until the test lets it end. With `chatty`, it then prints more than a pipe holds.
JOB = """echo $$ >pid; touch started; while [ ! -e go ] && [ -e started ]; do sleep 0.02; done
[ "$0" != chatty ] || seq 100000 || exit; touch done; exit 7"""
QUIET, CHATTY = ["--", "sh", "-c", JOB, "quiet"], ["--", "sh", "-c", JOB, "chatty"]
COUNT = ["-a", "-A", "-e", "cs", "-I10"]
RECORD = ["--record", "run.jsonl"]


def has_ended(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(") ")[2][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def fill(fd):
    """Leaves a pipe or a socket with no room, and blocking."""
    os.set_blocking(fd, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(fd, b"\n" * 4096)
    os.set_blocking(fd, True)


class Case(TestCase):
    def owned(self, *fds):
        files = [os.fdopen(fd, "rb", buffering=0) for fd in fds]
        for file in files:
            self.addCleanup(file.close)
        return files

    def frames(self):
        path = self.tmp / "run.jsonl"
        return path.read_bytes().count(b"\n") if path.exists() else 0

    def wait_for_frames(self, more=10):
        wanted = self.frames() + more
        wait_until(lambda: self.frames() >= wanted, "the recording stands still")

    def wait_for_file(self, name):
        wait_until((self.tmp / name).exists, f"the command never made '{name}'")

    def starve(self, process):
        """Refuses the process any more memory."""
        with open(self.program(fake=True), "rb") as program:
            if re.search(b"__[at]san_init", program.read()):
                self.skipTest("a sanitizer cannot run under a limit of memory")
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (4096, 4096))

    def let_job_end(self):
        self.write("go", "")
        self.wait_for_file("done")
        job = int((self.tmp / "pid").read_text())
        wait_until(lambda: has_ended(job))


class Stat(Case):
    def start_stat(self, *arguments, cpus=4, **options):
        return self.start_pmtop("stat", *COUNT, "--format", "csv", *arguments,
                                **on_fake(self, cpus=cpus), **options)

    def stalled_pipe(self):
        reader, writer = self.owned(*os.pipe())
        fill(writer.fileno())
        return reader, writer

    def test_a_closed_pipe(self):
        process = self.start_stat(*RECORD, *QUIET)
        process.stdout.readline()
        process.stdout.close()
        self.wait_for_frames()
        self.let_job_end()
        self.assertEqual((process.wait(), process.stderr.read()), (7, ""))

    def test_rows_that_cannot_be_written(self):
        process = self.start_stat("-o", "/dev/full", *RECORD, *QUIET)
        self.assertIn("No space left", process.stderr.readline())
        self.wait_for_frames()
        self.let_job_end()
        self.assertEqual((process.wait(), process.stderr.read()), (1, ""))

    def test_a_recording_that_fills_the_disk(self):
        self.assertEqual(self.start_stat("-n1", "--record", "size.jsonl").wait(), 0)
        limit = (self.tmp / "size.jsonl").stat().st_size + 500
        process = self.start_stat(*RECORD, *QUIET, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (limit, limit)))
        self.assertIn("cannot write the recording", process.stderr.readline())
        for _ in range(4 * (self.frames() + 10)):
            self.assertTrue(process.stdout.readline(), "the rows stopped too")
        self.let_job_end()
        self.assertEqual((process.communicate()[1], process.returncode), ("", 1))

    def test_a_reader_that_pauses_gets_every_row(self):
        for kind, ends in ("pipe", os.pipe()), ("socket", map(socket.socket.detach,
                                                              socket.socketpair())):
            with self.subTest(kind):
                reader, writer = self.owned(*ends)
                fill(writer.fileno())
                process = self.start_stat(*RECORD, "-n20", stdout=writer)
                wait_until(lambda: self.frames() > 20, "the recording stands still")
                self.assertTrue(os.get_blocking(writer.fileno()))
                writer.close()
                self.assertEqual(reader.readall().decode().lstrip("\n"),
                                 self.pmtop("replay", "run.jsonl", "-A", "--format", "csv").stdout)
                self.assertEqual(process.wait(), 0)
                (self.tmp / "run.jsonl").unlink()

    def test_a_pipe_of_another_user(self):
        """pmtop cannot open that one again, so it has no way to write to it without blocking."""
        reader, writer = self.stalled_pipe()
        process = self.start_stat(*RECORD, "-n20", stdout=writer, unprivileged=True)
        wait_until(lambda: self.frames() > 20, "the recording stands still")
        writer.close()
        self.assertEqual(len(csv_rows(reader.readall().decode().lstrip("\n"))), 4 * 20)
        self.assertEqual(process.wait(), 0)

    def test_sigterm_does_not_wait_for_a_reader(self):
        _, writer = self.stalled_pipe()
        process = self.start_stat(*RECORD, stdout=writer)
        self.wait_for_frames()
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 1)
        self.assertIn("did not keep up", process.stderr.read())

    def test_messages_that_nobody_reads(self):
        _, writer = self.stalled_pipe()
        process = self.start_stat("-o", "/dev/full", *RECORD, *QUIET, stderr=writer)
        self.wait_for_frames()
        self.let_job_end()
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 1)

    def test_a_recording_that_nobody_reads(self):
        _, writer = self.stalled_pipe()
        process = self.start_stat("--record", f"/dev/fd/{writer.fileno()}",
                                  pass_fds=[writer.fileno()])
        wait_until(lambda: select.select([process.stdout], [], [], 0)[0], "no row came")
        process.terminate()
        self.assertIn("did not keep up", process.communicate(timeout=PATIENCE)[1])

    def test_intervals_past_the_limit_are_accounted_for(self):
        metrics = [f"-M{'m' * 60}{number}=cs" for number in range(20)]
        process = self.start_stat(*RECORD, "-n50", *metrics, cpus=256)
        self.assertIn("being left out", process.stderr.readline())
        wait_until(lambda: self.frames() > 50, "the recording stands still")
        rows = process.stdout.read().count("\n") - 1
        left_out = int(re.search(r"(\d+) intervals were left out", process.stderr.read())[1])
        self.assertEqual((rows, process.wait()), ((50 - left_out) * 21 * 256, 1))

    def test_a_pipe_that_another_process_made_nonblocking(self):
        self.assertEqual(self.start_stat(*RECORD, "-n5", "-o", "rows", cpus=512).wait(), 0)
        reader, writer = self.owned(*os.pipe())
        os.set_blocking(writer.fileno(), False)
        process = self.start_pmtop("replay", "run.jsonl", "-A", "--format", "csv", stdout=writer)
        wait_until(lambda: not select.select([], [writer], [], 0)[1])
        writer.close()
        self.assertEqual(reader.readall(), (self.tmp / "rows").read_bytes())
        self.assertEqual(process.wait(), 0)

    def test_repeated_hangups_leave_a_command_that_ignores_them(self):
        process = self.start_stat(*RECORD, "-o", "rows", "--", "sh", "-c", f"trap '' HUP; {JOB}",
                                  preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
        self.wait_for_file("started")
        for _ in range(2):
            process.send_signal(signal.SIGHUP)
            self.wait_for_frames(5)
        self.let_job_end()
        self.assertEqual(process.wait(), 7)

    def test_running_out_of_memory(self):
        _, writer = self.stalled_pipe()
        process = self.start_stat(*RECORD, *QUIET, cpus=256, stdout=writer)
        self.wait_for_frames(3)
        self.starve(process)
        self.assertIn("out of memory", process.stderr.readline())
        with self.assertRaises(subprocess.TimeoutExpired):
            process.wait(0.2)
        self.let_job_end()
        self.assertEqual(process.wait(PATIENCE), 1)

    def test_ending_the_command_on_purpose_is_said(self):
        process = self.start_stat("-n1", *QUIET)
        self.assertRegex(process.communicate()[1], "sh.*SIGTERM")
        self.assertEqual(process.returncode, 0)


class EndedTarget(Case):
    """With -p, the COMMAND only says for how long to count."""

    def outlive(self, *arguments):
        self.require_counting("user")
        target = self.start(["sleep", "100"])
        process = self.start_pmtop(*arguments, "-e", "faults", "-p", target.pid, *QUIET)
        self.wait_for_file("started")
        target.kill()
        self.assertIn("the target has ended; waiting for sh", process.stderr.readline())
        return process

    def test_stat_waits_for_it(self):
        process = self.outlive("stat")
        self.let_job_end()
        self.assertEqual(process.wait(), 7)

    def test_profile_waits_for_it(self):
        process = self.outlive("profile")
        self.let_job_end()
        self.assertEqual(process.wait(), 7)

    def test_a_signal_still_reaches_it(self):
        process = self.outlive("stat")
        process.terminate()
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)


class Monitor(Case):
    def start_monitor(self, *arguments, **options):
        """On a pseudo-terminal of the test's own, of which pmtop is the session's leader."""
        def take_terminal():
            signal.signal(signal.SIGHUP, signal.SIG_DFL)
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        self.master, self.slave = self.owned(*os.openpty())
        self.shown = b""
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.modes = termios.tcgetattr(self.slave)
        env = {**on_fake(self, cpus=4, waves=True)["env"], "TERM": "xterm-256color"}
        return self.start_pmtop(*COUNT, *arguments, fake=True, env=env, stdin=self.slave,
                                stdout=self.slave, start_new_session=True,
                                preexec_fn=take_terminal, **options)

    def wait_to_see(self, text):
        def seen():
            while select.select([self.master], [], [], 0)[0] and text not in self.shown:
                self.shown += self.master.read(1 << 16)
            return text in self.shown
        wait_until(seen, f"never saw {text}")

    def stall(self):
        self.wait_to_see(b"cpu3")
        termios.tcflow(self.slave, termios.TCOOFF)
        os.write(self.master.fileno(), b"5")

    def test_a_stalled_terminal(self):
        process = self.start_monitor(*RECORD, *CHATTY)
        self.stall()
        self.wait_for_frames(20)
        self.let_job_end()
        self.assertTrue(os.get_blocking(self.slave.fileno()))
        termios.tcflow(self.slave, termios.TCOON)
        self.wait_to_see(b"[5 ")
        os.write(self.master.fileno(), b"q")
        self.wait_to_see(b"\r\n100000\r\n")
        self.assertEqual(process.wait(PATIENCE), 7)

    def test_sigterm_does_not_wait_for_the_terminal(self):
        for unprivileged in False, True:
            with self.subTest(unprivileged=unprivileged):
                process = self.start_monitor(*RECORD, "--force", unprivileged=unprivileged)
                self.stall()
                self.wait_for_frames()
                process.terminate()
                self.assertEqual(process.wait(PATIENCE), 128 + signal.SIGTERM)
                self.assertEqual(termios.tcgetattr(self.slave), self.modes)

    def test_a_terminal_that_is_stalled_from_the_start(self):
        process = self.start_monitor(*RECORD, *CHATTY)
        termios.tcflow(self.slave, termios.TCOOFF)
        self.wait_for_frames()
        self.let_job_end()
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 7)

    def test_a_limit_on_the_size_of_files_does_not_cut_pictures_off(self):
        terminal = self.terminal(["sh", "-c", 'ulimit -f 1; exec "$@"', "sh",
                                  self.program(fake=True), *COUNT], env=on_fake(self)["env"])
        terminal.wait_for("help")
        terminal.keys("q")
        terminal.assert_restored()

    def test_a_hangup(self):
        process = self.start_monitor(*RECORD, *CHATTY)
        self.wait_to_see(b"cpu3")
        self.master.close()
        self.wait_for_frames()
        self.let_job_end()
        self.assertEqual(process.wait(PATIENCE), 7)

    def test_the_command_can_print_after_pmtop_has_died(self):
        process = self.start_monitor("--", "sh", "-c", f"trap '' HUP; {JOB}", "chatty")
        self.wait_for_file("started")
        process.kill()
        process.wait()
        self.master.close()
        self.let_job_end()

    def test_quitting_is_said_and_lets_the_command_clean_up(self):
        process = self.start_monitor("--", "sh", "-c", f"trap '' HUP TERM; {JOB}", "chatty")
        self.wait_for_file("started")
        os.write(self.master.fileno(), b"q")
        self.wait_to_see(b"\x1b[?1049l")
        self.assertEqual(process.wait(PATIENCE), 0)
        self.master.close()
        self.let_job_end()
        self.assertRegex(process.stderr.read(), "sh.*SIGTERM")

    def test_a_recording_that_fails_is_said_at_the_exit(self):
        process = self.start_monitor("--record", "/dev/full", *QUIET)
        self.wait_to_see(b"recorded")
        self.let_job_end()
        os.write(self.master.fileno(), b"q")
        self.wait_to_see(b"\x1b[?1049l")
        self.assertEqual(process.wait(PATIENCE), 1)
        self.assertIn("No space left", process.stderr.read())

    def test_running_out_of_memory(self):
        process = self.start_monitor("--", "sh", "-c", f"echo early; {JOB}", "chatty")
        self.wait_for_file("started")
        self.wait_to_see(b"cpu3")
        self.starve(process)
        os.write(self.master.fileno(), b"/")  # loads the catalog
        self.wait_to_see(b"early")
        self.assertIn("out of memory", process.stderr.readline())
        self.write("go", "")
        self.wait_to_see(b"\r\n100000\r\n")
        self.wait_for_file("done")
        self.assertEqual(process.wait(PATIENCE), 1)
