"""`pmtop stat` in the background, read one interval at a time."""

import os
import select
import signal

from .rows import jsonl_rows
from .waiting import PATIENCE


class Watching:
    """It is counting once this has been made. `rows` holds all that has been read."""

    def __init__(self, test, *arguments, interval=20, prefix=(), fake=False, **options):
        self.process = test.start([*prefix, test.program(fake), "stat", "--format", "jsonl", "-I",
                                   interval, *arguments], text=False, **options)
        self.rows = []
        self.unfinished = b""
        self.until(lambda rows: rows)

    def read(self):
        """Returns False at the end of the output."""
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], "pmtop is silent"
        data = os.read(self.process.stdout.fileno(), 1 << 20)
        lines, _, self.unfinished = (self.unfinished + data).rpartition(b"\n")
        self.rows += jsonl_rows(lines.decode())
        return bool(data)

    def until(self, condition):
        begin = self.rows[-1]["time"] if self.rows else 0
        while not condition(self.rows):
            assert self.read(), f"pmtop ended: {self.process.stderr.read()} {self.rows[-20:]}"
            assert not self.rows or self.rows[-1]["time"] < begin + PATIENCE, self.rows[-20:]

    def finish(self, interrupt=False):
        if interrupt:
            self.process.send_signal(signal.SIGINT)
        while self.read():
            pass
        self.process.wait(PATIENCE)
        return self.rows
