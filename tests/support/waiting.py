"""Wait for a condition, never for a fixed time."""

import time

# Only a failing test waits this long, so it is generous enough for a sanitizer on a busy machine.
PATIENCE = 30


def wait_until(condition, explain="the condition never held", timeout=PATIENCE):
    """Return the first true value of condition(). `explain` is a text or a function giving one."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            message = explain() if callable(explain) else explain
            raise AssertionError(f"after {timeout:g} s: {message}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value
