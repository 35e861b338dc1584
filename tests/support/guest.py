"""An emulated arm64 machine whose kernel drives a PMU. See docs/development/testing.md."""

import base64
import dataclasses
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import typing
import unittest

from . import guest_image
from .rows import jsonl_rows
from .terminal import Terminal

QEMU = "qemu-system-aarch64"
BOARD = "virt,gic-version=3"
RESULT = re.compile(r"guest: result,(\d+),([^,\n]*),([^,\n]*),")


def decode(text):
    return base64.b64decode(text).decode(errors="replace")


def rows_of(result):
    """The rows of a `stat --format jsonl` that succeeded in the guest."""
    assert result.returncode == 0, result
    return jsonl_rows(result.stdout)


@dataclasses.dataclass
class Guest:
    kernel: str = "6.1"
    cpu: str = "neoverse-n1"
    smp: typing.Union[int, str] = 2
    shift: typing.Optional[int] = 0
    hybrid: bool = False
    maxcpus: typing.Optional[int] = None
    perf: bool = False
    memory: int = 512
    files: dict = dataclasses.field(default_factory=dict)

    def __post_init__(self):
        if self.hybrid:
            self.cpu, self.smp = "cortex-a53", 4
        self.image = guest_image.CACHE / f"linux-{self.kernel}" / "vmlinuz"
        if not (shutil.which(QEMU) and self.image.exists() and guest_image.ARM64_BUILD.exists()):
            raise unittest.SkipTest("the lab is not set up; run `make lab`")

    def run(self, commands, timeout=300):
        """Run {name: shell command} in order, in one boot; return {name: CompletedProcess}."""
        job = {f"{index:04}": command for index, command in enumerate(commands.values())}
        with tempfile.TemporaryDirectory(prefix="pmtop-guest-") as folder:
            try:
                console = subprocess.run(
                    self.qemu(pathlib.Path(folder), job, skip_idle=True), timeout=timeout,
                    stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            except subprocess.TimeoutExpired as expired:
                console = expired
        text = (console.stdout or b"").decode(errors="replace")
        found = RESULT.findall(text)
        assert len(found) == len(commands), (
            f"the guest did not finish {list(commands)[len(found)]!r}:\n{RESULT.sub('', text)}")
        return {name: subprocess.CompletedProcess(command, int(status), decode(out), decode(err))
                for (name, command), (status, out, err) in zip(commands.items(), found)}

    def terminal(self, test, command, size=(100, 30)):
        """Run a shell command on the serial console, in a Terminal that lasts as long as the
        test. When the command ends, the screen says "guest: exit status N"."""
        folder = tempfile.TemporaryDirectory(prefix="pmtop-guest-")
        test.addCleanup(folder.cleanup)
        job = {"screen": f"stty cols {size[0]} rows {size[1]}; trap : INT\n{command}"}
        terminal = Terminal(self.qemu(pathlib.Path(folder.name), job, skip_idle=False), size,
                            {"PATH": os.environ["PATH"]})
        test.addCleanup(terminal.close)
        return terminal

    def qemu(self, folder, job, skip_idle):
        extra = {**self.files, **{f"job/{name}": script for name, script in job.items()}}
        (folder / "initrd").write_bytes(guest_image.root_archive(self.perf) + guest_image.cpio(
            {name.lstrip("/"): os.fsencode(data) for name, data in extra.items()}))
        machine = [QEMU, "-accel", "tcg", "-cpu", self.cpu, "-smp", self.smp, "-m", self.memory,
                   "-nic", "none", "-display", "none", "-monitor", "none"]
        boot = "console=ttyAMA0 quiet panic=-1"
        if self.maxcpus is not None:
            boot += f" maxcpus={self.maxcpus}"
        command = [*machine, "-M", BOARD, "-no-reboot", "-kernel", self.image, "-append", boot,
                   "-initrd", folder / "initrd",
                   "-chardev", "stdio,id=console,signal=off", "-serial", "chardev:console"]
        if self.shift is not None:
            command += ["-icount", f"shift={self.shift},sleep={'off' if skip_idle else 'on'}"]
        if self.hybrid:
            tree = folder / "hybrid.dtb"
            guest_image.output(*machine, "-M", f"{BOARD},dumpdtb={tree}")
            guest_image.split_pmu(tree)
            command += ["-dtb", tree]
        return list(map(str, command))
