"""What the Python tests share. docs/development/testing.md shows how to use it."""

from .case import TestCase
from .host import BUILD, FIXTURES, ROOT
from .rows import csv_rows, jsonl_rows, one_row, total
from .terminal import Terminal
from .waiting import wait_until

__all__ = ["BUILD", "FIXTURES", "ROOT", "Terminal", "TestCase", "csv_rows", "jsonl_rows",
           "one_row", "total", "wait_until"]
