"""Read the built-in event tables, and pmu-events trees, without the product's own loader."""

import collections
import functools
import json
import os
import pathlib
import re
import unittest

EVENTS = pathlib.Path(__file__).resolve().parents[2] / "events"
TEXT_KEYS = ("BriefDescription", "PublicDescription")
FORMULA_WORDS = {"if", "else", "min", "max", "d_ratio", "source_count", "has_event",
                 "strcmp_cpuid_str", "duration_time"}

# `chain` is a tuple of (table, unit or None).
Row = collections.namedtuple("Row", "pattern chain name title example")

NEWER_LINUX = "pmu-events-7.2"  # in the corpus, beside the older "pmu-events"


def corpus():
    """The folder of unpacked vendor catalogs. Skips the calling test when there is none."""
    folder = os.environ.get("PMTOP_CORPUS")
    if not folder:
        raise unittest.SkipTest("PMTOP_CORPUS is not set")
    return pathlib.Path(folder)


def has_changed(folder):
    """Whether NEWER_LINUX has other tables in a folder such as x86/skylake than the older tree."""
    older, newer = ({path.name: path.read_bytes()
                     for path in (corpus() / tree / "arch" / folder).glob("*.json")}
                    for tree in ("pmu-events", NEWER_LINUX))
    return older != newer


def mapfile_lines(path):
    """The columns of each row of a mapfile, ours or a vendor's."""
    lines = path.read_text().splitlines()[1:]
    return [line.split(",") for line in lines if line and not line.startswith("#")]


def rows(arch):
    found = []
    for pattern, _, chain, _, name, title, example in mapfile_lines(EVENTS / arch / "mapfile.csv"):
        links = (link.partition("@") for link in chain.split("+") if link)
        found.append(Row(pattern, tuple((table, unit or None) for table, _, unit in links),
                         name, title, example.replace(";", ",")))
    return found


def x86_matches(pattern, cpu_id):
    """Whether a mapfile's pattern covers an id such as GenuineIntel-6-55-4."""
    regex = pattern.replace("[:xdigit:]", "0-9A-Fa-f").replace("[:digit:]", "0-9")
    without_stepping = cpu_id.rpartition("-")[0]
    return pattern == "*" or any(re.fullmatch(regex, text) for text in (cpu_id, without_stepping))


def name_of(entry):
    return entry.get("EventName") or entry.get("MetricName") or entry.get("ArchStdEvent")


def names_of(entry):
    """The entry's name, then its aliases."""
    return [name_of(entry)] + [alias for alias in entry.get("Aliases", "").split(",") if alias]


def number(entry, key):
    """A numeric key, which may be a list or absent, as pmu-events defines it."""
    text = str(entry.get(key, "0")).split(",")[0].strip().lower()
    if text in ("", "na", "null"):
        return 0
    return int(text, 16 if text.startswith("0x") else 10)


@functools.lru_cache(maxsize=None)
def stored(folder):
    """The entries of a folder's files as they are written, each with its Topic added."""
    entries = []
    for path in sorted(folder.glob("*.json")):
        content = json.loads(path.read_text())
        if isinstance(content, list):
            entries += [{**entry, "Topic": path.stem.replace("-", " ")}
                        for entry in content if name_of(entry)]
    return entries


def pool(arch, root=EVENTS):
    """pmtop's tables also take text from the metrics that every CPU has."""
    common = stored(EVENTS / "common") if root == EVENTS else []
    return {name_of(entry).lower(): entry for entry in common + stored(root / arch)}


def table_names(arch):
    return sorted(path.name for path in (EVENTS / arch).iterdir() if path.is_dir())


@functools.lru_cache(maxsize=None)
def table(arch, name, root=EVENTS):
    """A table's entries, completed from the pool. `root` may be a pmu-events arch folder."""
    shared = pool(arch, root)
    return [{**shared[entry["ArchStdEvent"].lower()], **entry} if "ArchStdEvent" in entry else entry
            for entry in stored(root / arch / name)]


def chained(arch, chain):
    """The entries that a row's chain leaves, each with its Table added."""
    entries = {}
    for name, unit in chain:
        for entry in table(arch, name):
            entry = {**entry, "Table": name}
            if unit:
                entry.setdefault("Unit", unit)
            entries[name_of(entry).lower(), entry.get("Unit")] = entry
    return list(entries.values())


def events(entries):
    return [entry for entry in entries if "EventName" in entry]


def metrics(entries):
    return [entry for entry in entries if "MetricName" in entry]


def formula_names(formula):
    """The events and metrics that a formula names; of pmu@event,terms@ only the event."""
    names = set()
    for token in re.findall(r"#?(?:\\.|[\w.:@?])+", formula):
        token = token.replace("\\", "")
        if token[0] == "#" or token in FORMULA_WORDS or re.fullmatch(r"[\d.]+(e\d*)?", token):
            continue
        names.add(re.split("[,:]", token.split("@")[1] if "@" in token else token)[0])
    return names


def words(text):
    return tuple(re.findall(r"[a-z0-9]+", text.lower()))


class Wording:
    """Other people's descriptions, in which to look for ours."""

    RUN = 7

    def __init__(self, texts):
        self.whole = {words(text) for text in set(texts)}
        self.runs = {run for text in self.whole for run in self.runs_of(text)}

    @classmethod
    def runs_of(cls, text):
        return [text[at:at + cls.RUN] for at in range(len(text) - cls.RUN + 1)]

    def repeated(self, text):
        """The words of `text` that repeat a whole description or a long run of one, or None."""
        ours = words(text)
        if ours in self.whole:
            return " ".join(ours)
        return next((" ".join(run) for run in self.runs_of(ours) if run in self.runs), None)


def texts(entries):
    return [entry[key] for entry in entries for key in TEXT_KEYS if entry.get(key)]
