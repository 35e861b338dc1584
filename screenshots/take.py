#!/usr/bin/python3
"""Drive the real pmtop through each scene and draw its screen into this folder.

`make screenshots` builds what this needs. Counting on all CPUs and mounting tracefs in a private
namespace need root. Arguments pick the scenes whose names hold them.
"""

import contextlib
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable, Sequence
from typing import Any

from PIL import Image

HERE = pathlib.Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

from support import BUILD, Terminal, host  # noqa: E402
from support.guest import Guest  # noqa: E402

COLUMNS = 120
GUEST_SECONDS = 900
PALETTE_SIZE = 128
PMTOP = str(BUILD / "pmtop")
LOAD = str(BUILD / "tests" / "workloads" / "load")
KERNEL_EVENTS = "context-switches,page-faults,raw_syscalls:sys_enter,sched:sched_wakeup"

# Ordinary programs at work on this project's own files.
CHORES = f"""
cd {HERE.parent}
{LOAD} &
while :; do tar -c src events | xz -1 | sha256sum; done >/dev/null &
while :; do gcc -O2 -D_GNU_SOURCE -Isrc -S -o /dev/null src/base/text.c; done &
while :; do find src ui -name '*.c' | xargs cat | sort | uniq -c | gzip | wc; done >/dev/null
"""

# A minute of light load, with a small burst of page faults and a large one.
BURSTS = f"""
timeout 60 {LOAD} 30 &
sleep 14; {BUILD}/tests/workloads/faults 6000
sleep 24; {BUILD}/tests/workloads/faults 20000
wait
"""

# Loads that differ by CPU: every fifth is idle, and CPU 41 has the highest waves.
UNEVEN_LOAD = """
echo 0 >/proc/sys/kernel/randomize_va_space
for cpu in $(seq 0 63); do
    [ $((cpu % 5)) = 3 ] || taskset -c $cpu load $((cpu == 41 ? 14 : cpu * 37 % 11 + 1)) &
done
"""

WAVES_OF_WORK = """
while :; do
    for millions in 2 4 8 12 18 24 30 24 18 12 8 4; do
        spin ${millions}000000; faults $((1200 / millions)); usleep 40000
    done
done &
"""


class Studio(contextlib.ExitStack):
    """Starts what a scene needs, and stops it afterwards."""

    def monitor(self, *arguments: str, rows: int, prefix: Sequence[str] = ()) -> Any:
        home = self.enter_context(tempfile.TemporaryDirectory())
        env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": home, "XDG_DATA_DIRS": home}
        terminal = Terminal([*prefix, PMTOP, *arguments], (COLUMNS, rows), env)
        self.callback(terminal.close)
        terminal.wait_for("Catalog")
        return terminal

    def busy_host(self, rows: int) -> Any:
        for _ in range(3):
            self.callback(self.enter_context(subprocess.Popen([LOAD])).kill)
        return self.monitor("-a", "-I", "200", "-e", KERNEL_EVENTS, rows=rows,
                            prefix=host.with_tracefs(True))

    def guest(self, guest: Any, script: str, rows: int) -> Any:
        owner = unittest.TestCase()
        self.callback(owner.doCleanups)
        terminal = guest.terminal(owner, script, (COLUMNS, rows))
        terminal.wait_for("Catalog", GUEST_SECONDS)
        return terminal


def let_fill(terminal: Any, intervals: int) -> None:
    """Wait until the screen has changed that often."""
    for _ in range(intervals):
        shown = terminal.capture()
        terminal.wait_for(shown.__ne__, GUEST_SECONDS)


def let_reach(terminal: Any, label: str) -> None:
    """Wait until a graph has grown as far as its label."""
    terminal.wait_for(re.compile(f"│ {label}[⠁-⣿▁-█]"), GUEST_SECONDS)


def live(studio: Studio) -> Any:
    terminal = studio.busy_host(rows=32)
    let_reach(terminal, "cpu0 ")
    return terminal


def overview(studio: Studio) -> Any:
    """The first screen, with a program that keeps one CPU busy."""
    for command in ([LOAD], ["taskset", "-c", "1", "sha256sum", "/dev/zero"]):
        studio.callback(studio.enter_context(subprocess.Popen(command)).kill)
    terminal = studio.monitor(rows=34)
    let_reach(terminal, "cpu0 ")
    return terminal


def timeline(studio: Studio) -> Any:
    recording = studio.enter_context(tempfile.TemporaryDirectory()) + "/night.jsonl"
    with subprocess.Popen(["sh", "-c", BURSTS]):
        subprocess.run([PMTOP, "stat", "-a", "-e", "page-faults,context-switches", "-I", "100",
                        "-n", "600", "--record", recording, "-o", os.devnull], check=True)
    terminal = studio.monitor("replay", recording, rows=28)
    terminal.keys("m", *"]" * 20)
    terminal.wait_for("peak")
    return terminal


def zoom(studio: Studio) -> Any:
    terminal = studio.busy_host(rows=28)
    terminal.keys("Right", "Enter")
    let_fill(terminal, 130)
    return terminal


def processes(studio: Studio) -> Any:
    terminal = studio.monitor("-e", "task-clock,context-switches,page-faults,cpu-migrations",
                              "--", "sh", "-c", CHORES, rows=24,
                              prefix=["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"])
    terminal.keys("4")
    let_fill(terminal, 5)
    return terminal


def functions(studio: Studio) -> Any:
    """From Processes to the functions of a program whose faults split 80:20."""
    program = str(BUILD / "tests" / "workloads" / "hot")
    terminal = studio.monitor("-e", "page-faults", "--", program, "faults", "0", rows=22)
    terminal.keys("4")
    terminal.wait_for("hot faults 0")
    terminal.keys(">", "Enter")
    terminal.wait_for(re.compile(r"\d\d,\d{3} samples, "))
    return terminal


def flame(studio: Studio) -> Any:
    """pmtop's own replay of a recording, over and over."""
    recording = studio.enter_context(tempfile.TemporaryDirectory()) + "/run.jsonl"
    subprocess.run([PMTOP, "stat", "-a", "-I", "10", "-n", "1500", "--record", recording,
                    "-o", os.devnull], check=True)
    work = f"while :; do {PMTOP} replay -A --format csv {recording}; done >/dev/null"
    terminal = studio.monitor("--", "sh", "-c", work, rows=34)
    terminal.keys("7")
    terminal.wait_for(re.compile(r"[4-9],\d{3} samples, "))
    terminal.type("vv")
    let_fill(terminal, 2)
    return terminal


def heat_map(studio: Studio) -> Any:
    command = "pmtop -I 50 -e page-faults,context-switches"
    terminal = studio.guest(Guest(smp=64, memory=1024), UNEVEN_LOAD + command, rows=24)
    let_reach(terminal, "all {1,6}")
    return terminal


def hardware(studio: Studio) -> Any:
    command = "pmtop -I 50 -e instructions:u,instructions:k,cycles:u,ipc"
    terminal = studio.guest(Guest(smp=1), WAVES_OF_WORK + command, rows=26)
    let_reach(terminal, "cpu0 ")
    let_fill(terminal, 40)  # until the start-up has scrolled away
    return terminal


def described(machine: str, keys: str, wanted: str, rows: int) -> Callable[[Studio], Any]:
    def scene(studio: Studio) -> Any:
        terminal = studio.monitor("--machine", machine, rows=rows)
        terminal.type(keys)
        terminal.wait_for(wanted)
        return terminal
    return scene


SCENES = {
    "overview": overview,
    "live": live,
    "timeline": timeline,
    "questions": described("sapphirerapids", "2", "Is it waiting", rows=30),
    "catalog": described("skylake", "/l2 miss", "/ l2 miss", rows=26),
    "zoom": zoom,
    "processes": processes,
    "functions": functions,
    "flame": flame,
    "heat-map": heat_map,
    "hardware": hardware,
    "top-down": described("zen5", "3", "Formula", rows=26),
    "machine-s390": described("z15", "5", "Counter sets", rows=26),
    "machine-intel": described("skylake", "5", "Architectural events", rows=28),
}


def at_rest(terminal: Any) -> str:
    """A screen that two captures agree on, so not one caught half drawn."""
    captures = [""]

    def repeats(capture: str) -> bool:
        captures.append(capture)
        return captures[-2] == capture

    return str(terminal.wait_for(repeats, colors=True))


def draw(capture: str, picture: pathlib.Path) -> None:
    subprocess.run([HERE.parent / "scripts" / "screen_to_png.py", f"--columns={COLUMNS}", picture],
                   input=capture.encode(), check=True)
    Image.open(picture).quantize(PALETTE_SIZE, Image.MAXCOVERAGE).save(picture, optimize=True)


def main() -> None:
    if os.geteuid() != 0:
        sys.exit("The pictures count on all CPUs and need root: run `sudo make screenshots`.")
    for name, scene in SCENES.items():
        if any(wanted in name for wanted in sys.argv[1:] or [""]):
            with Studio() as studio:
                capture = at_rest(scene(studio))
            draw(capture, HERE / f"{name}.png")
            print(f"screenshots/{name}.png", flush=True)


if __name__ == "__main__":
    main()
