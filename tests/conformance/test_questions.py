"""Plain questions find the right event or metric.

questions.tsv is model-labelled, and each question was written before it was run. `accepted` is a
pattern for the names of right answers. More than a third are held out: only their totals are ever
printed, so that the search cannot be fitted to them. Mend causes that the others show.
"""

import collections
import csv
import functools
import json
import pathlib
import re

from support import TestCase, real_machines, tables

QUESTIONS = pathlib.Path(__file__).with_name("questions.tsv")
TRACEFS = "/sys/kernel/tracing"
SERVER_PMUS = {
    "sapphirerapids": [f"uncore_{unit}_0" for unit in "cha imc iio irp m2m upi pcu".split()],
    "zen4": ["amd_df", "amd_umc_0"]}
UNCORE_FORMATS = {"event": "config:0-19", "umask": "config:20-63", "ch_mask": "config1:0-15",
                  "fc_mask": "config1:16-23", "rdwrmask": "config1:24-25"}


def questions(part):
    with QUESTIONS.open() as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["part"] == part]


class Questions(TestCase):
    @functools.cached_property
    def tracepoints(self):
        """This kernel's thousands, and the well-known ones that it may have been built without."""
        described = json.loads((tables.EVENTS / "kernel/descriptions.json").read_text())
        own = self.command(["cat", f"{TRACEFS}/available_events"], tracefs=True).stdout.split()
        return sorted({*own, *(name for name in described if re.fullmatch(r"\w+:\w+", name))})

    def machine(self, name):
        path = self.tmp / f"{name}.json"
        if not path.exists():
            description = real_machines.describe(name)
            machine = real_machines.Machine("x86_64")
            machine.files = description["files"]
            for pmu in SERVER_PMUS.get(name, ()):
                if f"{real_machines.DEVICES}/{pmu}/type" not in machine.files:
                    machine.add_pmu(pmu, UNCORE_FORMATS, cpumask="0")
            machine.files[f"{TRACEFS}/available_events"] = "\n".join(self.tracepoints) + "\n"
            machine.files[f"{TRACEFS}/events/sched/sched_switch/id"] = "1\n"
            path.write_text(json.dumps(description))
        return path

    def answers(self, row):
        """A hybrid CPU lists a name once for each core type, which counts as one answer."""
        catalog = ["--catalog", tables.corpus() / "pmu-events"] if row["import"] == "yes" else []
        found = self.pmtop_json("list", "--machine", self.machine(row["machine"]), *catalog,
                                *row["question"].split())
        return list(dict.fromkeys(entry["name"] for entry in found))

    def check(self, part):
        totals = collections.Counter()
        rows = questions(part)
        for row in rows:
            names = self.answers(row)
            right = [bool(re.fullmatch(row["accepted"], name, re.IGNORECASE)) for name in names[:5]]
            totals.update(first=any(right[:1]), five=any(right), empty=not names)
            if part == "tuning" and not any(right[:1]):
                print(row["machine"], row["import"], repr(row["question"]), names[:5])
        summary = f"{part}: of {len(rows)}, {dict(totals)}"
        print(summary)
        self.assertGreaterEqual(totals["first"], 0.80 * len(rows), summary)
        self.assertGreaterEqual(totals["five"], 0.95 * len(rows), summary)
        self.assertEqual(totals["empty"], 0, summary)

    def test_tuning_questions(self):
        self.check("tuning")

    def test_held_out_questions(self):
        self.check("held-out")
