"""Recordings written by hand, for counts that are known beforehand."""

import json

START = 1_798_761_540  # 2026-12-31T23:59:00Z


def recording(counts, gap_before=None):
    """Page faults, a frame a second. Each item of `counts` has a count or a state for each CPU.
    With `gap_before`, an hour is left out before that frame."""
    place = {"target": {"kind": "cpus", "core_wide": True},
             "places": [{"index": cpu, "kind": "cpu", "id": cpu} for cpu in range(len(counts[0]))]}
    event = {"name": "page-faults", "counter": 1, "class": "software"}
    lines = [{"version": 2, "format": "pmtop-recording", **place, "interval_ms": 1000,
              "selection": [{"name": "page-faults", "kind": "event", "inputs": [event]}],
              "machine": {"arch": "x86_64", "files": {}}}]
    second = 0
    for number, frame in enumerate(counts):
        second += 3601 if number == gap_before else 1
        lines += [place] if number == gap_before else []
        readings = [count if isinstance(count, str) else [count, 10**9] for count in frame]
        lines.append({"time_ns": second * 10**9, "duration_ns": 10**9,
                      "wall_ns": (START + second) * 10**9,
                      "columns": [{"counter": 1, "readings": readings}]})
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
