"""One test file, run in a process of its own."""

import contextlib
import json
import os
import pathlib
import re
import signal
import subprocess
import sys
import tempfile
import time

from .results import (FAILED, PASSED, SKIPPED, Result, sanitizer_environment,
                      take_sanitizer_reports)

TESTS = pathlib.Path(__file__).resolve().parents[1]
CLEANUP_SECONDS = 10


class Job:
    shows_output = False

    def __init__(self, name):
        self.name = name
        self.process = None
        self.output = ""
        self.seconds = 0

    def run(self, timeout):
        with tempfile.TemporaryDirectory(prefix="pmtop-run-") as scratch:
            folder = pathlib.Path(scratch)
            folder.chmod(0o1777)  # tests that drop their privileges report here too
            trouble = self.execute(folder, timeout)
            results = self.results(folder)
            reports = take_sanitizer_reports(folder)
        explained = any(result.outcome == FAILED for result in results)
        if reports or trouble or (self.process.returncode and not explained):
            trouble = trouble or f"ended with status {self.process.returncode}"
            tail = "" if self.shows_output else self.output[-2000:]
            results.append(Result(self.name, FAILED, f"{trouble}\n{tail}{reports}"))
        return results

    def execute(self, folder, timeout):
        environment = {**os.environ, **sanitizer_environment(folder, os.environ),
                       "PYTHONPATH": str(TESTS), "CMOCKA_MESSAGE_OUTPUT": "STDOUT"}
        trouble = None
        start = time.monotonic()
        with open(folder / "output", "w+", errors="replace") as output:
            self.process = subprocess.Popen(
                self.command(folder), env=environment, cwd=TESTS.parent, start_new_session=True,
                stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT)
            try:
                self.process.wait(timeout)
            except subprocess.TimeoutExpired:
                trouble = f"stopped after {timeout:g} seconds"
            self.stop()
            output.seek(0)
            self.output = output.read()
        self.seconds = time.monotonic() - start
        return trouble

    def stop(self):
        """Let the file clean up, then end whatever is left of its process group."""
        if self.process is None:
            return
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(CLEANUP_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class CmockaJob(Job):
    START = re.compile(r"\[ RUN      \] (.*)\n")
    OUTCOMES = {"OK": PASSED, "SKIPPED": SKIPPED, "FAILED": FAILED, "ERROR": FAILED}

    def __init__(self, program, emulator):
        super().__init__(f"unit/{program.name}")
        self.arguments = [*emulator, program.resolve()]

    def command(self, folder):
        # Through env, so that a program that is missing fails like any other.
        return ["env", *self.arguments]

    def results(self, folder):
        pieces = self.START.split(self.output)[1:]
        results = [self.case(name, text) for name, text in zip(pieces[::2], pieces[1::2])]
        return results or [Result(self.name, FAILED, f"ran no test\n{self.output[-2000:]}")]

    def case(self, name, text):
        end = re.search(rf"\[ *({'|'.join(self.OUTCOMES)}) *\] {re.escape(name)}\n", text)
        if not end:
            return Result(f"{self.name}.{name}", FAILED, f"did not finish\n{text}")
        return Result(f"{self.name}.{name}", self.OUTCOMES[end[1]], text[:end.start()])


class PythonJob(Job):
    shows_output = True

    def __init__(self, file, only):
        self.file = file.resolve()
        self.only = only
        super().__init__(f"{self.file.parent.name}/{file.stem}")

    def command(self, folder):
        return [sys.executable, "-m", "runner.worker", self.file, self.only, folder]

    def results(self, folder):
        log = folder / "results"
        lines = log.read_text().splitlines() if log.exists() else []
        # A test's last line stands: its first says that it did not finish.
        return list({name: Result(name, *rest) for name, *rest in map(json.loads, lines)}.values())
