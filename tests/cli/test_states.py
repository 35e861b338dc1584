"""A value's state and coverage in every sum, row and format."""

import json

from support import FIXTURES, TestCase, jsonl_rows, one_row
from support.fake import on_fake

SECOND = 10**9
WHOLE = [100, SECOND]
PARTIAL = [25, SECOND, SECOND, "partial"]
SUSPECT = [0, SECOND, SECOND, "suspect"]
OWNERS = [["task", 0, 7, 7, "a", "a"], ["task", 1, 9, 9, "b", "b"],
          ["unattributed", 1, 0, 0, "", ""]]


def frame(*columns, **rest):
    """The columns are of cs, cpu-clock, cycles and instructions; None leaves one out."""
    return {"duration_ns": SECOND, **rest,
            "columns": [{"counter": counter, **column}
                        for counter, column in enumerate(columns, 1) if column]}


class Recorded(TestCase):
    def record(self, *frames, **setup):
        """Two CPUs, unless `setup` has other places."""
        with open(FIXTURES / "version1" / "recording.jsonl") as sample:
            lines = [{**json.loads(sample.readline()), **setup}]
        lines += [{"time_ns": n * SECOND, **item} for n, item in enumerate(frames, 1)]
        self.write("r", "".join(json.dumps(line) + "\n" for line in lines))

    def printed(self, *args):
        return self.pmtop("replay", "r", *args).stdout

    def rows(self, *args):
        return jsonl_rows(self.printed("--format=jsonl", *args))

    def series(self, *args):
        """The last interval's."""
        self.printed("--format=prometheus", "-o", "p", *args)
        lines = (self.tmp / "p").read_text().splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"}

    def assert_row(self, row, value, state, coverage):
        self.assertEqual((row["value"], row["state"], row["coverage"]), (value, state, coverage))


class Formats(Recorded):
    def test_a_known_share_is_the_coverage(self):
        self.record(frame({"counted": [[1, 0.25]], "readings": [WHOLE, PARTIAL]}))
        self.assert_row(one_row(self.rows("-A", "-ecs"), scope="cpu1"), 25, "partial", 0.25)
        self.assert_row(one_row(self.rows("-ecs")), 125, "partial", 0.625)
        self.assertIn(",125,,cs,2000000000,62.50,", self.printed("-ecs", "-x,"))
        self.assertIn("(partial, 62% counted)", self.printed("-ecs", "--format=table"))
        self.assertEqual(self.series("-ecs")['pmtop_coverage_ratio{event="cs"}'], 0.625)

    def test_an_unknown_share_is_no_coverage(self):
        self.record(frame({"readings": [WHOLE, PARTIAL]}))
        self.assert_row(one_row(self.rows("-ecs")), 125, "partial", None)
        self.assert_row(one_row(self.rows("-Mtwice=2*cs")), 250, "partial", None)
        self.assertIn(",125,,125,,partial,", self.printed("-ecs", "--format=csv"))
        self.assertIn(",125,,cs,2000000000,,", self.printed("-ecs", "-x,"))
        self.assertIsNone(json.loads(self.printed("-ecs", "-j"))["pcnt-running"])
        self.assertIn("cs  (partial)\n", self.printed("-ecs", "--format=table"))
        self.assertEqual(self.series("-ecs"), {
            'pmtop_events_total{event="cs"}': 125,
            'pmtop_state{event="cs",of="interval",state="partial"}': 1,
            'pmtop_state{event="cs",of="total",state="partial"}': 1})

    def test_a_suspect_number_is_left_out_where_it_cannot_be_marked(self):
        self.record(frame({"readings": [WHOLE, SUSPECT]}))
        self.assertEqual(one_row(self.rows("-ecs"))["state"], "suspect")
        self.assertIn(",<not counted>,,cs,2000000000,0.00,", self.printed("-ecs", "-x,"))
        self.assertEqual(json.loads(self.printed("-ecs", "-j"))["counter-value"], "<not counted>")
        self.assertEqual(self.series("-ecs"),
                         {'pmtop_state{event="cs",of="interval",state="suspect"}': 1,
                          'pmtop_state{event="cs",of="total",state="suspect"}': 1})

    def test_a_total_remembers_an_interval_that_was_not_counted(self):
        self.record(frame({"readings": ["not-counted"] * 2}), frame({"readings": [WHOLE] * 2}))
        self.assertEqual(self.series("-ecs"), {
            'pmtop_events_total{event="cs"}': 200, 'pmtop_coverage_ratio{event="cs"}': 1,
            'pmtop_state{event="cs",of="total",state="partial"}': 1})

    def test_a_share_or_a_place_out_of_range_is_damage(self):
        for key, items in (("counted", [[2, 0.5]]), ("counted", [[1, 2]]), ("lost_owners", [2])):
            self.record(frame({"readings": [WHOLE, PARTIAL], key: items}))
            done = self.pmtop("replay", "r", "-j", status=1)
            self.assertIn("damaged", done.stderr)


class Processes(Recorded):
    def test_lost_owners_mark_every_task_but_not_the_sum(self):
        column = {"readings": [WHOLE, WHOLE], "shares": [100, 1, 99]}
        self.record(frame({**column, "lost_owners": [1]}, owners=OWNERS),
                    frame(column, owners=OWNERS))
        rows = self.rows("-ecs", "--per-process")
        self.assert_row(one_row(rows, time=1, scope="pid7"), 100, "partial", None)
        self.assert_row(one_row(rows, time=1, scope="pid9"), 1, "partial", None)
        self.assert_row(one_row(rows, time=1, scope="unattributed"), 99, "exact", 1)
        self.assert_row(one_row(rows, time=2, scope="pid9"), 1, "exact", 1)
        self.assert_row(one_row(self.rows("-ecs"), time=1), 200, "exact", 1)

    def test_a_task_has_no_ratio_where_a_cpu_lacks_one_input(self):
        self.record(frame(None, None, {"readings": [WHOLE, WHOLE], "shares": [100, 100]},
                          {"readings": [[150, SECOND], "not-counted"], "shares": [150, 0]},
                          owners=[OWNERS[0], ["task", 1, 7, 7, "a", "a"]]))
        self.assert_row(one_row(self.rows("-Mipc", "--per-process"), scope="pid7"),
                        None, "not-counted", 0)

    def test_a_process_with_its_own_counters_has_its_own_state(self):
        places = [{"index": i, "kind": "process", "id": 7 + 2 * i} for i in range(3)]
        self.record(frame({"readings": [WHOLE, [50, SECOND, SECOND // 2], "no-permission"],
                           "shares": [100, 100, 0]},
                          owners=[*OWNERS[:2], ["task", 2, 11, 11, "c", "c"]]),
                    places=places, target={"kind": "user"})
        rows = self.rows("-ecs", "--per-process")
        self.assert_row(one_row(rows, scope="pid7"), 100, "exact", 1)
        self.assert_row(one_row(rows, scope="pid9"), 100, "estimated", 0.5)
        self.assert_row(one_row(rows, scope="pid11"), None, "no-permission", 0)

    def test_perfs_layouts_give_a_process_no_run_time(self):
        self.record(frame({"readings": [WHOLE, WHOLE], "shares": [100, 1, 99]}, owners=OWNERS))
        self.assertIn(",a-7,100,,cs,,100.00,", self.printed("-ecs", "--per-process", "-x,"))
        rows = jsonl_rows(self.printed("-ecs", "--per-process", "-j"))
        self.assertIsNone(one_row(rows, thread="a-7")["event-runtime"])


class OwnLayouts(Recorded):
    def test_what_perfs_layouts_leave_empty_is_read_back(self):
        whole = {"readings": [WHOLE, WHOLE], "shares": [100, 1, 99]}
        partial = {**whole, "readings": [WHOLE, PARTIAL]}
        for column, state in ((whole, "exact"), (partial, "partial")):
            self.record(frame(column, owners=OWNERS))
            for layout in ("-x,", "-j"):
                for split, scope in (("-A", "cpu1"), ("--per-process", "pid9")):
                    with self.subTest(state=state, layout=layout, split=split):
                        self.write("log", self.printed("-ecs", layout, split))
                        again = self.pmtop("replay", "log", "--format=jsonl", split).stdout
                        row = one_row(jsonl_rows(again), scope=scope)
                        wanted = one_row(self.rows("-ecs", split), scope=scope)
                        self.assert_row(row, wanted["value"], state, wanted["coverage"])


class Modes(TestCase):
    def test_a_formula_has_the_mode_that_its_inputs_share(self):
        modes = {"faults:u/faults:k": "all", "faults:u/faults": "all", "faults:k/cs:k": "kernel",
                 "faults:u/cpu\\-clock": "user"}
        rows = self.stat("-a", "-n1", "-I10", *(f"-Mm{i}={text}" for i, text in enumerate(modes)),
                         **on_fake(self, cpus=2))
        self.assertEqual([row["mode"] for row in rows], list(modes.values()))

    def test_a_formula_that_fell_back_to_user_mode_says_so(self):
        rows = self.stat("-Mm=faults/task\\-clock", "true", **on_fake(self, allow="user"))
        self.assertEqual(one_row(rows)["mode"], "user")
