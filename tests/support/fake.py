"""Scripts for pmtop on the fake kernel. docs/development/testing.md has the keys."""

import itertools
import json

HARDWARE, SOFTWARE, TRACEPOINT, HW_CACHE, RAW = range(5)
CYCLES, INSTRUCTIONS = 0, 1

_numbers = itertools.count()


def on_fake(test, **script):
    """Options for pmtop(), stat() or monitor(): self.stat("-n1", **on_fake(self, cpus=64))."""
    path = test.write(f"fake-{next(_numbers)}.json", json.dumps(script))
    return {"fake": True, "env": {"PMTOP_FAKE": path}}


def rates(by_config, **match):
    """Entries for `events` from {config: count a second}, as in rates({0x3c: 2e9}, pmu="cpu")."""
    return [{**match, "config": config, "rate": rate} for config, rate in by_config.items()]
