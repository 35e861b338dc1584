"""Descriptions of invented machines: any CPU, with the PMUs that a test asks for."""

DEVICES = "/sys/bus/event_source/devices"
CPUS = "/sys/devices/system/cpu"
TSC_HZ = 2_400_000_000
VENDORS = {"GenuineIntel": ("0x756e6547", "0x6c65746e", "0x49656e69"),
           "AuthenticAMD": ("0x68747541", "0x444d4163", "0x69746e65")}
X86_FORMATS = {"event": "config:0-7,32-35", "umask": "config:8-15,40-47", "edge": "config:18",
               "any": "config:21", "inv": "config:23", "cmask": "config:24-31", "eq": "config:36",
               "offcore_rsp": "config1:0-63", "ldlat": "config1:0-15", "frontend": "config1:0-23"}
TOPDOWN_NAMES = ("retiring", "bad-spec", "fe-bound", "be-bound", "heavy-ops", "br-mispredict",
                 "fetch-lat", "mem-bound")
TOPDOWN_EVENTS = {"slots": "event=0x00,umask=0x4",
                  **{f"topdown-{name}": f"event=0x00,umask={0x80 + index:#x}"
                     for index, name in enumerate(TOPDOWN_NAMES)}}


class Machine:
    """Eight CPUs on two sockets. `description` is what --machine takes."""

    def __init__(self, arch, smt=False):
        self.files = {f"{CPUS}/{name}": "0-7\n" for name in ("online", "present", "possible")}
        self.description = {"version": 1, "arch": arch, "files": self.files}
        self.files.update({f"{CPUS}/smt/active": f"{smt:d}\n", f"{DEVICES}/software/type": "1\n",
                           "/proc/sys/kernel/perf_event_paranoid": "-1\n"})
        threads = 2 if smt else 1
        for cpu in range(8):
            first = cpu - cpu % threads
            siblings = f"{first}-{first + threads - 1}"
            for name, value in (("physical_package_id", cpu // 4), ("die_id", 0),
                                ("core_id", cpu % 4 // threads), ("core_cpus_list", siblings),
                                ("thread_siblings_list", siblings)):
                self.files[f"{CPUS}/cpu{cpu}/topology/{name}"] = f"{value}\n"
        self.literals = {"smt_on": smt, "num_packages": 2, "num_dies": 2, "num_cpus": 8,
                         "num_cpus_online": 8, "num_cores": 8 // threads, "has_pmem": 0}
        self.next_type = 10

    def add_pmu(self, name, formats, events=None, **files):
        folder = f"{DEVICES}/{name}"
        if f"{folder}/type" not in self.files:
            self.next_type += 1
            files["type"] = 4 if name in ("cpu", "cpu_core") else self.next_type
        for kind, texts in (("format/", formats), ("events/", events or {}), ("", files)):
            self.files.update({f"{folder}/{kind}{key}": f"{text}\n" for key, text in texts.items()})


def x86(cpu_id, core_types=(), smt=False):
    vendor, family, model, stepping = cpu_id.split("-")
    family, model = int(family), int(model, 16)
    signature = (int(stepping, 16) | (model & 15) << 4 | min(family, 15) << 8 | (model >> 4) << 16
                 | max(family - 15, 0) << 20)
    machine = Machine("x86_64", smt)
    cpuid = {"0x0": ["0x20", *VENDORS[vendor]], "0x1": [hex(signature), "0x0", "0x0", "0x0"]}
    if vendor == "GenuineIntel":
        cpuid["0xa"] = ["0x0d300805", "0x0", "0xf", "0x8604"]
        cpuid["0x15"] = ["0x2", "0xc8", hex(TSC_HZ // 100), "0x0"]
        machine.literals["system_tsc_freq"] = TSC_HZ
    machine.description["cpuid"] = cpuid
    own_events = TOPDOWN_EVENTS if vendor == "GenuineIntel" else {}
    if not core_types:
        machine.add_pmu("cpu", X86_FORMATS, own_events)
    shares = {"cpu_core": "0-3", "cpu_atom": "4-5" if len(core_types) > 2 else "4-7",
              "cpu_lowpower": "6-7"}
    for name in core_types:
        events = own_events if name == "cpu_core" else {}
        machine.add_pmu(name, X86_FORMATS, events, cpus=shares[name])
    machine.add_pmu("msr", {"event": "config:0-63"},
                    {"tsc": "event=0", "aperf": "event=1", "mperf": "event=2", "smi": "event=4"})
    machine.add_pmu("power", {"event": "config:0-7"},
                    {"energy-cores": "event=1", "energy-pkg": "event=2", "energy-ram": "event=3"},
                    cpumask="0,4")
    return machine


def arm64(midr, slots=5):
    machine = Machine("aarch64")
    for cpu in range(8):
        machine.files[f"{CPUS}/cpu{cpu}/regs/identification/midr_el1"] = f"{midr}\n"
    machine.add_pmu("armv8_pmuv3_0", {"event": "config:0-15"}, cpus="0-7",
                    **{"caps/slots": hex(slots)})
    machine.literals["slots"] = slots
    return machine


def s390(machine_type, version):
    machine = Machine("s390x")
    machine.files["/proc/sysinfo"] = f"Manufacturer: IBM\nType: {machine_type}\nModel: 701 A01\n"
    machine.files["/proc/service_levels"] = (
        f"CPU-MF: Counter facility: version={version} authorization=002f\n")
    machine.add_pmu("cpum_cf", {"event": "config:0-63"})
    return machine


def powerpc(version):
    machine = Machine("ppc64le")
    machine.files["/proc/cpuinfo"] = f"cpu\t\t: POWER\nrevision\t: 2.0 (pvr {version} 0200)\n"
    machine.add_pmu("cpu", {"event": "config:0-63"})
    return machine
