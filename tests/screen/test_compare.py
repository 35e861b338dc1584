"""`compare` on a terminal."""

import re
import shlex

from support import TestCase


class OnATerminal(TestCase):
    def compare(self, *args, size=(80, 24), env=None):
        self.require_counting("user")
        return self.terminal(["sh", "-c", '"$@"; echo "status $?"; exec cat', "sh", self.program(),
                              "compare", "-r6", *args], size=size, env=env)

    def test_colours_only_real_changes_and_fits(self):
        commands = [shlex.join(map(str, self.workload("faults", count))) for count in (1000, 2000)]
        long_name = "faults_under_a_name_that_leaves_no_room"
        for env, colours in (({"NO_COLOR": None}, True), ({"NO_COLOR": "1"}, False)):
            terminal = self.compare("-e", "faults,alignment-faults", "-M", f"{long_name}=faults",
                                    *commands, env=env)
            screen = terminal.wait_for("status 0")
            self.assertRegex(screen, rf"\n{long_name} *\n +1,0\d\d .*higher")
            self.assertNotIn("round 1", screen)
            lines = terminal.capture(colors=True).splitlines()
            red = [line for line in lines if re.search(r"\x1b\[(\d+;)?31m", line)]
            self.assertEqual([bool(re.search(r"faults .*\+9\d.\d%", line)) for line in red],
                             [True] * colours)

    def test_shows_progress_and_stops_at_ctrl_c(self):
        terminal = self.terminal([self.program(), "compare", "-e", "faults", "true", "sleep 600"])
        terminal.wait_for("warming up")
        terminal.keys("C-c")
        self.assertEqual(terminal.wait_for_exit(), 130)
