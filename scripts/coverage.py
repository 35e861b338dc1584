#!/usr/bin/env python3
"""coverage.py OBJECT-FOLDER SOURCE...: report which lines ran, from gcov's counts."""

import itertools
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path


def read_counts(objects: Path, sources: list[str]) -> dict[str, Counter[int]]:
    """How often each line ran, by file. A header's lines are summed over its users."""
    notes = [str(objects / Path(source).with_suffix(".gcno")) for source in sources]
    gcov = subprocess.run([os.environ.get("GCOV", "gcov"), "--json-format", "--stdout", *notes],
                          capture_output=True, text=True, check=False)
    if gcov.returncode != 0:
        sys.exit(gcov.stderr)
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for document in gcov.stdout.splitlines():
        for file in json.loads(document)["files"]:
            for line in file["lines"]:
                counts[file["file"]][line["line_number"]] += line["count"]
    return counts


def never_run(lines: Counter[int]) -> str:
    """Ranges such as "12-15 40", which run on over lines that hold no code."""
    spans = [list(span) for ran, span in itertools.groupby(sorted(lines), lambda n: lines[n] > 0)
             if not ran]
    return " ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def share(counts: list[int]) -> str:
    ran = sum(count > 0 for count in counts)
    return f"{ran / len(counts):6.1%} {ran:5}/{len(counts):<5}"


def main() -> None:
    counts = read_counts(Path(sys.argv[1]), sys.argv[2:])
    totals: dict[str, list[int]] = defaultdict(list)
    print(f"\n{'Lines that ran':19}{'File':44}Lines that never ran")
    for name, lines in sorted(counts.items()):
        if name.startswith(("src/", "ui/")):
            totals[name.split("/")[0]] += lines.values()
            print(f"{share(list(lines.values()))} {name:43} {never_run(lines)}".rstrip())
    print()
    for folder, total in totals.items():
        print(f"{share(total)} {folder}/")


if __name__ == "__main__":
    main()
