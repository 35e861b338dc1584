"""What pytest needs to know: cmocka's programs, sanitizer reports, subtests and ONLY=."""

import contextlib
import os
import pathlib
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import traceback
import unittest

import pytest

from support import BUILD, ROOT

SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_stack_use_after_return=1:verify_asan_link_order=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "TSAN_OPTIONS": "second_deadlock_stack=1",
}
REPORTS = pathlib.Path(tempfile.mkdtemp(prefix="pmtop-reports-"))
subtest_failures, subtest_skips = [], []


def pytest_addoption(parser):
    parser.addoption("--only", default="", help="run the tests whose full name holds this text")
    parser.addoption("--unit-build", default=str(BUILD), help="the cmocka programs' build folder")
    parser.addoption("--emulator", default="", help="the command that runs the cmocka programs")


def pytest_configure(config):
    unittest.TestCase.subTest = subtest
    REPORTS.chmod(0o1777)  # tests that drop their privileges report here too
    config.add_cleanup(lambda: shutil.rmtree(REPORTS))
    for name, options in SANITIZER_OPTIONS.items():
        os.environ[name] = f"{options}:{os.environ.get(name, '')}:log_path={REPORTS}/report"
    if hasattr(config, "workerinput"):
        os.setsid()  # away from the user's terminal, and so that leftovers can be found
        return
    # A shell ignores some signals for a background job, and the tests would inherit that.
    for number in signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTERM, signal.SIGCHLD:
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if config.option.only in item.nodeid
                or config.option.only in re.sub(r"(\.py)?::", ".", item.nodeid)]


@pytest.fixture(autouse=True)
def end_leftovers(request):
    case = request.instance
    yield
    if case:
        case.doCleanups()  # unittest leaves them out after Ctrl-C
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError):
            if os.getsid(pid) == os.getpid() != pid:
                os.kill(pid, signal.SIGKILL)


@contextlib.contextmanager
def subtest(_case, msg="", **parameters):
    """pytest 7 ends a test at the first subtest that fails or skips, and its subtests plugin
    reports a failure that follows a skip as another skip."""
    try:
        yield
    except unittest.SkipTest as reason:
        subtest_skips.append(str(reason))
    except Exception:
        subtest_failures.append(f"Subtest {msg} {parameters or ''}\n{traceback.format_exc()}")


def take_sanitizer_reports():
    texts = []
    for path in sorted(REPORTS.iterdir()):
        texts.append(path.read_text(errors="replace"))
        path.unlink()
    return texts


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """A sanitizer report or a failed subtest fails the test, whatever else came of it."""
    report = (yield).get_result()
    if problems := subtest_failures + take_sanitizer_reports():
        report.longrepr = "\n".join([*problems, report.longreprtext])
        report.outcome = "failed"
    elif subtest_skips and report.passed:
        report.longrepr = (str(item.path), item.location[1] + 1,
                           "; ".join(dict.fromkeys(subtest_skips)))
        report.outcome = "skipped"
    subtest_failures.clear()
    subtest_skips.clear()


def pytest_collect_file(file_path, parent):
    if file_path.match("unit/test_*.c"):
        return CmockaProgram.from_parent(parent, path=file_path)


class CmockaProgram(pytest.File):
    """cmocka can neither list its cases nor run just one. So their names are read from the source,
    and the program runs once for them all."""

    def collect(self):
        tables = re.findall(r"CMUnitTest \w+\[\] = \{(.*?)\};", self.path.read_text(), re.DOTALL)
        self.names = re.findall(r"\w\(\s*(\w+)", "".join(tables))
        if not self.names:
            raise self.CollectError("found no `struct CMUnitTest tests[] = {...};`")
        return [CmockaCase.from_parent(self, name=name) for name in self.names]

    def setup(self):
        program = pathlib.Path(self.config.option.unit_build, "tests/unit", self.path.stem)
        self.result = subprocess.run(
            [*shlex.split(self.config.option.emulator), program.resolve()], cwd=ROOT,
            env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "STDOUT"}, errors="replace",
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.reports = "".join(take_sanitizer_reports())
        pieces = re.split(r"\[ RUN      \] (.*)\n", self.result.stdout)
        self.started = pieces[1::2]
        self.outputs = dict(zip(self.started, pieces[2::2]))

    def teardown(self):
        """Judge the program as a whole: a leak, for one, is reported only as it exits."""
        if not hasattr(self, "result"):
            return
        failed_cases = sum(f"[  FAILED  ] {name}\n" in text for name, text in self.outputs.items())
        if self.result.returncode != failed_cases or self.reports or self.started != self.names:
            pytest.fail(f"{self.path.stem} ended with status {self.result.returncode}, after "
                        f"{len(self.started)} cases of the {len(self.names)} in its table\n"
                        f"{self.result.stdout[-2000:]}{self.reports}", pytrace=False)


class CmockaCase(pytest.Item):
    def runtest(self):
        output = self.parent.outputs.get(self.name)
        if output is None:
            pytest.skip(f"{self.parent.path.stem} ended before this case")
        end = re.search(rf"\[ *(OK|SKIPPED|FAILED|ERROR) *\] {self.name}\n", output)
        if not end:
            pytest.fail(f"did not finish\n{output}{self.parent.reports}", pytrace=False)
        said = output[:end.start()].strip()
        if end[1] == "SKIPPED":
            pytest.skip(f"{self.nodeid}: {said or 'no reason given'}")
        if end[1] != "OK":
            pytest.fail(said, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name
