"""Where the programs are, and what this machine lets a test do."""

import functools
import os
import pathlib
import subprocess
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("PMTOP_BUILD", ROOT / "build")).resolve()
FIXTURES = ROOT / "tests" / "fixtures"
WORKLOADS = BUILD / "tests" / "workloads"
NOBODY = 65534

TRACEFS = "/sys/kernel/tracing"
MOUNT_TRACEFS = f"mountpoint -q {TRACEFS} || mount -t tracefs nodev {TRACEFS}"
HIDE_TRACEFS = (f"for folder in {TRACEFS} /sys/kernel/debug; do "
                "if mountpoint -q $folder; then umount -l $folder; fi; done")


@functools.lru_cache(maxsize=None)
def succeeds(*command):
    return subprocess.run(["env", *command], capture_output=True).returncode == 0


def with_tracefs(mounted):
    """The start of a command line whose rest sees tracefs mounted, or not. The host's mounts
    stay as they are."""
    if not mounted and "tracefs" not in pathlib.Path("/proc/mounts").read_text():
        return []
    script = MOUNT_TRACEFS if mounted else HIDE_TRACEFS
    prefix = ["unshare", "--mount", "sh", "-ec", f'{script}; exec "$@"', "sh"]
    if not succeeds(*prefix, "true"):
        raise unittest.SkipTest("cannot arrange tracefs in a private mount namespace")
    return prefix


def as_ordinary_user():
    """The start of a command line whose rest has no privilege."""
    if os.geteuid() != 0:
        return []
    prefix = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    if not succeeds(*prefix, "true"):
        raise unittest.SkipTest("cannot become an ordinary user")
    return prefix


def paranoid_level():
    return int(pathlib.Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def reachable_by_all(path):
    return all(part.stat().st_mode & 0o001 for part in [path, *path.parents])
