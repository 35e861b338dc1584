"""Running totals on the screen."""

from support.screens import ScreenCase


class Totals(ScreenCase):
    def test_a_ratio_leaves_out_the_cpu_that_lacks_an_event(self):
        terminal = self.faked("-M", "m=instructions/cycles", cpus=2, threads=1, events=[
            {"type": 0, "config": 1, "cpu": 1, "errno": 16}])
        terminal.wait_for("?1.50")
        terminal.keys("t")
        terminal.wait_for("totals")
        self.assertIn("?1.50", self.settle(terminal))
