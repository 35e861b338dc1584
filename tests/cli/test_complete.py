"""What completion offers. tests/integration/test_shells.py has the shells' side."""

import re

from support import ROOT, TestCase


class Completion(TestCase):
    def answer(self, line, **options):
        result = self.pmtop("--complete", f"pmtop {line}", **options)
        head, typed, *rows = result.stdout.splitlines()
        return head.split(), [typed + row.split("\t")[0] for row in rows]

    def names(self, line, **options):
        return self.answer(line, **options)[1]

    def kind(self, line):
        return self.answer(line)[0][0]

    def test_commands_and_their_options_are_those_of_the_help(self):
        commands = re.findall(r"^  ([a-z]+)  ", self.pmtop("--help").stdout, re.M)
        self.assertIn("stat", commands)
        self.assertEqual(self.names(""), commands)
        self.assertEqual(self.names("help "), commands)
        for command in ["", *commands]:
            text = self.pmtop(*command.split(), "--help").stdout
            shown = set(re.findall(r"^  (?:(-\w), |    )(--[a-z-]+)", text, re.M))
            offered = set(self.names(f"{command} -")) - {"--interval", "--per-cpu"}
            self.assertEqual(offered, {name for pair in shown for name in pair} - {""})

    def test_an_option_keeps_its_case(self):
        self.assertEqual(self.names("stat -E"), [])

    def test_values_in_each_spelling(self):
        for line in ("--format js", "--format=js", "-a --format 'js"):
            self.assertEqual(self.names(f"stat {line}"), ["jsonl"])
        for line in ("-e minor-f", "-eminor-f", "-aeminor-f", "--event=cs,minor-f", "-e '{minor-f"):
            self.assertEqual(self.names(line), ["minor-faults"])
        self.assertEqual(self.names("list --source per"), ["perfmon"])
        self.assertEqual(self.names("info --machine z1"), ["z15", "z16"])
        self.assertIn("skylake", self.names("list --model sky"))
        self.assertIn("1", self.names("stat -p 99,"))

    def test_the_catalog_follows_the_machine_on_the_line(self):
        self.assertEqual(self.names("describe --machine z16 PROBLEM_STATE_C"),
                         ["PROBLEM_STATE_CPU_CYCLES"])
        self.assertEqual(self.names("describe --machine=zen5 PROBLEM_STATE_C"), [])
        self.assertEqual(self.names("describe --machine nowhere c"), [])

    def test_metrics_and_their_groups(self):
        names = self.names("--machine skylake -M ")
        self.assertLessEqual({"ipc", "TopdownL1"}, set(names))
        self.assertNotIn("cycles", names)

    def test_another_case_serves_only_when_nothing_else_does(self):
        self.assertEqual(self.names("-e MINOR-F"), ["MINOR-Faults"])
        self.assertEqual(self.names("--machine z16 -e INSTRUCTION"), ["INSTRUCTIONS"])

    def test_tracepoints(self):
        self.assertEqual(self.names("-e cs,sched:sched_swi", tracefs=True), ["sched:sched_switch"])

    def test_sets(self):
        self.pmtop("sets", "save", "my set", "-e", "cs")
        self.write(self.config_dir / "sets" / "m\033[2J.json", '{"events": ["cs"]}')
        self.assertEqual(self.names("-s m"), ["memory", "my set"])
        self.assertEqual(self.names("sets show my\\ "), ["my set"])
        self.assertEqual(self.names("sets delete "), ["my set"])
        self.assertEqual(self.names("sets list "), [])

    def test_subcommands_and_catalogs(self):
        (self.data_dir / "catalogs" / "mine").mkdir(parents=True)
        self.assertEqual(self.names("sets --json "), ["list", "show", "save", "delete", "perf"])
        self.assertEqual(self.names("catalog remove "), ["mine"])

    def test_files_and_commands_are_left_to_the_shell(self):
        for line in ("replay ", "stat -o ", "-s ./", "--machine ~", "catalog check ", "--catalog="):
            self.assertEqual(self.kind(line), "files", line)
        self.assertEqual(self.answer("stat -e cs l"), (["command", "plain", "1"], []))
        self.assertEqual(self.answer("stat ls -e "), (["command", "plain", "3"], []))
        self.assertEqual(self.answer("-- ls 'a b"), (["command", "quoted", "2"], []))


class Manual(TestCase):
    def test_names_every_state(self):
        manual = (ROOT / "packaging/manual/pmtop.1").read_text().replace("\\-", "-")
        source = (ROOT / "src/base/state.c").read_text()
        states = re.findall(r'\[STATE_\w+\] = \{"([a-z-]+)"', source)
        self.assertIn("exact", states)
        for state in set(states) - {"absent"}:
            self.assertRegex(manual, rf"(?m)^\.BR? {state}\b")
