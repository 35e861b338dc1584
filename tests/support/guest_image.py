"""What the lab's guest boots from: its root file system, and the device tree of a hybrid CPU."""

import functools
import os
import pathlib
import re
import stat
import subprocess

from .host import BUILD

CACHE = pathlib.Path(os.environ.get("PMTOP_LAB_CACHE") or pathlib.Path(
    os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache") / "pmtop-lab")
ARM64_BUILD = BUILD / "arm64"
TOOLS = CACHE / "guest-tools"
PERF = CACHE / "guest-perf"
LIBRARY_FOLDERS = [root / folder / "aarch64-linux-gnu"
                   for root in (CACHE / "libraries-arm64", PERF) for folder in ("lib", "usr/lib")]
GIC = "/intc@8000000"


def output(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          check=True).stdout


def cpio(files):
    """An archive in the "newc" format, of {path: bytes}, owned by root and all executable."""
    folders = {str(folder) for name in files for folder in pathlib.PurePath(name).parents}
    entries = [(name, stat.S_IFDIR, b"") for name in sorted(folders | {"proc", "sys", "dev"})]
    entries += [(name, stat.S_IFREG, data) for name, data in files.items()]
    archive = bytearray()
    for inode, (name, kind, data) in enumerate([*entries, ("TRAILER!!!", 0, b"")], 1):
        path = name.encode() + b"\0"
        fields = (inode, kind | 0o755, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(path), 0)
        for piece in (b"070701" + b"".join(b"%08x" % field for field in fields) + path, data):
            archive += piece
            archive += bytes(-len(archive) % 4)
    return bytes(archive)


def add_libraries(program, files):
    for name in re.findall(r"NEEDED.*\[(.*)\]", output("readelf", "--dynamic", program)):
        if f"lib/{name}" not in files:
            library = next(folder / name for folder in LIBRARY_FOLDERS if (folder / name).exists())
            files[f"lib/{name}"] = library.read_bytes()
            add_libraries(library, files)


@functools.lru_cache(maxsize=None)
def root_archive(with_perf):
    files = {"init": pathlib.Path(__file__).with_name("guest-init.sh").read_bytes(),
             "bin/busybox": (TOOLS / "bin/busybox").read_bytes(),
             "etc/passwd": b"root:x:0:0::/root:/bin/sh\nuser:x:1000:1000::/home/user:/bin/sh\n"}
    for folder in ("lib/terminfo", "usr/lib/locale"):
        files.update({str(path.relative_to(TOOLS)): path.read_bytes()
                      for path in (TOOLS / folder).rglob("*") if path.is_file()})
    programs = [*ARM64_BUILD.glob("pmtop"), *ARM64_BUILD.glob("tests/workloads/*")]
    for program in programs + [PERF / "usr/bin/perf"] * with_perf:
        files[f"usr/bin/{program.name}"] = program.read_bytes()
        add_libraries(program, files)
    for name in ("libdw.so.1", "libpfm.so.4"):  # pmtop loads these only when it needs them
        library = next(path for folder in LIBRARY_FOLDERS for path in folder.glob(name))
        files[f"lib/{name}"] = library.read_bytes()
        add_libraries(library, files)
    return cpio(files)


def split_pmu(tree):
    """Edit a device tree of four CPUs so that the kernel finds two PMUs, as on big.LITTLE: each
    pair of CPUs gets a partition of the PMU's interrupt."""
    def put(node, name, *values):
        kind = "s" if name == "compatible" else "u"
        output("fdtput", "-p", "-t", kind, tree, node, name, *values)

    # Partitions add a fourth cell to every interrupt, which PCIe's interrupt map has no room for.
    output("fdtput", "-r", tree, "/pcie@10000000", "/pmu")
    put(GIC, "#interrupt-cells", 4)
    for node in output("fdtget", "-l", tree, "/").split():
        cells = output("fdtget", "-d", "", tree, f"/{node}", "interrupts").split()
        if cells:
            put(f"/{node}", "interrupts",
                *(cell for at in range(0, len(cells), 3) for cell in (*cells[at:at + 3], 0)))

    for index, (core, capacity) in enumerate([("a53", 512), ("a72", 1024)]):
        cpus = [f"/cpus/cpu@{2 * index + offset}" for offset in (0, 1)]
        partition, handle = f"{GIC}/ppi-partitions/interrupt-partition-{index}", 100 + index
        put(partition, "affinity", *(int(output("fdtget", tree, cpu, "phandle")) for cpu in cpus))
        put(partition, "phandle", handle)
        put(f"/pmu-{core}", "compatible", f"arm,cortex-{core}-pmu")
        put(f"/pmu-{core}", "interrupts", 1, 7, 4, handle)  # per-CPU, number 7, level-triggered
        for cpu in cpus:
            put(cpu, "compatible", f"arm,cortex-{core}")
            put(cpu, "capacity-dmips-mhz", capacity)
