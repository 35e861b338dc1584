"""Machines with memory controllers, links and sleep counters, and what they count.

Each family has two sockets unless it is a client, and every unit counts at a rate of its own
event. `expected` is worked out here from the bytes that one count stands for.
"""

import collections

from support import machines, real_machines
from support.fake import rates
from support.machines import DEVICES

# `vendor` gives, for a metric, the formula over the vendor's metrics that should equal it.
Family = collections.namedtuple("Family", "description events expected vendor")

READS, WRITES, FLITS = 3e7, 1e7, 9e6
MIB_A_LINE = "6.103515625e-5"
PLAIN = {"event": "config:0-7", "umask": "config:8-15"}
WIDE = {"event": "config:0-7,21", "umask": "config:8-15,32-63", "filter_opc": "config1:52-60"}
INTEL_TOTAL = {"memory_bandwidth": "tma_info_system_dram_bw_use"}
INTEL_MEMORY = {f"memory_{ours}bandwidth": f"memory_bandwidth_{theirs} / 1000"
                for ours, theirs in (("", "total"), ("read_", "read"), ("write_", "write"))}
INTEL_SERVER = {**INTEL_MEMORY, "socket_link_bandwidth": "upi_data_transmit_bw / 1000",
                "remote_memory_share": "100 * numa_reads_addressed_to_remote_dram"}
AMD_MEMORY = {f"memory_{way}bandwidth": f"umc_mem_{way}bandwidth / 1000"
              for way in ("", "read_", "write_")}


def add_units(machine, stem, count, formats, counts, events=None, cpumask="0,4"):
    """Adds the instances, and returns the rules by which each counts `counts`."""
    names = [f"{stem}_{index}" for index in range(count)] if count else [stem]
    for name in names:
        machine.add_pmu(name, formats, events, cpumask=cpumask)
    return [rule for name in names for rule in rates(counts, pmu=name)]


def in_mib(**codes):
    events = {}
    for name, config in codes.items():
        events.update({name: f"event={config & 0xff:#x},umask={config >> 8:#x}",
                       f"{name}.scale": MIB_A_LINE, f"{name}.unit": "MiB"})
    return events


def memory(reads, writes):
    """From bytes a second."""
    return {"memory_read_bandwidth": reads / 1e9, "memory_write_bandwidth": writes / 1e9,
            "memory_bandwidth": (reads + writes) / 1e9}


def xeon(model, read, write, link=None, homes=None, vendor=None):
    """With `read` and `write` as tuples, a channel has two halves and sysfs names neither."""
    machine = machines.x86(f"GenuineIntel-6-{model}")
    halves = isinstance(read, tuple)
    counts = ({**dict.fromkeys(read, READS / 2), **dict.fromkeys(write, WRITES / 2)} if halves
              else {read: READS, write: WRITES})
    names = {} if halves else in_mib(cas_count_read=read, cas_count_write=write)
    events = add_units(machine, "uncore_imc", 3, PLAIN, counts, names)
    # The same traffic again, which must not be added.
    add_units(machine, "uncore_imc_free_running", 1, PLAIN, {}, in_mib(read=0x20ff, write=0x21ff))
    expected = memory(6 * 64 * READS, 6 * 64 * WRITES)
    if link:
        config, size = {"qpi": (0x200, 8), "upi": (0xf02, 64 / 9)}[link]
        events += add_units(machine, f"uncore_{link}", 2, WIDE, {config: FLITS})
        expected["socket_link_bandwidth"] = 4 * size * FLITS / 1e9
    if homes:
        stem, local, remote = homes
        events += add_units(machine, stem, 2, WIDE,
                            {**dict.fromkeys(local, 8e6), **dict.fromkeys(remote, 2e6)})
        expected["remote_memory_share"] = 20
    vendor = {name: formula for name, formula in (vendor or INTEL_SERVER).items()
              if name in expected}
    return Family(machine.description, events, expected, vendor)


def caching_agents(*masks):
    """The local and the remote reads and prefetches, from the upper part of their unit masks."""
    configs = [mask << 32 | 0x135 for mask in masks]
    return "uncore_cha", configs[:2], configs[2:]


def client(model, stem, count, **codes):
    machine = machines.x86(f"GenuineIntel-6-{model}")
    counts = dict(zip(codes.values(), (READS, WRITES)))
    events = add_units(machine, stem, count, PLAIN, counts, in_mib(**codes), cpumask="0")
    if count:
        add_units(machine, "uncore_imc", count, PLAIN, {}, cpumask="0")
    units = count or 1
    return Family(machine.description, events, memory(units * 64 * READS, units * 64 * WRITES), {})


def fabric_code(event, mask):
    return event & 0xff | event >> 8 << 32 | (mask & 0xff) << 8 | mask >> 8 << 24


def zen(model):
    """Of its L1 misses that reach DRAM a quarter are remote."""
    machine = machines.x86(f"AuthenticAMD-{model}")
    return machine, rates({0x843: 3e6, 0x4043: 1e6}, pmu="cpu"), {"remote_memory_share": 25}


def zen_2_or_3(model):
    machine, events, expected = zen(model)
    counts = {fabric_code(0x07 + 0x40 * channel, 0x38): READS for channel in range(8)}
    counts.update({fabric_code(0x7c7 + 0x40 * link, 2): FLITS for link in range(4)})
    events += add_units(machine, "amd_df", 0, {**PLAIN, "event": "config:0-7,32-35,59-60"}, counts)
    expected.update(memory_bandwidth=16 * 64 * READS / 1e9,
                    socket_link_bandwidth=8 * 32 * FLITS / 1e9)
    return Family(machine.description, events, expected,
                  {"memory_bandwidth": "nps1_die_to_dram * 6.1e-5 * 1048576 / 1e9 / duration_time"})


def zen_4_on(model, first_link=0, links=0, controllers=True):
    machine, events, expected = zen(model)
    counts = {fabric_code(first_link + 0x40 * link, 0xf3e): FLITS for link in range(links)}
    if controllers:
        events += add_units(machine, "amd_umc", 12, {
            "event": "config:0-7",
            "rdwrmask": "config:8-9"
        }, {
            0x10a: READS,
            0x20a: WRITES,
            0xa: READS + WRITES
        })
    else:
        counts.update({fabric_code(0x1f + 0x40 * channel, mask): rate for channel in range(12)
                       for mask, rate in ((0xffe, READS), (0xfff, WRITES))})
    events += add_units(machine, "amd_df", 0,
                        {"event": "config:0-7,32-37", "umask": "config:8-15,24-27"}, counts)
    expected.update(memory(24 * 64 * READS, 24 * 64 * WRITES))
    if links:
        expected["socket_link_bandwidth"] = 2 * links * 64 * FLITS / 1e9
    return Family(machine.description, events, expected, AMD_MEMORY if controllers else {})


def mesh(midr, name, node_type):
    machine = machines.arm64(midr)
    events = add_units(machine, "arm_cmn", 2, {"type": "config:0-15", "eventid": "config:16-26"},
                       {0xd << 16 | node_type: READS}, {name: f"type={node_type:#x},eventid=0xd"},
                       cpumask="0")
    return Family(machine.description, events, {"memory_bandwidth": 2 * 64 * READS / 1e9}, {})


def grace():
    machine = machines.arm64("0x00000000410fd4f0", slots=8)
    codes = {"cmem_rd_data": 0x1a5, "cmem_wr_total_bytes": 0x1db, "remote_socket_rd_data": 0x1a2,
             "remote_socket_wr_total_bytes": 0x1a1}
    events = add_units(machine, "nvidia_scf_pmu", 2, {"event": "config:0-9"},
                       dict(zip(codes.values(), (READS, 4e8, FLITS, 1e8))),
                       {name: f"event={code:#x}" for name, code in codes.items()}, cpumask="0")
    machine.files[f"{DEVICES}/nvidia_scf_pmu_1/cpumask"] = "4\n"
    expected = {**memory(2 * 32 * READS, 2 * 4e8),
                "socket_link_bandwidth": 2 * (32 * FLITS + 1e8) / 1e9}
    return Family(machine.description, events, expected, {})


def power(version, local, remote, distant):
    events = rates({local: 6e6, remote: 3e6, distant: 1e6}, pmu="cpu")
    return Family(machines.powerpc(version).description, events, {"remote_memory_share": 40}, {})


def sleeper():
    """The example server: its cores sleep for 10% + 50% of the time, its packages for 5% + 25%."""
    tsc, joule = 2.4e9, 2**32
    events = (rates({0: tsc, 4: 0}, pmu="msr") + rates({2: 150 * joule, 3: 20 * joule}, pmu="power")
              + rates({0: 0.1 * tsc, 2: 0.5 * tsc}, pmu="cstate_core")
              + rates({0: 0.05 * tsc, 2: 0.25 * tsc}, pmu="cstate_pkg"))
    description = real_machines.example("sapphirerapids")
    description["files"]["/proc/sys/kernel/perf_event_paranoid"] = "-1\n"
    return Family(description, events,
                  {"core_sleep_share": 60, "package_sleep_share": 30, "package_power": 300,
                   "dram_power": 40, "smi_count": 0}, {})


HALVES = (0xcf05, 0xcf06), (0xf005, 0xf006)
BIG_CORES = caching_agents(0xc816fe, 0xc896fe, 0xc8177e, 0xc8977e)
SMALL_CORES = caching_agents(0xc826fe, 0xc8a6fe, 0xc8277e, 0xc8a77e)
RING = "uncore_cbox", [0x2335], [0x8335]
QPI_SERVER = {**INTEL_SERVER, "socket_link_bandwidth": "qpi_data_transmit_bw / 1000"}

FAMILIES = {
    "jaketown": xeon("2D-7", 0x304, 0xc04, vendor=INTEL_TOTAL),
    "haswellx": xeon("3F-2", 0x304, 0xc04, "qpi", RING, QPI_SERVER),
    "broadwellx": xeon("4F-1", 0x304, 0xc04, "qpi", RING, QPI_SERVER),
    "cascadelakex": xeon("55-7", 0x304, 0xc04, "upi"),
    "icelakex": xeon("6A-6", 0xf04, 0x3004, "upi", BIG_CORES),
    "snowridgex": xeon("86-4", 0xf04, 0x3004)._replace(vendor={}),
    "sapphirerapids": xeon("8F-8", 0xcf05, 0xf005, "upi", BIG_CORES),
    "graniterapids": xeon("AD-1", *HALVES, "upi", BIG_CORES),
    "sierraforest": xeon("AF-3", *HALVES, "upi", SMALL_CORES),
    "clearwaterforest": xeon("DD-1", *HALVES, "upi", SMALL_CORES),
    "skylake": client("5E-3", "uncore_imc", 0, data_reads=1, data_writes=2),
    "tigerlake": client("8C-1", "uncore_imc_free_running", 2, data_read=0x20ff, data_write=0x30ff),
    "zen2": zen_2_or_3("23-31-0"),
    "zen3": zen_2_or_3("25-1-1"),
    "zen4": zen_4_on("25-11-1", 0xb5f, 8),
    "zen4-fabric": zen_4_on("25-11-1", 0xb5f, 8, controllers=False),
    "zen5": zen_4_on("26-2-1", 0xd5f, 6),
    "zen5-fabric": zen_4_on("26-2-1", 0xd5f, 6, controllers=False),
    "zen6": zen_4_on("26-50-0"),
    "cmn": mesh("0x00000000410fd0c0", "hnf_mc_reqs", 5),
    "cmn-hns": mesh("0x00000000410fd4f0", "hns_mc_reqs_local_all", 0x200),
    "grace": grace(),
    "power9": power("004e", 0x2c048, 0x3c04a, 0x4c04c),
    "power10": power("0080", 0x94040000000c040, 0xd4040000000c040, 0xf4040000000c040),
    "sleep": sleeper(),
}
