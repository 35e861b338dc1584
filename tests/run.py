#!/usr/bin/env python3
"""Run cmocka programs and Python test files or folders, and sum up in one line."""

import argparse
import collections
import concurrent.futures
import os
import pathlib
import shlex
import signal
import sys
import textwrap

from runner import jobs
from runner.results import FAILED, PASSED, SKIPPED


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=pathlib.Path, metavar="PATH")
    parser.add_argument("--only", default="", help="run the tests whose name holds this text")
    parser.add_argument("--jobs", type=int, default=2, help="files to run at a time")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each file")
    parser.add_argument("--emulator", type=shlex.split, default=[],
                        help="the command that runs the cmocka programs")
    parser.add_argument("--verbose", action="store_true", help="name every test")
    return parser.parse_args()


def plan(arguments):
    for path in arguments.paths:
        if path.is_dir():
            for file in sorted(path.glob("test_*.py")):
                yield jobs.PythonJob(file, arguments.only)
        elif path.suffix == ".py":
            yield jobs.PythonJob(path, arguments.only)
        elif path.exists() or path.name.startswith("test_"):
            yield jobs.CmockaJob(path, arguments.emulator)


def show(job, results, verbose):
    failures = [result for result in results if result.outcome == FAILED]
    print(f"{'FAIL' if failures else 'ok':4}  {job.name} ({len(results)}, {job.seconds:.1f} s)")
    for result in results:
        if verbose or result.outcome == FAILED:
            print(f"      {result.outcome}: {result.name}")
        if result.outcome == FAILED:
            print(textwrap.indent(result.detail.rstrip(), " " * 8))
    if job.output.strip() and (verbose or failures) and job.shows_output:
        print(textwrap.indent(job.output.rstrip(), "      | "))
    sys.stdout.flush()


def summarize(results):
    for result in results:
        if result.outcome == SKIPPED:
            print(f"skipped: {result.name}: {result.detail.strip() or 'no reason given'}")
    for result in results:
        if result.outcome == FAILED:
            print(f"FAILED: {result.name}")
    if not results:
        print("No test was found.")
    counts = collections.Counter(result.outcome for result in results)
    print(f"{counts[PASSED]} passed, {counts[FAILED]} failed, {counts[SKIPPED]} skipped")
    return 1 if counts[FAILED] or not results else 0


def restore_signals():
    """A shell ignores some signals for a background job, and the tests would inherit that."""
    for number in signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTERM, signal.SIGCHLD:
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


def main():
    restore_signals()
    arguments = parse_arguments()
    os.environ.setdefault("PMTOP_BUILD", str(jobs.TESTS.parent / "build"))
    everything = []
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        running = {pool.submit(job.run, arguments.timeout): job for job in plan(arguments)}
        try:
            for future in concurrent.futures.as_completed(running):
                if future.result():
                    show(running[future], future.result(), arguments.verbose)
                everything += future.result()
        except KeyboardInterrupt:
            for future, job in running.items():
                future.cancel()
                job.stop()
            return 130
    return summarize(sorted(everything))


if __name__ == "__main__":
    sys.exit(main())
