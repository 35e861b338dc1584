"""Commands, processes and ordinary users, and the way from a hot CPU to its cause."""

import os
import re
import shutil
import subprocess

from support import wait_until
from support.screens import ScreenCase, figure, in_order, near, task_figures, task_near

TASKS = [{"comm": "make", "share": 0.5, "pid": 4711},
         {"comm": "linker", "share": 0.2, "pid": 4712, "cpu": 2}]


class Targets(ScreenCase):
    def waiting_workload(self, **options):
        """It takes 20,000 page faults and ends, once its input is closed."""
        return self.start(["sh", "-c", 'read go; exec "$@"', "sh", *self.workload("faults", 20000)],
                          stdin=subprocess.PIPE, **options)

    def test_a_commands_output_status_and_totals(self):
        self.require_counting("user")
        script = r'printf "\033[2Jto out\n"; echo to err >&2; "$@"; exit 3'
        terminal = self.monitor("-e", "faults", "--", "sh", "-c", script, "sh",
                                *self.workload("faults", 20000))
        terminal.wait_for(near("faults", 20200))
        screen = terminal.wait_for(in_order("command sh", "totals", "exited with status 3"))
        self.assertNotIn("to out", screen)
        terminal.keys("o")
        terminal.wait_for(in_order("[1 Live]", "to out", "to err"))
        self.quit(terminal, status=3)
        terminal.wait_for("to out\nto err")

    def test_all_cpus_are_counted_until_the_command_ends(self):
        self.require_counting("cpus")
        terminal = self.monitor("-a", "-I", "60000", "-n", "5", "-e", "faults", "--",
                                *self.workload("faults", 20000))
        terminal.wait_for(in_order("all CPUs", "totals", "exited with status 0"))
        self.assertGreaterEqual(figure(terminal.capture(), "faults"), 20000)
        self.quit(terminal)

    def test_quitting_ends_the_command(self):
        self.require_counting("user")
        terminal = self.monitor("-e", "faults", "--", "sh", "-c",
                                'trap "touch ended; exit" TERM; touch up; '
                                "while sleep 0.05; do :; done")
        wait_until((self.tmp / "up").exists)
        self.quit(terminal)
        wait_until((self.tmp / "ended").exists)

    def test_a_command_that_is_not_there(self):
        self.require_counting("user")
        terminal = self.monitor("-e", "faults", "--", "no-such-program")
        self.assertEqual(terminal.wait_for_exit(), 127)
        terminal.wait_for("no-such-program")
        terminal.assert_restored()

    def test_a_process_to_its_end(self):
        self.require_counting("user")
        process = self.waiting_workload()
        terminal = self.monitor("-I50", "-e", "faults", "-p", process.pid)
        terminal.wait_for(lambda s: f"process {process.pid}" in s and figure(s, "faults") == 0)
        process.communicate()
        terminal.wait_for("has ended")
        terminal.wait_for(near("faults", 20100))

    def test_an_ordinary_user_gets_their_processes_and_the_fix(self):
        self.require_counting("user", unprivileged=True)
        if self.can_count("cpus", unprivileged=True):
            self.skipTest("an ordinary user may count all CPUs here")
        terminal = self.monitor("-I50", unprivileged=True)
        terminal.wait_for(in_order("your processes", "Only your own", "To count every CPU: sudo"))
        process = self.start(self.workload("load"), unprivileged=True)
        screen = terminal.wait_for(lambda screen: figure(screen, f"load {process.pid}") > 0)
        self.assertLessEqual(screen.count("cpu0 "), 1, "only cpu_busy has the CPUs")

    def test_an_ordinary_user_is_told_whose_processes_a_zoomed_row_leads_to(self):
        self.require_counting("user", unprivileged=True)
        if self.can_count("cpus", unprivileged=True):
            self.skipTest("an ordinary user may count all CPUs here")
        self.start(self.workload("load"), unprivileged=True)
        terminal = self.opened(self.monitor("-I50", "-e", "cpu_busy,faults", unprivileged=True))
        terminal.keys("Enter")
        terminal.wait_for(in_order("mean", "cpu0"))
        terminal.keys("Home", "Down", "Enter")
        terminal.wait_for(in_order("Processes on all CPUs", "not counted by CPU"))
        terminal.keys("Escape")
        terminal.wait_for("› cpu0")
        terminal.keys("Right", "Home")
        terminal.wait_for(in_order("› all", "load "))
        terminal.keys("Down", "Enter")
        terminal.wait_for(re.compile(r"╭ Processes › (.+ \d+|others) ─"))

    def test_what_reads_0_in_user_mode_is_refused(self):
        terminal = self.faked("-e", "faults", allow="user")
        self.answer(terminal, "e", "context-switches")
        terminal.wait_for("context-switches cannot count (no permission)")


class Processes(ScreenCase):
    def processes(self):
        terminal = self.faked("-e", "cs,faults", tasks=TASKS)
        terminal.keys("4")
        terminal.wait_for(task_near("make", 4000, 1))
        return terminal

    def test_the_columns_add_up(self):
        screen = self.processes().wait_for(task_near("linker", 1000, 2))
        for column in range(3):
            parts = [task_figures(screen, row)[column]
                     for row in ("make", "linker", "idle", "unattributed")]
            self.assertAlmostEqual(sum(parts) / task_figures(screen, "total")[column], 1,
                                   delta=0.02)

    def test_sorting_filtering_and_grouping(self):
        terminal = self.processes()
        terminal.wait_for(in_order("make", "linker"))
        terminal.keys(">", ">", ">")
        terminal.wait_for(in_order("linker", "make"))
        self.answer(terminal, "f", "4711")
        terminal.wait_for(lambda screen: "filter: 4711" in screen and "linker" not in screen)
        terminal.keys("Escape")
        terminal.wait_for("linker")
        terminal.keys("a", "a")
        terminal.wait_for(in_order("Threads", "tid", "linker"))

    def test_a_frozen_table_stays_frozen_in_every_form(self):
        terminal = self.processes()
        terminal.keys("t", "p")
        frozen = task_figures(self.settle(terminal), "make")
        self.assertTrue(frozen)
        self.pmtop("stat", "-I100", "-n2", "-e", "cs", fake=True)
        terminal.keys("t", "t", "a")
        self.assertEqual(task_figures(self.settle(terminal), "make"), frozen)

    def test_an_earlier_interval_is_not_given_the_latest_owners(self):
        terminal = self.faked("-e", "cs", tasks=[{"comm": "make", "share": 0.5, "pid": 4711}])
        terminal.wait_for(lambda screen: screen.count("⣿") > 30)
        terminal.keys("4")
        terminal.wait_for("make")
        terminal.type("{" * 25)
        terminal.wait_for(lambda screen: "was not kept" in screen and "make" not in screen)
        terminal.type("}" * 25)
        terminal.wait_for("make")

    def test_a_process_that_has_gone_cannot_be_followed(self):
        terminal = self.faked("-e", "cs", tasks=[{"comm": "gone", "share": 0.5, "pid": 2**22 + 9}])
        terminal.keys("4")
        terminal.wait_for("gone")
        terminal.keys("Enter")
        terminal.wait_for(in_order("[4 Processes]", "gone has ended"))
        self.settle(terminal)
        terminal.keys("F")
        terminal.wait_for(in_order("all CPUs", "[4 Processes]", "gone has ended"))

    def test_from_a_cpu_to_a_process_and_back(self):
        process = self.start(["sleep", "600"])
        terminal = self.faked("-e", "cs", tasks=[
            {"comm": "culprit", "share": 0.5, "pid": process.pid, "cpu": 2},
            {"comm": "other", "share": 0.9, "pid": 4711, "cpu": 1}])
        terminal.wait_for(near("cpu2", 2000))
        terminal.keys("Enter", "Down", "Down", "Down", "Enter")
        screen = terminal.wait_for(task_near("culprit", 1000, 1))
        self.assertIn("Processes on cpu2", screen)
        self.assertNotIn("other", screen)
        terminal.keys("F")
        terminal.wait_for(in_order(f"only culprit ({process.pid})", "[1 Live]"))
        process.kill()
        process.wait()
        terminal.wait_for(in_order("totals", "has ended"))
        terminal.keys("Escape")
        terminal.wait_for(re.compile(r"all CPUs.*\n.*\n.* cs .*k/s"))

    def test_short_lived_processes_and_cgroups_on_the_real_kernel(self):
        self.require_counting("cpus")
        terminal = self.opened(self.monitor("-I50", "-e", "faults", "--per-process"))
        terminal.keys("t")
        terminal.wait_for("unattributed")
        name = f"brief{os.getpid()}"
        self.command([shutil.copy(self.workload("faults")[0], self.tmp / name), 20000])
        self.answer(terminal, "f", name)
        # A row that a kernel without some samples has left short is marked as partial.
        terminal.wait_for(lambda screen: task_near(name, 20100, 1)(screen)
                          or re.search(rf"≥.*  {name}", screen))
        self.answer(terminal, "f", "")
        self.require_cgroups()
        terminal.keys("a", "a", "a")
        terminal.wait_for(re.compile(r"Cgroups.*\n│[› ]+×\d+ [^\n]* /", re.DOTALL))
