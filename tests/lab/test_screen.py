"""The monitor on a kernel's PMU driver."""

import re
import unittest

from support.guest import Guest


class Screen(unittest.TestCase):
    def test_cycles_and_instructions_show_for_each_cpu(self):
        terminal = Guest(smp=2).terminal(self, "pmtop -e cycles,instructions", (100, 30))
        # The emulated cycle counter runs at 1 GHz on every CPU, idle or not.
        for cpu in ("cpu0", "cpu1"):
            terminal.wait_for(re.compile(rf"{cpu} [^│]*(1\.00 G|99\d M)[^│]*│.*{cpu} [^│]*\d [kMG]"),
                              timeout=180)
        self.assertRegex(terminal.capture(), "cycles .* instructions")
        terminal.keys("q")
        terminal.wait_for("guest: exit status 0")
