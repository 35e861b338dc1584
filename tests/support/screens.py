"""Reading numbers off the monitor's screen, and the steps that many screen tests share."""

import json
import re

from . import TestCase
from .fake import on_fake

FIGURE = re.compile(r"(?<![\w.-])(\d+(?:\.\d+)?)(?: ([kMGT])\b)?")
PREFIXES = {"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}


def figures(screen, label):
    """The numbers after a label, on the first line that has any; "2.50 k" is 2500."""
    for rest in re.findall(rf"(?<![\w.-]){re.escape(label)}(?![\w.-])([^│╮\n]*)", screen):
        if found := FIGURE.findall(rest):
            return [float(digits) * PREFIXES[prefix] for digits, prefix in found]
    return []


def figure(screen, label):
    """The first of them. NaN, which fails every comparison, where there is none."""
    return next(iter(figures(screen, label)), float("nan"))


def near(label, wanted, column=0):
    """A condition for wait_for(): that number is within 3% of `wanted`."""
    def holds(screen):
        found = figures(screen, label)
        return len(found) > column and abs(found[column] - wanted) <= 0.03 * wanted
    return holds


def task_figures(screen, name):
    """The numbers of the first row of the Processes view with that name: cpu%, then the events."""
    row = re.search(rf"^[│|].{{18}}([^a-z\n]*(?: [kMGT]\b[^a-z\n]*)*)  {re.escape(name)}(?!\w)",
                    screen, re.MULTILINE)
    return figures(f"row {row[1]}", "row") if row else []


def task_near(name, wanted, column):
    """As near(), for such a row."""
    def holds(screen):
        found = task_figures(screen, name)
        return len(found) > column and abs(found[column] - wanted) <= 0.03 * wanted
    return holds


def in_order(*texts):
    """A condition for wait_for(): the texts stand in this order."""
    return re.compile(".*".join(map(re.escape, texts)), re.DOTALL)


def cpu_labels(screen):
    return re.findall(r"\bcpu\d+\b", screen)


class ScreenCase(TestCase):
    def faked(self, *arguments, size=(100, 30), env=None, interval=50, **script):
        """The monitor on the fake kernel, of 4 CPUs unless told, once it takes keys."""
        options = on_fake(self, **(script if "machine" in script else {"cpus": 4, **script}))
        options["env"].update(env or {})
        pace = ["-I", interval] if interval else []
        return self.opened(self.monitor(*pace, *arguments, size=size, **options))

    def opened(self, terminal):
        terminal.wait_for("? help")
        return terminal

    def answer(self, terminal, key, text):
        """Open a prompt with that key, and enter the text."""
        terminal.type(f"{key}\x15{text}\r")

    def settle(self, terminal):
        """The screen, after all the keys so far have been acted on."""
        terminal.keys("e")
        terminal.wait_for("NAME=FORMULA:")
        terminal.keys("Enter")
        return terminal.wait_for_absence("NAME=FORMULA:")

    def quit(self, terminal, status=0):
        terminal.keys("q")
        self.assertEqual(terminal.wait_for_exit(), status)
        terminal.assert_restored()

    def set_path(self, name):
        return self.config_dir / "sets" / f"{name}.json"

    def write_set(self, name, events, **keys):
        return self.write(self.set_path(name), json.dumps({"events": events, **keys}))

    def saved_events(self, name):
        return json.loads(self.set_path(name).read_text())["events"]

    def settings(self):
        return json.loads((self.config_dir / "config.json").read_text())
