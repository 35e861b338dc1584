"""Small invented catalogs in each vendor's format, and a test case that loads them."""

import json

from . import TestCase

SKYLAKE = "GenuineIntel-6-5E-3"
HEADER = "Family-model,Version,Filename,EventType\n"


def event(name, code, **keys):
    return {"EventName": name, "EventCode": code, "BriefDescription": f"Counts {name}", **keys}


def linux_tree(marker="0x11"):
    """Files by path. TOY.PLAIN has the code `marker` on Skylake, and 0x99 on Haswell."""
    return {
        "arch/x86/mapfile.csv": HEADER + "GenuineIntel-6-(4E|5E),v1,toylake,core\n"
                                         "GenuineIntel-6-3C,v1,toywell,core\n",
        "arch/x86/toylake/floating-point.json": [event("TOY.PLAIN", marker, UMask="0x2")],
        "arch/x86/toylake/toy-metrics.json": [{"MetricName": "toy_share", "ScaleUnit": "100%",
                                               "MetricExpr": "TOY.PLAIN / cycles"}],
        "arch/x86/toylake/metricgroups.json": {"Toys": "Metrics for play"},
        "arch/x86/toywell/cache.json": [event("TOY.PLAIN", "0x99"), event("cycles", "0x98")],
    }


OPROFILE_EVENTS = """\
# Invented events
event:0x21 counters:0,1 um:zero minimum:500 name:TOY_TICKS : Ticks: all of them
event:0X22 counters:cpuid um:kinds minimum:1000 name:toy_loads :Loads by kind
"""
OPROFILE_MASKS = """\
name:zero type:mandatory default:0x0
\t0x0 No mask
name:kinds type:exclusive default:slow
\t0x1 extra: fast Fast loads
\t0x2 extra:cmask=10,inv slow Slow loads
"""


def oprofile_tree():
    return {"i386/skylake/events": OPROFILE_EVENTS, "i386/skylake/unit_masks": OPROFILE_MASKS}


def perfmon_tree(events=None, metrics=None):
    rows = ["core,/TOY/events/toylake_core.json", "metrics,/TOY/metrics/toylake_metrics.json"]
    return {
        "mapfile.csv": HEADER.rstrip() + ",Core Type,Native Model ID,Core Role Name\n" + "".join(
            f"GenuineIntel-6-5E,V1,{row.split(',')[1]},{row.split(',')[0]},,,\n" for row in rows),
        "TOY/events/toylake_core.json": {"Header": {"Info": "Invented"},
                                         "Events": events or [event("TOY.PLAIN", "0x31")]},
        "TOY/metrics/toylake_metrics.json": {"Header": {}, "Metrics": metrics or []},
    }


class CatalogCase(TestCase):
    def write_tree(self, folder, files):
        """A file's content is text, bytes, or what is to be saved as JSON."""
        for path, content in files.items():
            plain = isinstance(content, (str, bytes))
            self.write(f"{folder}/{path}", content if plain else json.dumps(content, indent=1))
        return self.tmp / folder

    def machine(self, description):
        return ["--machine", self.write("machine.json", json.dumps(description))]

    def describe(self, name, *options):
        entries = self.pmtop_json("describe", name, *options)
        self.assertEqual(len(entries), 1, entries)
        return entries[0]

    def listed(self, source, *options):
        """The source's entries by name, and the warnings."""
        result = self.pmtop("list", "--json", "--all", "--source", source, *options)
        return {entry["name"]: entry for entry in json.loads(result.stdout)}, result.stderr
