"""Who is who in the Processes view: CPU time, users, command lines, names and cgroups."""

import json
import os
import pwd
import re
import shutil
import sys

from support import wait_until
from support.fake import on_fake
from support.screens import ScreenCase, in_order, task_figures, task_near

TASKS = [{"comm": "hog", "share": 0.5, "pid": 5004711},
         {"comm": "cc1", "share": 0.1, "pid": 5004712, "cpu": 1},
         {"comm": "cc1", "share": 0.2, "pid": 5004713, "cpu": 2}]
USER = pwd.getpwuid(os.geteuid()).pw_name[:8]
ID = "3f2a1b9c0d12" + "e" * 52
LABELS = {
    f"/system.slice/docker-{ID}.scope": "docker 3f2a1b9c0d12",
    f"/docker/{ID}/init.scope": "docker 3f2a1b9c0d12",
    f"/machine.slice/libpod-{ID}.scope/container": "podman 3f2a1b9c0d12",
    f"/kubepods.slice/kubepods-pod1_2.slice/cri-containerd-{ID}.scope": "k8s 3f2a1b9c0d12",
    "/lxc.payload.web/system.slice/cron.service": "lxc web",
    "/machine.slice/machine-qemu\\x2d1\\x2ddb.scope/libvirt/vcpu0": "machine qemu-1-db",
    "/user.slice/user@1000.service/app.slice/sync.service/a": "sync.service",
    "/batch/night": "night",
}


def key_bar(screen):
    return screen.rstrip().splitlines()[-1]


class Faked(ScreenCase):
    def recorded(self):
        self.pmtop("stat", "-a", "--per-process", "-e", "cs", "-I", 50, "-n", 3, "--record", "run",
                   **on_fake(self, cpus=4, tasks=TASKS))
        return self.tmp / "run"

    def replayed(self, path, **options):
        terminal = self.opened(self.monitor("replay", path, **options))
        terminal.keys("4")
        return terminal

    def test_cpu_percent_leads_whatever_is_watched_and_names_fold(self):
        terminal = self.faked("-e", "cs", tasks=TASKS)
        terminal.keys("4")
        screen = terminal.wait_for(task_near("hog", 200, 0))
        self.assertRegex(screen, in_order("↓ cpu%", "5004711", "5004713", "5004712"))
        terminal.keys("a")
        self.assertRegex(terminal.wait_for(task_near("cc1", 30, 0)), r"×2 .* cc1")

    def test_escape_leads_back_the_way_that_was_taken(self):
        terminal = self.faked("-e", "cs", tasks=TASKS)
        for keys, is_zoomed in ((["Enter", "Enter"], True), (["4"], False)):
            terminal.keys(*keys)
            terminal.wait_for(in_order("Processes ─", "hog"))
            terminal.keys("Escape")
            terminal.wait_for("[1 Live]")
            self.assertEqual("Enter processes" in self.settle(terminal), is_zoomed)

    def test_the_name_stays_in_sight_on_a_small_screen(self):
        terminal = self.faked("-e", "cs,faults", tasks=TASKS, size=(40, 12))
        terminal.keys("4")
        terminal.wait_for(re.compile(r"4711 +\d+\.\d  hog"))
        terminal.keys(">", ">")
        terminal.wait_for(in_order("event 2 of 2", "faults", "k  hog"))

    def test_a_replay_has_cpu_percent_and_offers_only_keys_that_work(self):
        screen = self.replayed(self.recorded()).wait_for(task_near("hog", 200, 0))
        self.assertNotRegex(key_bar(screen), "Enter|follow")

    def test_cpu_clock_serves_a_file_that_has_no_task_clock(self):
        path = self.recorded()
        path.write_text(path.read_text().replace("task-clock", "cpu-clock"))
        self.replayed(path).wait_for(task_near("hog", 200, 0))

    def test_a_file_without_a_clock_says_so(self):
        path = self.recorded()
        path.write_text(path.read_text().replace("task-clock", "dummy"))
        screen = self.replayed(path).wait_for(in_order("hog", "No cpu%: this file has no"))
        self.assertEqual(len(task_figures(screen, "hog")), 1)

    def test_containers_and_services_are_named_after_their_cgroups(self):
        path = self.recorded()
        text = path.read_text()
        for cgroup, label in LABELS.items():
            path.write_text(re.sub(r'"hog","hog"(,"[^"]*")?',
                                   lambda _: f'"hog","hog",{json.dumps(cgroup)}', text))
            terminal = self.replayed(path, size=(130, 20))
            terminal.wait_for(re.compile(rf"  {label} +hog"))
            terminal.keys("a", "a", "a")
            terminal.wait_for(f"  {label}  {cgroup[:20]}")
            terminal.close()


class Real(ScreenCase):
    def setUp(self):
        super().setUp()
        self.require_counting("cpus")

    def viewed(self, wanted, *arguments):
        terminal = self.opened(self.monitor("-I100", "-e", "faults", *arguments, size=(140, 30)))
        terminal.keys("4")
        terminal.wait_for("unattributed")
        self.answer(terminal, "f", wanted)
        return terminal

    def python(self, code, *arguments):
        return self.start([sys.executable, "-c", f"import threading, time\n{code}", *arguments])

    def test_cpu_time_agrees_with_the_kernels_account(self):
        name = f"busy{os.getpid()}"
        program = shutil.copy(self.workload("faults")[0], self.tmp / name)
        terminal = self.viewed(name)
        terminal.keys("t")
        usage = os.wait4(os.posix_spawn(program, [program, "300000"], {}), 0)[2]
        seconds = usage.ru_utime + usage.ru_stime
        # The clock also runs through interrupts, and while a hypervisor has the CPU.
        terminal.wait_for(lambda screen: any(0.9 * seconds - 0.01 < shown < 1.5 * seconds + 0.01
                                             for shown in task_figures(screen, name)[:1]))

    def test_a_command_line_is_shown_as_text_and_a_pid_keeps_its_threads(self):
        process = self.python("threading.Thread(target=lambda: [time.sleep(.01) for _ in "
                              "iter(int, 1)]).start()", "\x1b]2;owned\x07")
        tasks = f"/proc/{process.pid}/task"
        tid, = wait_until(lambda: set(os.listdir(tasks)) - {str(process.pid)})
        terminal = self.viewed(process.pid)
        terminal.wait_for(re.compile(rf"{process.pid} {USER}.*-c import threading"))
        terminal.resize(220, 30)
        terminal.wait_for("?]2;owned?")
        terminal.keys("a", "a")
        terminal.wait_for(re.compile(rf" {tid} {USER}.* in {process.pid} python"))

    def test_a_folded_row_is_sampled_and_followed_as_all_its_processes(self):
        name = f"twin{os.getpid()}"
        program = shutil.copy(self.workload("hot")[0], self.tmp / name)
        for _ in range(2):
            self.start([program, "spin", 0])
        terminal = self.viewed(name)
        terminal.keys("a")
        terminal.wait_for(re.compile(rf"› *×2 .*{name}"))
        terminal.keys("Enter")
        terminal.wait_for(in_order(f"{name} ×2", "spin_here"))
        terminal.keys("Escape")
        terminal.wait_for(re.compile(rf"› *×2 .*{name}"))
        terminal.keys("F")
        terminal.wait_for(f"only {name} ×2")
