"""Machine descriptions for --machine."""

import struct

PMUS = "/sys/bus/event_source/devices"
SAMPLING = ("CPU-MF: Sampling facility: min_rate=20000 max_rate=100000000 cpu_speed=5000\n"
            "CPU-MF: Sampling facility: mode=basic sample_size=32\n"
            "CPU-MF: Sampling facility: mode=diagnostic sample_size=173\n")


def common_files():
    return {"/sys/devices/system/cpu/online": "0-3\n", f"{PMUS}/software/type": "1\n"}


def registers(text):
    return list(struct.unpack(f"<{len(text) // 4}I", text.encode()))


def x86(signature=0x506e3, leaf_a=(0x07300404, 0, 0, 0x603), vendor="GenuineIntel",
        pmus=("cpu",), leaves=None):
    ebx, edx, ecx = registers(vendor)
    files = common_files()
    for index, pmu in enumerate(pmus):
        files.update({f"{PMUS}/{pmu}/type": f"{4 + 6 * index}\n",
                      f"{PMUS}/{pmu}/format/event": "config:0-7\n",
                      f"{PMUS}/{pmu}/format/umask": "config:8-15\n"})
        if pmu != "cpu":
            files[f"{PMUS}/{pmu}/cpus"] = f"{2 * index}-{2 * index + 1}\n"
    cpuid = {"0x0": [0x16, ebx, ecx, edx], "0x1": [signature, 0, 0, 0], "0xa": list(leaf_a)}
    return {"arch": "x86_64", "files": files, "cpuid": {**cpuid, **(leaves or {})}}


def s390(machine_type="8561", version="3.6", authorization=0x2f, sampling=SAMPLING):
    counters = f"CPU-MF: Counter facility: version={version} authorization={authorization:04x}\n"
    files = common_files()
    files.update({
        "/proc/sysinfo": f"Manufacturer:         IBM\nType 1 Percentage:    0\n"
                         f"Type:                 {machine_type}\nModel Capacity:       9 00000009\n"
                         f"Model:                703              T01\n",
        "/proc/service_levels": (counters if version else "") + sampling,
        "/sys/module/kernel/parameters/cpum_sfb_size": "100,8176\n"})
    if version:
        files.update({f"{PMUS}/cpum_cf/type": "8\n",
                      f"{PMUS}/cpum_cf/format/event": "config:0-63\n",
                      f"{PMUS}/cpum_cf/events/CPU_CYCLES": "event=0x0000\n"})
    if sampling:
        files.update({f"{PMUS}/cpum_sf/type": "4\n",
                      f"{PMUS}/cpum_sf/format/event": "config:0-63\n"})
    return {"arch": "s390x", "files": files}
