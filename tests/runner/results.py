"""The outcome of a test, and the sanitizer reports that overrule it."""

import collections

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"

Result = collections.namedtuple("Result", "name outcome detail")

SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_stack_use_after_return=1:verify_asan_link_order=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "TSAN_OPTIONS": "second_deadlock_stack=1",
}


def sanitizer_environment(folder, inherited):
    """Send reports to files, where no test can overlook them."""
    return {name: f"{options}:{inherited.get(name, '')}:log_path={folder}/report"
            for name, options in SANITIZER_OPTIONS.items()}


def take_sanitizer_reports(folder):
    text = ""
    for report in sorted(folder.glob("report.*")):
        text += report.read_text(errors="replace")
        report.unlink()
    return text
