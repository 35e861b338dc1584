"""The two named pipes of perf stat's --control."""

import os

FIFOS = "fifo:commands,acks"
DESCRIPTORS = "fd:8,9"


def with_pipes(case):
    """Makes the pipes. What follows the result finds them open, as the workload `region` wants."""
    for name in ("commands", "acks"):
        if not (case.tmp / name).exists():
            os.mkfifo(case.tmp / name)
            (case.tmp / name).chmod(0o666)
    return ["sh", "-c", 'exec "$@" 8<>commands 9<>acks', "sh"]
