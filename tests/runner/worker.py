"""python -m runner.worker FILE ONLY FOLDER: run one unittest file, logging to FOLDER/results."""

import json
import pathlib
import signal
import sys
import traceback
import unittest

from .results import FAILED, PASSED, SKIPPED, take_sanitizer_reports


class Recorder(unittest.TestResult):
    def __init__(self, suite, folder):
        super().__init__()
        self.suite = suite
        self.folder = folder
        self.running = None

    def write(self, test, outcome, detail=""):
        with open(self.folder / "results", "a") as log:
            print(json.dumps([f"{self.suite}/{test.id()}", outcome, detail]), file=log)

    def startTest(self, test):
        super().startTest(test)
        self.flush_outside_tests()
        self.running = test
        self.write(test, FAILED, "did not finish")

    def stopTest(self, test):
        super().stopTest(test)
        problems = [text if case is test else f"{case}\n{text}"
                    for case, text in self.errors + self.failures]
        problems += ["passed, but is marked as failing" for _ in self.unexpectedSuccesses]
        problems += filter(None, [take_sanitizer_reports(self.folder)])
        reasons = [reason for _, reason in self.skipped]
        reasons += ["a known failure" for _ in self.expectedFailures]
        if problems:
            self.write(test, FAILED, "\n".join(problems))
        else:
            self.write(test, SKIPPED if reasons else PASSED, "; ".join(dict.fromkeys(reasons)))
        self.forget()

    def flush_outside_tests(self):
        """Record what happened in the set-up or tear-down of a class or module."""
        for holder, text in self.errors:
            self.write(holder, FAILED, text)
        for holder, reason in self.skipped:
            self.write(holder, SKIPPED, reason)
        self.forget()

    def forget(self):
        self.running = None
        for outcomes in (self.errors, self.failures, self.skipped, self.expectedFailures,
                         self.unexpectedSuccesses):
            outcomes.clear()


def flatten(suite):
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            yield from flatten(member)
        else:
            yield member


def main(file, only, folder):
    recorder = Recorder(file.parent.name, folder)

    def stop(_signal, frame):
        traceback.print_stack(frame, limit=8)
        if recorder.running:
            recorder.running.doCleanups()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGTERM, stop)
    tests = flatten(unittest.TestLoader().discover(str(file.parent), pattern=file.name))
    # The test that stands for a failed import does not bear the file's name.
    whole_file = only in f"{file.parent.name}/{file.stem}"
    chosen = [test for test in tests if whole_file or only in f"{file.parent.name}/{test.id()}"]
    unittest.TestSuite(chosen).run(recorder)
    recorder.flush_outside_tests()


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]), sys.argv[2], pathlib.Path(sys.argv[3]))
