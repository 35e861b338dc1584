"""Trees of tasks with known page faults, and the users that run them."""

import itertools
import os
import pathlib
import re
import shutil
import subprocess

from . import host
from .screens import ScreenCase

ENDED = re.compile("totals +● rec")  # the header of a recording whose target has ended
SETUID_OWNER = 65533
UIDS = itertools.count(100_000 + 100 * (os.getpid() % 10_000))


def cgroup_root():
    """Where a test can make a cgroup that perf counts, or None."""
    mounts = [line.split() for line in pathlib.Path("/proc/mounts").read_text().splitlines()]
    roots = ([mount[1] for mount in mounts if "perf_event" in mount[3].split(",")]
             or [mount[1] for mount in mounts if mount[2] == "cgroup2"])
    return pathlib.Path(roots[0]) if roots and os.access(roots[0], os.W_OK) else None


class FamilyCase(ScreenCase):
    """`user` starts a command line that runs as an ordinary user who has no other process."""

    def setUp(self):
        super().setUp()
        if os.geteuid() != 0 or os.statvfs(self.scratch).f_flag & os.ST_NOSUID:
            self.skipTest("needs root, and a folder for setuid programs")
        self.require_counting("cpus")
        self.require_counting("user", unprivileged=True)
        if host.paranoid_level() < 1:
            self.skipTest("an ordinary user may count all CPUs here")
        self.plain = self.built("tests/workloads/family")
        self.setuid = shutil.copy(self.plain, self.scratch / "suid-family")
        os.chown(self.setuid, SETUID_OWNER, SETUID_OWNER)
        os.chmod(self.setuid, 0o4755)
        self.change_user()

    def change_user(self):
        uid = next(UIDS)
        self.user = ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups",
                     "env", f"GCOV_PREFIX={self.tmp}/gcov-{uid}"]
        self.tmp.chmod(0o777)

    def family(self, steps):
        return [self.plain, self.plain, str(self.setuid), *steps.split()]

    def start_family(self, steps, prefix=()):
        """It has said "ready" on return. Closing its `stdin` lets it go on past `g`."""
        process = self.start([*prefix, *self.family(steps)], stdin=subprocess.PIPE)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def make_cgroup(self, name=""):
        if not cgroup_root():
            self.skipTest("cannot make a cgroup here")
        cgroup = cgroup_root() / (self.scratch.name + name)
        cgroup.mkdir()
        self.addCleanup(lambda: cgroup.exists() and cgroup.rmdir())
        return cgroup

    def within(self, cgroup):
        return ["sh", "-c", f'echo $$ >{cgroup}/cgroup.procs; exec "$@"', "sh"]
