"""The terminal that the screen tests rely on tells right from wrong."""

import signal

from support import TestCase


class TerminalHarness(TestCase):
    def test_carries_keys_size_and_status(self):
        terminal = self.terminal(["sh", "-c", 'stty size; read a; echo "<$a>"; read a; exit 3'],
                                 size=(61, 11))
        terminal.wait_for("11 61")
        terminal.type("é;")
        terminal.keys(";", "-", "Enter")
        terminal.wait_for("<é;;->")
        terminal.keys("Enter")
        self.assertEqual(terminal.wait_for_exit(), 3)
        terminal.assert_restored()

    def test_notices_a_terminal_left_raw(self):
        with self.assertRaisesRegex(AssertionError, "modes differ"):
            self.terminal(["stty", "raw"]).assert_restored()

    def test_reports_a_signal(self):
        terminal = self.terminal(["sh", "-c", "echo up; exec sleep 100"])
        terminal.wait_for("up")
        terminal.keys("C-c")
        self.assertEqual(terminal.wait_for_exit(), 128 + signal.SIGINT)

    def test_shell_has_job_control_and_follows_a_resize(self):
        terminal = self.shell()
        terminal.resize(70, 20)
        terminal.type("sh -c 'until stty size | grep 70; do :; done; exec sleep 100'\n")
        terminal.wait_for("20 70")
        terminal.keys("C-z")
        terminal.wait_for("Stopped")
