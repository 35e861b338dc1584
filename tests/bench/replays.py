"""The lines of the benchmark for a long recording of a large machine."""

import os
import pathlib
import random
import re
import shutil
import subprocess

from lines import KEY_BAR, Figure, Skip
from probes import (COLUMNS, LINES as SCREEN_LINES, PATIENCE, OnTerminal, main_thread_time, now,
                    peak_mb)

HOUR = 3600
ALL_READ = b"next"  # the strip offers its keys in place of its progress
STEPS, SEEKS = 200, 40


def real_frames(bench):
    """The header and a few frames of a second, as pmtop records them."""
    events = ",".join(f"r{code:x}" for code in range(0x101, 0x101 + 30))
    env = bench.fake("large.script", cpus=256, sockets=2, varied=True, waves=True)
    subprocess.run([bench.program("pmtop-fake"), "stat", "-a", "-I", "1000", "-n", "5", "-e",
                    events, "--record", "seed.jsonl", "--force"], env={**os.environ, **env},
                   check=True, capture_output=True)
    header, *lines = pathlib.Path("seed.jsonl").read_bytes().splitlines(keepends=True)
    return header, [line[line.index(b'"columns"'):] for line in lines if b'"columns"' in line]


def write_recording(path, header, frames, seconds):
    needed = 2 * seconds * len(frames[0])
    if shutil.disk_usage(".").free < needed:
        raise Skip(f"needs {needed / 1e9:.0f} GB free in the temporary folder")
    with open(path, "wb") as file:
        file.write(header)
        for second in range(1, seconds + 1):
            file.write(b'{"time_ns":%d,"duration_ns":1000000000,"wall_ns":%d,'
                       % (second * 10**9, (1_800_000_000 + second) * 10**9))
            file.write(frames[second % len(frames)])
        os.fsync(file.fileno())  # or the disk would still be busy with it while pmtop starts


def browse(bench, path):
    """The first picture, the whole strip, the slowest step and seek, and the peak memory."""
    def cost(keys):
        before = main_thread_time(replay.pid)
        os.write(replay.fd, keys)
        replay.read_until(re.compile(b".", re.S))
        replay.settle()
        return main_thread_time(replay.pid) - before

    with OnTerminal(bench.pmtop, "replay", path) as replay:
        first = replay.read_until(KEY_BAR) - replay.started
        while ALL_READ not in (drawn := replay.read(PATIENCE)):
            if not drawn:
                raise RuntimeError(f"the replay stopped reading: status {replay.process.poll()}")
        whole = now() - replay.started
        replay.settle(0.5)
        steps = [cost(key) for key in (b"[", b"]") for _ in range(STEPS)]
        cells = random.Random(1).sample(range(20, COLUMNS - 25), SEEKS)
        seeks = [cost(b"\033[<0;%d;%dM" % (cell, SCREEN_LINES - 2)) for cell in cells]
        seeks += [cost(key) for key in (b"m", b"}", b"}", b"{")]
        return first, whole, max(steps), max(seeks), peak_mb(replay.pid)


def replay(bench):
    header, frames = real_frames(bench)
    memories = []
    for hours, length in ((1, "An hour of 256 CPUs x 30 events"), (10, "Ten hours")):
        write_recording("long.jsonl", header, frames, hours * HOUR)
        first, whole, step, seek, memory = browse(bench, "long.jsonl")
        gigabytes = os.path.getsize("long.jsonl") / 1e9
        os.unlink("long.jsonl")
        memories.append(memory)
        yield Figure(f"{length}: first picture", "ms", first, 300)
        yield Figure(f"The same, slowest step ({gigabytes:.1f} GB, read in {whole / 1000:.0f} s)",
                     "ms", step, 20)
        yield Figure("The same, slowest seek", "ms", seek, 100)
    yield Figure("Ten hours: peak memory", "MB", memories[1], 2, "an hour", memories[0])


LINES = {"replay": replay}
