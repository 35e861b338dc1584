"""Random trees of tasks under each kind of target, while events and attribution are toggled.
PMTOP_SEEDS=N tries N trees for each."""

import json
import os
import random
import select

from support import jsonl_rows, wait_until
from support.family import ENDED, FamilyCase

SEEDS = int(os.environ.get("PMTOP_SEEDS", 2))
START_UP = 250  # the faults of a fork or an exec, at most


class Tree:
    """The steps for `family`. Every task waits at the gate before its known faults."""

    def __init__(self, chance, with_setuid):
        self.chance, self.with_setuid = chance, with_setuid
        self.faults = self.setuid_faults = self.tasks = 0
        self.steps = " ".join(self.task(depth=0, is_setuid=False, may_exec=False))

    def task(self, depth, is_setuid, may_exec):
        chance = self.chance
        self.tasks += 1
        steps = []
        if may_exec and chance.random() < 0.6:
            to_setuid = self.with_setuid and chance.random() < 0.6
            is_setuid = is_setuid or to_setuid
            steps.append("u" if to_setuid else "x")
        # A child begun before the gate is there, or is an orphan, when the selection changes.
        work = [self.work(is_setuid)]
        for _ in range(chance.randint(2 if depth == 0 else 0, 3) if depth < 3 else 0):
            if self.tasks < 9:
                opening, closing = chance.choice(["()", "{}", "[]"])
                work.append([opening, *self.task(depth + 1, is_setuid, opening != "["), closing])
        chance.shuffle(work)
        return steps + [step for piece in work for step in piece] + chance.choice([[], ["q"]])

    def work(self, is_setuid):
        count = self.chance.randint(6000, 9000)
        self.faults += count
        self.setuid_faults += count if is_setuid else 0
        return ["g", f"s{self.chance.choice([0, 0, 20, 120])}", f"f{count}"]


def counts_of_pmtop(recording):
    """From the file itself, since a replay has rows for processes only while their view is open."""
    names, places = {}, set()
    for line in map(json.loads, recording.read_text().splitlines()):
        names.update({item["inputs"][0].get("counter"): item["name"]
                      for item in line.get("selection", [])})
        places.update(place["index"] for place in line.get("places", []) + line.get("moved", [])
                      if place.get("comm") == "pmtop")
        for column in line.get("columns", []):
            for reading in (column["readings"][index] for index in places):
                count = reading[0] if isinstance(reading, list) else reading
                if isinstance(count, int):
                    yield names.get(column["counter"]), count


class Families(FamilyCase):
    def check(self, target, user):
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                chance = random.Random(f"{target} {user} {seed}")
                self.change_user()
                tree = Tree(chance, with_setuid=seed % 2 == 1)
                rows = self.count(tree, target, self.user if user else [], chance, seed)
                for name in ("faults", "minor-faults"):
                    self.judge(tree, target, [row for row in rows if row["name"] == name])

    def count(self, tree, target, prefix, chance, seed):
        """The tree grows up to its gates, an event is added, and the gates open."""
        gate, recording = self.tmp / f"gate{seed}", self.tmp / f"recording{seed}"
        os.mkfifo(gate)
        gate.chmod(0o666)
        held = os.open(gate, os.O_RDWR)
        script = ["sh", "-c", f'exec <{gate}; read go; exec "$@"', "sh", *self.family(tree.steps)]
        what, worker = ["--", *script], None
        if target == "cgroup":
            cgroup = self.make_cgroup(str(seed))
            what, worker = ["-G", cgroup], self.start([*self.within(cgroup), *script])
        elif target != "command":
            worker = self.start([*prefix, *script])
            wait_until(lambda: os.path.realpath(f"/proc/{worker.pid}/fd/0") == str(gate))
            what = ["-p", worker.pid] if target == "process" else []
        terminal = self.opened(self.terminal([*prefix, self.program(), "-I50", "-e", "faults",
                                              "--record", recording, *what]))
        self.await_rows(recording, "faults")
        os.write(held, b"go\n")
        wait_until(lambda: not select.select([held], [], [], 0)[0])
        self.toggle(terminal, chance)
        self.answer(terminal, "e", "minor-faults")
        self.await_rows(recording, "minor-faults")
        os.close(held)
        self.toggle(terminal, chance)
        if target in ("command", "process"):
            terminal.wait_for(ENDED)
        else:
            worker.wait()
            self.await_rows(recording, "faults", more=3)
        self.quit(terminal)
        rows = self.replay(recording)
        if target == "user":
            rows += [{"name": name, "value": -count, "state": "exact"}
                     for name, count in counts_of_pmtop(recording)]
        return rows

    def toggle(self, terminal, chance):
        for _ in range(chance.randint(1, 4)):
            action = chance.choice(["4", "1", "4", "major-faults", "task-clock", "cpu-clock"])
            if len(action) == 1:
                terminal.keys(action)
            else:
                self.answer(terminal, "e", action)

    def replay(self, recording, *options):
        return jsonl_rows(
            self.pmtop("replay", "--format", "jsonl", *options, recording, status=None).stdout)

    def await_rows(self, recording, name, more=1):
        def values():
            return sum(row["name"] == name and row["value"] is not None
                       for row in self.replay(recording))
        goal = values() + more
        wait_until(lambda: values() >= goal)

    def judge(self, tree, target, rows):
        while rows[0]["value"] is None:
            rows.pop(0)
        counted = sum(row["value"] or 0 for row in rows)
        states = {row["state"] for row in rows}
        story = f"{rows[0]['name']}: {counted} of {tree.faults}, {states}: {tree.steps}"
        # Your own processes, from which pmtop is taken out, lack those that run as another user.
        least = tree.faults - (tree.setuid_faults if target == "user" else 0)
        most = tree.faults + START_UP * tree.tasks
        if "estimated" not in states:
            self.assertLessEqual(counted, most, story)
        if states == {"exact"}:
            self.assertGreaterEqual(counted, least, story)
        if target != "user" and not tree.setuid_faults:
            self.assertNotIn("partial", states, story)
        if not tree.setuid_faults:
            self.assertGreaterEqual(counted, 0.8 * least, story)

    def test_a_command_of_roots(self):
        self.check("command", user=False)

    def test_a_command_of_an_ordinary_users(self):
        self.check("command", user=True)

    def test_a_process_of_roots(self):
        self.check("process", user=False)

    def test_a_process_of_an_ordinary_users(self):
        self.check("process", user=True)

    def test_a_cgroup(self):
        self.check("cgroup", user=False)

    def test_all_of_a_users_processes(self):
        self.check("user", user=True)
