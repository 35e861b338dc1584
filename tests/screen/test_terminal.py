"""The monitor as a guest in a terminal: signals, job control, sizes, colours and odd input."""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import struct
import termios
import time

from support import wait_until
from support.fake import on_fake
from support.screens import ScreenCase, figure, figures, near

COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:[349][0-8]|10[0-7])[;m]")


def is_stopped(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(")")[2].split()[0] == "T"


def fills(columns, rows):
    def holds(screen):
        lines = screen.split("\n")[:-1]
        return len(lines) == rows and "? help" in lines[-1] and len(lines[-2]) == columns
    return holds


class WaysOut(ScreenCase):
    def test_keys(self):
        for keys in (["q"], ["F10"], ["C-c"], ["W", "C-c"], ["/", "F10"]):
            with self.subTest(keys):
                terminal = self.faked("-e", "cs")
                terminal.keys(*keys)
                self.assertEqual(terminal.wait_for_exit(), 0)
                terminal.assert_restored()

    def test_signals(self):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGABRT):
            with self.subTest(number):
                terminal = self.faked("-e", "cs")
                os.kill(terminal.pid, number)
                self.assertEqual(terminal.wait_for_exit(), 128 + number)
                terminal.assert_restored()

    def test_after_a_number_of_intervals(self):
        terminal = self.monitor("-e", "cs", "-I20", "-n3", **on_fake(self))
        self.assertEqual(terminal.wait_for_exit(), 0)
        terminal.assert_restored()

    def test_a_wrong_name_is_told_on_the_plain_terminal(self):
        terminal = self.monitor("-e", "page-fautls", **on_fake(self))
        self.assertNotEqual(terminal.wait_for_exit(), 0)
        terminal.wait_for("page-faults")
        terminal.assert_restored()


class JobControl(ScreenCase):
    def suspended(self):
        terminal = self.shell(env=on_fake(self, cpus=4)["env"])
        terminal.type(f"sh -c 'echo $$ >pid; exec {self.program(fake=True)} -I50 -e cs'\n")
        terminal.wait_for(near("cpu3", 2000))
        terminal.keys("C-z")
        terminal.wait_for("Stopped")
        return terminal, int((self.tmp / "pid").read_text())

    def test_suspends_and_returns_at_the_new_size(self):
        terminal, _ = self.suspended()
        self.assertEqual([terminal.state(mode) for mode in ("alternate_on", "mouse_any_flag")],
                         ["0", "0"])
        terminal.resize(84, 20)
        terminal.type("fg\n")
        terminal.wait_for(fills(84, 20))
        terminal.click(*terminal.locate("Sets"))
        terminal.wait_for("[6 Sets]")
        terminal.keys("Down")
        terminal.wait_for(re.compile("› +bandwidth"))
        terminal.keys("q")
        terminal.wait_for("ready>")

    def test_can_be_killed_while_suspended(self):
        terminal, pid = self.suspended()
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)
        wait_until(lambda: not os.path.exists(f"/proc/{pid}/fd/0"), "it still runs")
        self.assertEqual(terminal.state("alternate_on"), "0")

    def test_a_stop_leaves_no_spike(self):
        terminal = self.faked("-e", "cs", interval=100)
        terminal.keys("Enter")
        before = figures(terminal.wait_for(near("› all", 8000)), "› all")[3]
        os.kill(terminal.pid, signal.SIGSTOP)
        wait_until(lambda: is_stopped(terminal.pid))
        self.pmtop("stat", "-I100", "-n6", "-e", "cs", **on_fake(self))
        os.kill(terminal.pid, signal.SIGCONT)
        screen = terminal.wait_for(lambda s: figures(s, "› all")[3:] > [before + 0.6 * 8000])
        self.assertLess(figures(screen, "› all")[2], 2 * 8000)


class BareTerminal(ScreenCase):
    """On a pseudo-terminal of the test's own, to see each byte and to take the terminal away."""

    def start_on_pty(self, *arguments):
        master, slave = pty.openpty()
        self.master = os.fdopen(master, "r+b", buffering=0)
        self.addCleanup(self.master.close)
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        env = {**on_fake(self, cpus=4)["env"], "TERM": "xterm-256color"}
        process = self.start(["sh", "-c", 'trap "" HUP; exec "$@"', "sh", self.program(fake=True),
                              *arguments], env=env, stdin=slave, stdout=slave,
                             start_new_session=True)
        os.close(slave)
        self.output = b""
        wait_until(lambda: b"help" in self.read())
        return process

    def read(self):
        with contextlib.suppress(OSError):
            while select.select([self.master], [], [], 0)[0]:
                self.output += self.master.read(65536)
        return self.output

    def test_exits_when_the_terminal_goes_with_hangups_ignored(self):
        process = self.start_on_pty("-I", "60000", "-e", "cs")
        self.master.close()
        self.assertEqual(process.wait(30), 128 + signal.SIGHUP)

    def test_a_ctrl_z_during_a_redraw_is_not_lost(self):
        """With no shell to stop it for, it leaves the screen and comes back at once."""
        process = self.start_on_pty("-I10", "-e", "cs")
        for _ in range(20):
            self.output = b""
            self.master.write(b"51" * 100)
            time.sleep(0.002)  # into the drawing for those keys
            process.send_signal(signal.SIGTSTP)
            wait_until(lambda: b"\x1b[?1049h" in self.read().partition(b"\x1b[?1049l")[2])

    def test_sends_nothing_while_nothing_changes(self):
        process = self.start_on_pty("-I10", "-e", "cs", "--record", "frames.jsonl")

        def let_frames_pass():
            path = self.tmp / "frames.jsonl"
            wanted = path.read_text().count("\n") + 10
            wait_until(lambda: self.read() and path.read_text().count("\n") > wanted)

        self.master.write(b"p")
        wait_until(lambda: b"paused" in self.read())
        let_frames_pass()
        before = self.read()
        let_frames_pass()
        self.assertEqual(self.read()[len(before):], b"")
        self.master.write(b"q")
        wait_until(lambda: self.read() and process.poll() is not None)


class Kinds(ScreenCase):
    def test_without_a_terminal_it_points_to_stat(self):
        result = self.pmtop(status=1, **on_fake(self))
        self.assertRegex(result.stderr, "needs a terminal.*pmtop stat")
        self.assertEqual(result.stdout, "")

    def test_a_type_that_cannot_be_drawn_on(self):
        for name, cause in (("dumb", "TERM is dumb"), ("", "not set"), ("no-such", "'no-such'")):
            with self.subTest(name):
                terminal = self.monitor(fake=True, size=(200, 10), env={"TERM": name})
                self.assertEqual(terminal.wait_for_exit(), 1)
                self.assertIn("pmtop stat", terminal.wait_for(cause))
                terminal.assert_restored()

    def test_colour_unless_refused(self):
        for arguments, env, coloured in (([], {}, True), ([], {"NO_COLOR": "1"}, False),
                                         (["--no-color"], {}, False)):
            with self.subTest(arguments=arguments, env=env):
                terminal = self.faked("-e", "cs", *arguments, env=env)
                self.assertEqual(bool(COLOUR.search(terminal.capture(colors=True))), coloured)

    def test_ascii_in_every_view(self):
        for arguments, env in ((["--ascii"], {}), ([], {"LANG": "C"}), ([], {"TERM": "vt100"})):
            terminal = self.faked(*arguments, env=env)
            for key, sign in (("1", "cpu3"), ("Enter", "mean"), ("2", "entries"), ("3", "Retir"),
                              ("4", "idle"), ("5", "topology"), ("6", "preset"), ("?", "Help")):
                terminal.keys(key)
                screen = terminal.wait_for(sign)
                self.assertTrue(screen.isascii(), screen)

    def test_a_locale_with_decimal_commas(self):
        self.require_program("localedef")
        source = self.write("comma", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\n'
                                     "grouping 3\nEND LC_NUMERIC\n")
        charmap = self.write("charmap", "<code_set_name> TINY\nCHARMAP\n" + "".join(
            f"<U{code:04X}> \\x{code:02x}\n" for code in range(128)) + "END CHARMAP\n")
        self.command(["localedef", "-c", "-f", charmap, "-i", source, self.tmp / "xx"], status=None)
        env = {"LOCPATH": self.tmp, "LC_NUMERIC": "xx"}
        self.assertEqual(self.command(["locale", "decimal_point"], env=env).stdout, ",\n")
        terminal = self.faked("-e", "cs", env=env)
        self.answer(terminal, "e", "part=0.5 * faults / cs")
        terminal.wait_for(re.compile(r"part\W+1\.25"))


class Sizes(ScreenCase):
    def test_follows_a_resize(self):
        terminal = self.faked("-e", "cs")
        for size in ((200, 60), (40, 12), (80, 24)):
            terminal.resize(*size)
            terminal.wait_for(fills(*size))
            terminal.wait_for(near("cpu3", 2000))

    def test_keys_do_nothing_unseen_while_it_is_too_small(self):
        terminal = self.faked("-e", "cs")
        terminal.resize(20, 5)
        terminal.wait_for("Too small")
        terminal.keys("Space", "W", "x", "Enter")
        self.quit(terminal)
        self.assertFalse(self.set_path("x").exists())

    def test_a_storm_of_resizes(self):
        terminal = self.faked()
        storm = [word for step in range(150) for word in
                 ("resize-window", "-x", 1 + step * 37 % 220, "-y", 1 + step * 13 % 70, ";")]
        terminal.tmux(*storm, "resize-window", "-x", 90, "-y", 25)
        for _ in range(2000):
            os.kill(terminal.pid, signal.SIGWINCH)
        terminal.wait_for(fills(90, 25))
        self.quit(terminal)


class Input(ScreenCase):
    def test_the_mouse(self):
        terminal = self.faked("-e", "cs,faults")
        terminal.click(*terminal.locate("faults"))
        terminal.wait_for("› faults")
        terminal.click(*terminal.locate("Enter zoom"))
        terminal.wait_for("mean")
        terminal.scroll(10, 10)
        terminal.wait_for("› cpu0")
        terminal.scroll(10, 10, down=False)
        terminal.wait_for("› all")
        terminal.click(*terminal.locate("Machine"))
        terminal.wait_for("[5 Machine]")

    def test_no_mouse_event_or_half_character_holds_the_screen_up(self):
        terminal = self.faked("-e", "cs")
        terminal.keys("t")
        for sequence in (b"\x1b[<0;5;1m", b"\x1b[<2;5;1M\x1b[<2;5;1m", b"\x1b[<66;5;1M",
                         b"\x1b[<35;5;1M", b"\x1b[<0;5", b"\xe7\x95"):
            terminal.send(sequence)
            for _ in range(3):
                before = terminal.capture()
                terminal.wait_for(lambda screen: screen != before)

    def test_a_press_that_arrives_with_its_release_is_a_click(self):
        terminal = self.faked("-e", "cs")
        for tab in "5 Machine", "6 Sets", "1 Live":
            column, row = terminal.locate(tab)
            terminal.send("".join(f"\x1b[<0;{column + 1};{row + 1}{end}" for end in "Mm"))
            terminal.wait_for(f"[{tab}]")

    def test_the_older_form_of_mouse_report(self):
        terminal = self.faked("-e", "cs")
        column, row = terminal.locate("5 Machine")
        terminal.send(b"".join(b"\x1b[M" + bytes([32 + button, 33 + column, 33 + row])
                               for button in (0, 3)))
        terminal.wait_for("[5 Machine]")

    def test_the_mouse_can_be_left_to_the_terminal(self):
        self.assertEqual(self.faked("--no-mouse").state("mouse_any_flag"), "0")

    def test_views_by_number_and_tab_and_help(self):
        terminal = self.faked()
        for key, sign in (("BTab", "[7 Functions]"), ("Tab", "[1 Live]"),
                          ("Tab", "[2 Catalog]"),
                          ("5", "[5 Machine]"), ("F1", "Help"), ("Escape", "topology"),
                          ("h", "Help"), ("End", "An estimate"), ("?", "topology")):
            terminal.keys(key)
            terminal.wait_for(sign)

    def test_a_long_paste_is_never_taken_as_keys(self):
        terminal = self.faked("-e", "cs")
        terminal.paste("q 2\n\x1b[31m q" * 900)
        terminal.wait_for("Pasted text")
        screen = self.settle(terminal)
        self.assertIn("[1 Live]", screen)
        self.assertIn("› cs", screen)

    def test_a_long_paste_into_each_prompt(self):
        terminal = self.faked("-e", "cs")
        for key in "/eW":
            terminal.keys(key)
            terminal.paste("q界 \n" * 2500)
            terminal.wait_for("q界")
            terminal.keys("C-u", "x", "y", "Space", "z", "z", "C-w", "w")
            terminal.wait_for("xy w")
            terminal.keys("Escape")
            terminal.wait_for_absence("xy w")
        self.quit(terminal)

    def test_a_key_that_the_terminal_type_lacks_is_not_taken_letter_by_letter(self):
        terminal = self.faked("-e", "cs")
        terminal.wait_for(lambda screen: figure(screen, "cpu0") > 0)
        terminal.type("\x1b[2;9~\x1b[27;5;13~\x1bOz\x1b[3 q")
        screen = self.settle(terminal)
        self.assertIn("[1 Live]", screen)
        self.assertNotIn("paused", screen)

    def test_home_and_end_as_any_terminal_sends_them(self):
        terminal = self.faked("-e", "cs,faults", env={"TERM": "xterm"})
        for home, end in (("\x1b[1~", "\x1b[4~"), ("\x1b[H", "\x1b[F"), ("\x1bOH", "\x1bOF")):
            terminal.type(end)
            terminal.wait_for("› faults")
            terminal.type(home)
            terminal.wait_for("› cs")
