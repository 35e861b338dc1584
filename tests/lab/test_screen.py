"""The monitor on a kernel's PMU driver."""

import re
import unittest

from support.guest import Guest

ROW = re.compile(r"│ (cpu\d) [^│\n]*? ([\d.]+ [kMG])")


def shows_both_panes(screen):
    """The emulated cycle counter runs at 1 GHz on every CPU, idle or not."""
    rows = ROW.findall(screen)
    return (rows[:2] == [("cpu0", "1.00 G"), ("cpu1", "1.00 G")]
            and [cpu for cpu, _ in rows[2:]] == ["cpu0", "cpu1"])


class Screen(unittest.TestCase):
    def test_cycles_and_instructions_show_for_each_cpu(self):
        terminal = Guest(smp=2).terminal(self, "pmtop -e cycles,instructions", (60, 30))
        self.assertRegex(terminal.wait_for(shows_both_panes, timeout=120),
                         "(?s)cycles .* instructions ")
        terminal.keys("q")
        terminal.wait_for("guest: exit status 0")
