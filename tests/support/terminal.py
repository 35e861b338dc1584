"""A command in a real terminal: a tmux server of its own, on a private socket."""

import contextlib
import os
import pathlib
import re
import shlex
import shutil
import signal
import subprocess
import tempfile

from .waiting import PATIENCE, wait_until

CONFIGURATION = """\
set -g status off
set -g default-terminal tmux-256color
set -s escape-time 0
"""

# The shell outlives the command, to keep the screen and to note the state it left behind.
WRAPPER = """\
trap : INT QUIT
stty -g >{folder}/modes-before
sh -c 'echo $$ >{folder}/pid; exec "$@"' sh env -i TERM="$TERM" {command}
status=$?
stty -g >{folder}/modes-after
echo $status >{folder}/status
exec sleep 3600
"""

RESTORED = {"alternate_on": "0", "cursor_flag": "1", "mouse_any_flag": "0",
            "keypad_cursor_flag": "0", "keypad_flag": "0"}
WHEEL_UP, WHEEL_DOWN, RELEASE = 64, 65, 3


class Terminal:
    def __init__(self, command, size=(100, 30), env=None, cwd="/"):
        if not shutil.which("tmux"):
            raise AssertionError("tmux is not installed; `make test` installs it")
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="pmtop-tmux-"))
        settings = [f"{name}={value}" for name, value in (env or os.environ).items()]
        script = WRAPPER.format(folder=self.folder, command=shlex.join([*settings, *command]))
        (self.folder / "wrapper").write_bytes(os.fsencode(script))
        (self.folder / "tmux.conf").write_text(CONFIGURATION)
        self.tmux("-f", self.folder / "tmux.conf", "new-session", "-d", "-c", cwd,
                  "-x", size[0], "-y", size[1], "sh", self.folder / "wrapper")

    def tmux(self, *arguments, input=None):
        result = subprocess.run(
            ["tmux", "-u", "-S", self.folder / "socket", *map(str, arguments)], input=input,
            env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}, capture_output=True,
            timeout=PATIENCE)
        assert result.returncode == 0, f"tmux {arguments}: {result.stderr.decode()}"
        return result.stdout.decode(errors="replace")

    def close(self):
        if not self.folder.exists():
            return
        pid = self.pid
        with contextlib.suppress(AssertionError, ProcessLookupError):
            if self.noted("status") is None:
                # A clean end lets the sanitizers and gcov write what they found.
                os.kill(pid, signal.SIGHUP)
                self.wait_for_exit(timeout=5)
        if self.noted("status") is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(AssertionError):
            self.tmux("kill-server")
        shutil.rmtree(self.folder, ignore_errors=True)

    def noted(self, name):
        """A line that the wrapper wrote, or None until it has."""
        path = self.folder / name
        text = path.read_text() if path.exists() else ""
        return text.strip() if text.endswith("\n") else None

    @property
    def pid(self):
        return int(wait_until(lambda: self.noted("pid"), "the command never started"))

    def state(self, name):
        """One of tmux's format variables, such as cursor_x or alternate_on."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def keys(self, *names):
        """Press keys by tmux's names: a, Enter, Escape, Space, Down, F5, C-z, BSpace, NPage."""
        self.tmux("send-keys", "--", *(r"\;" if name == ";" else name for name in names))

    def type(self, text):
        self.send(text)

    def paste(self, text):
        """Bracketed, if the program asked for that."""
        self.send(text, "-p")

    def send(self, text, *flags):
        data = text if isinstance(text, bytes) else text.encode()
        self.tmux("load-buffer", "-", ";", "paste-buffer", "-d", "-r", *flags, input=data)

    def click(self, column, row):
        """Press and release the left button. The top left cell is (0, 0)."""
        self.mouse(0, column, row)
        self.mouse(0, column, row, release=True)

    def scroll(self, column, row, down=True):
        self.mouse(WHEEL_DOWN if down else WHEEL_UP, column, row)

    def mouse(self, button, column, row, release=False):
        if self.state("mouse_sgr_flag") == "1":
            self.send(f"\x1b[<{button};{column + 1};{row + 1}{'m' if release else 'M'}")
        elif self.state("mouse_any_flag") == "1":
            code = RELEASE if release else button
            self.send(b"\x1b[M" + bytes([32 + code, 33 + column, 33 + row]))

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def capture(self, colors=False):
        """The screen as text; with colors, as scripts/screen_to_png.py reads it."""
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colors else []))

    def lines(self):
        return self.capture().split("\n")[:-1]

    def locate(self, text):
        """The (column, row) at which a text first appears."""
        lines = self.wait_for(text).split("\n")
        return next((line.index(text), row) for row, line in enumerate(lines) if text in line)

    def wait_for(self, wanted, timeout=PATIENCE, colors=False):
        """Wait for a text, a compiled pattern or a predicate of the screen; return that screen."""
        def holds():
            screen = self.capture(colors)
            if isinstance(wanted, str):
                return wanted in screen and screen
            return (wanted.search if isinstance(wanted, re.Pattern) else wanted)(screen) and screen

        # The first sight of it may be of a screen that is only half drawn.
        first = wait_until(holds, lambda: self.explain(f"never saw {wanted!r}"), timeout)
        return holds() or first

    def wait_for_absence(self, text, timeout=PATIENCE):
        return wait_until(lambda: text not in (screen := self.capture()) and screen,
                          lambda: self.explain(f"still saw {text!r}"), timeout)

    def wait_for_exit(self, timeout=PATIENCE):
        """The exit status; 128 + N after signal N."""
        return int(wait_until(lambda: self.noted("status"),
                              lambda: self.explain("the command did not end"), timeout))

    def assert_restored(self):
        """The command has ended, and left the terminal as it found it."""
        self.wait_for_exit()
        assert self.noted("modes-before") == self.noted("modes-after"), "stty's modes differ"

        def modes():
            return {name: self.state(name) for name in RESTORED}

        wait_until(lambda: modes() == RESTORED, lambda: self.explain(f"left as {modes()}"), 5)

    def explain(self, problem):
        status = self.noted("status")
        ended = "" if status is None else f" (the command ended with status {status})"
        return f"{problem}{ended}; the screen:\n{self.capture()}"
