"""Descriptions of common machines, constructed from what CPUID and Linux 6.12's drivers report.

`describe("zen4")` is what --machine and the fake kernel's `machine` take, and `every()` gives each
machine with the NMI watchdog on and off.
"""

import json
import struct

from support import ROOT
from support.machines import CPUS, DEVICES, TOPDOWN_EVENTS, Machine

WATCHDOG = "/proc/sys/kernel/nmi_watchdog"

INTEL_FORMATS = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18",
                 "pc": "config:19", "inv": "config:23", "cmask": "config:24-31",
                 "offcore_rsp": "config1:0-63", "ldlat": "config1:0-15"}
BIG_CORE_FORMATS = {**INTEL_FORMATS, "frontend": "config1:0-23"}
INTEL_EVENTS = {"cpu-cycles": "event=0x3c", "instructions": "event=0xc0",
                "cache-references": "event=0x2e,umask=0x4f",
                "cache-misses": "event=0x2e,umask=0x41",
                "branch-instructions": "event=0xc4", "branch-misses": "event=0xc5",
                "bus-cycles": "event=0x3c,umask=0x01", "ref-cycles": "event=0x00,umask=0x03"}
LOAD_SAMPLING = {"mem-loads": "event=0xcd,umask=0x1,ldlat=3"}
SKYLAKE_SMT_TOPDOWN = {
    "topdown-total-slots": "event=0x3c,umask=0x0,any=1", "topdown-total-slots.scale": "2",
    "topdown-slots-issued": "event=0xe,umask=0x1", "topdown-slots-retired": "event=0xc2,umask=0x2",
    "topdown-fetch-bubbles": "event=0x9c,umask=0x1", "topdown-recovery-bubbles.scale": "2",
    "topdown-recovery-bubbles": "event=0xd,umask=0x1,cmask=1,any=1"}
LEVEL_1_TOPDOWN = dict(list(TOPDOWN_EVENTS.items())[:5])
RAPL_CODES = {"cores": 1, "pkg": 2, "ram": 3, "gpu": 4}

# The common events that Neoverse N1 lacks, of those that N2 and V2 list.
AFTER_N1 = ("l1d_cache_lmiss_rd", "op_retired", "op_spec", "stall", "stall_slot_backend",
            "stall_slot_frontend", "stall_slot", "stall_backend_mem", "l1i_cache_lmiss",
            "l2d_cache_lmiss_rd")


def example(name):
    return json.loads((ROOT / "config/machines" / f"{name}.json").read_text())


def words(text, count):
    padded = text.encode().ljust(4 * count, b"\0")
    return [hex(word) for word in struct.unpack(f"<{count}I", padded)]


def leaf(eax=0, ebx=0, ecx=0, edx=0):
    return [hex(register) for register in (eax, ebx, ecx, edx)]


def x86(vendor, signature, brand, cores, sockets=1):
    """`cores` lists the CPUs of each core; the sockets share them equally."""
    machine = Machine("x86_64")
    files = machine.files
    for path in [path for path in files if "/topology/" in path]:
        del files[path]
    last = sum(map(len, cores)) - 1
    files.update({f"{CPUS}/{name}": f"0-{last}\n" for name in ("online", "present", "possible")})
    files[f"{CPUS}/smt/active"] = f"{last >= len(cores):d}\n"
    per_socket = len(cores) // sockets
    for index, cpus in enumerate(cores):
        siblings = ",".join(map(str, cpus))
        topology = {"physical_package_id": index // per_socket, "die_id": 0,
                    "core_id": index % per_socket, "core_cpus_list": siblings,
                    "thread_siblings_list": siblings}
        files.update({f"{CPUS}/cpu{cpu}/topology/{name}": f"{value}\n"
                      for cpu in cpus for name, value in topology.items()})
    for socket in range(sockets):
        cpus = sorted(sum(cores[socket * per_socket:][:per_socket], ()))
        files[f"/sys/devices/system/node/node{socket}/cpulist"] = ",".join(map(str, cpus)) + "\n"
    ebx, edx, ecx = words(vendor, 3)
    name = words(brand, 12)
    machine.description["cpuid"] = {
        "0x0": ["0x20", ebx, ecx, edx], "0x1": leaf(signature), "0x80000000": leaf(0x80000028),
        **{hex(0x80000002 + index): name[4 * index:][:4] for index in range(3)}}
    machine.description["description"] = f"{brand} (constructed, not captured)"
    machine.first_cpus = ",".join(str(core[0]) for core in cores[::per_socket])
    return machine


def siblings_apart(cores):
    """How most firmware numbers SMT threads: every core's first, then every core's second."""
    return [(core, core + cores) for core in range(cores)]


def add_msr_and_rapl(machine, msr_events, domains):
    codes = {"tsc": 0, "aperf": 1, "mperf": 2, "smi": 4, "irperf": 6}
    machine.add_pmu("msr", {"event": "config:0-63"},
                    {name: f"event={codes[name]:#04x}" for name in msr_events})
    events = {}
    for domain in domains:
        events.update({f"energy-{domain}": f"event={RAPL_CODES[domain]:#04x}",
                       f"energy-{domain}.scale": "2.3283064365386962890625e-10",
                       f"energy-{domain}.unit": "Joules"})
    if events:
        machine.add_pmu("power", {"event": "config:0-7"}, events, cpumask=machine.first_cpus)


def intel(signature, brand, cores, leaf_a, domains, sockets=1):
    machine = x86("GenuineIntel", signature, brand, cores, sockets)
    machine.description["cpuid"].update({"0xa": leaf(*leaf_a), "0x15": leaf(2, 200, 24_000_000)})
    add_msr_and_rapl(machine, ("tsc", "aperf", "mperf", "smi"), domains)
    return machine


def skylake_smt():
    machine = intel(0x506e3, "Skylake with SMT", siblings_apart(4), (0x07300404, 0, 0, 0x603),
                    ("cores", "pkg", "ram", "gpu"))
    machine.add_pmu("cpu", {**BIG_CORE_FORMATS, "any": "config:21"},
                    {**INTEL_EVENTS, **LOAD_SAMPLING, **SKYLAKE_SMT_TOPDOWN},
                    **{"caps/pmu_name": "skylake"})
    return machine.description


def icelake():
    machine = intel(0x706e5, "Ice Lake", siblings_apart(4), (0x08300805, 0, 0xf, 0x8604),
                    ("cores", "pkg", "gpu"))
    machine.add_pmu("cpu", BIG_CORE_FORMATS, {**INTEL_EVENTS, **LOAD_SAMPLING, **LEVEL_1_TOPDOWN},
                    **{"caps/pmu_name": "icelake"})
    return machine.description


def sapphirerapids():
    machine = intel(0x806f8, "Sapphire Rapids", siblings_apart(8), (0x08300805, 0, 0xf, 0x8604),
                    ("pkg", "ram"), sockets=2)
    machine.add_pmu("cpu", BIG_CORE_FORMATS, {**INTEL_EVENTS, **LOAD_SAMPLING, **TOPDOWN_EVENTS},
                    **{"caps/pmu_name": "sapphire_rapids"})
    return machine.description


def alderlake_no_e_cores():
    """The driver registers cpu_atom all the same, with no CPUs and none of its optional files."""
    machine = intel(0x90675, "Alder Lake without E cores", [(n, n + 1) for n in range(0, 12, 2)],
                    (0x07300805, 0, 0xf, 0x8604), ("cores", "pkg", "gpu"))
    machine.add_pmu("cpu_core", BIG_CORE_FORMATS,
                    {**INTEL_EVENTS, **LOAD_SAMPLING, **TOPDOWN_EVENTS}, cpus="0-11")
    machine.add_pmu("cpu_atom", dict(list(INTEL_FORMATS.items())[:6]), INTEL_EVENTS, cpus="")
    return machine.description


def lunarlake():
    machine = intel(0xb06d1, "Lunar Lake", [(cpu,) for cpu in range(8)],
                    (0x0d300806, 0x280, 0x7, 0x8603), ("cores", "pkg", "gpu"))
    wider = {"umask": "config:8-15,40-47", "eq": "config:36"}
    machine.add_pmu("cpu_core", {**BIG_CORE_FORMATS, **wider},
                    {**INTEL_EVENTS, **LOAD_SAMPLING, **TOPDOWN_EVENTS}, cpus="0-3")
    machine.add_pmu("cpu_atom", {**INTEL_FORMATS, **wider, "snoop_rsp": "config1:0-63"},
                    {**INTEL_EVENTS, "topdown-retiring": "event=0xc2,umask=0x02",
                     "topdown-bad-spec": "event=0x73,umask=0x0",
                     "topdown-fe-bound": "event=0x9c,umask=0x01",
                     "topdown-be-bound": "event=0xa4,umask=0x02"}, cpus="4-7")
    return machine.description


def kvm_guest():
    """On Cascade Lake. KVM offers version 2 of the PMU, and no RAPL, APERF or MPERF."""
    machine = x86("GenuineIntel", 0x50657, "KVM guest with four counters",
                  [(cpu,) for cpu in range(4)])
    machine.description["cpuid"].update({
        "0x1": leaf(0x50657, ecx=1 << 31), "0xa": leaf(0x07300402, 0, 0, 0x8603),
        "0x16": leaf(2500), "0x40000000": ["0x40000001", *words("KVMKVMKVM", 3)]})
    add_msr_and_rapl(machine, ("tsc", "smi"), ())
    machine.add_pmu("cpu", BIG_CORE_FORMATS, INTEL_EVENTS, **{"caps/pmu_name": "skylake"})
    return machine.description


def zen(generation, signature, l3_formats):
    machine = x86("AuthenticAMD", signature, f"Zen {generation}", siblings_apart(6))
    cpuid = machine.description["cpuid"]
    cpuid["0x80000001"] = leaf(signature, ecx=1 << 23 | 1 << 28)
    events = {"cpu-cycles": "event=0x76", "instructions": "event=0xc0",
              "cache-references": "event=0x60,umask=0xff", "cache-misses": "event=0x64,umask=0x09",
              "branch-instructions": "event=0xc2", "branch-misses": "event=0xc3",
              "stalled-cycles-frontend": "event=0xa9"}
    if generation >= 4:
        cpuid["0x80000022"] = leaf(1, 6)
        events["ref-cycles"] = "event=0x120,umask=0x01"
    machine.add_pmu("cpu", {"event": "config:0-7,32-35", "umask": "config:8-15",
                            "edge": "config:18", "inv": "config:23", "cmask": "config:24-31"},
                    events)
    machine.add_pmu("amd_l3", {"event": "config:0-7", "umask": "config:8-15", **l3_formats},
                    cpumask="0,3" if generation == 2 else "0")
    add_msr_and_rapl(machine, ("tsc", "aperf", "mperf", "irperf"), ("pkg",))
    return machine.description


def zen2():
    return zen(2, 0x870f10, {"slicemask": "config:48-51", "threadmask": "config:56-63"})


def zen4():
    return zen(4, 0xa60f12, {"coreid": "config:42-44", "enallslices": "config:46",
                             "enallcores": "config:47", "sliceid": "config:48-50",
                             "threadmask": "config:56-57"})


def neoverse(name, midr, slots, without=()):
    description = example("neoverse-n2")
    description["description"] = f"Neoverse {name} (constructed, not captured)"
    files = description["files"]
    files.update({path: f"{midr:#018x}\n" for path in files if path.endswith("/midr_el1")})
    files[f"{DEVICES}/armv8_pmuv3_0/caps/slots"] = f"{slots:#010x}\n"
    for event in without:
        del files[f"{DEVICES}/armv8_pmuv3_0/events/{event}"]
    return description


MACHINES = {
    "skylake-smt": skylake_smt,
    "icelake": icelake,
    "sapphirerapids": sapphirerapids,
    "alderlake": lambda: example("alderlake"),
    "alderlake-no-e-cores": alderlake_no_e_cores,
    "lunarlake": lunarlake,
    "zen2": zen2,
    "zen4": zen4,
    "zen5": lambda: example("zen5"),
    "neoverse-n1": lambda: neoverse("N1", 0x413fd0c1, 0, without=AFTER_N1),
    "neoverse-v2": lambda: neoverse("V2", 0x410fd4f1, 8),
    "z16": lambda: example("z16"),
    "kvm-guest": kvm_guest,
}


def has_watchdog(name):
    """s390 has no detector of hard lockups that takes a counter."""
    return name != "z16"


def describe(name, watchdog=True):
    """A new description each time, which the caller may change."""
    description = MACHINES[name]()
    description["files"]["/proc/sys/kernel/perf_event_paranoid"] = "-1\n"
    if has_watchdog(name):
        description["files"][WATCHDOG] = f"{watchdog:d}\n"
    return description


def every():
    """Yields (name, watchdog, description)."""
    for name in MACHINES:
        for watchdog in (True, False) if has_watchdog(name) else (False,):
            yield name, watchdog, describe(name, watchdog)
