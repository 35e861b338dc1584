"""Views that open counters beside the default set's, on each common machine."""

import re

from support import real_machines
from support.screens import ScreenCase

WITHOUT_TOP_DOWN = ("zen2", "neoverse-n1", "z16")
LEVEL_1 = re.compile(r"(?:Frontend bound|Bad speculation|Backend bound|Retiring) [^\n]*\d%")


class Matrix(ScreenCase):
    def test_processes_leaves_nothing_out_and_top_down_has_values_at_once(self):
        for name, watchdog, machine in real_machines.every():
            with self.subTest(machine=name, watchdog=watchdog):
                terminal = self.faked(machine=machine, interval=50, size=(140, 40),
                                      tasks=[{"comm": "worker", "share": 0.5}])
                self.check_processes(terminal)
                self.check_top_down(terminal, name)
                terminal.close()

    def check_processes(self, terminal):
        terminal.keys("4")
        self.assertNotIn("left out", terminal.wait_for(re.compile(r" 1\.50 .*worker")))

    def check_top_down(self, terminal, name):
        terminal.keys("3")
        if name in WITHOUT_TOP_DOWN:
            terminal.wait_for(re.compile("no top-down metrics", re.IGNORECASE))
            return
        nodes = 8 if name in ("alderlake", "lunarlake") else 4
        screen = terminal.wait_for(
            lambda screen: "not counted" in screen or len(LEVEL_1.findall(screen)) >= nodes)
        self.assertNotIn("not counted", screen)
