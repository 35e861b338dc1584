"""Completion, by pressing Tab in real shells."""

import os

from support import ROOT, TestCase, wait_until

SCRIPTS = ROOT / "packaging" / "completion"


class Completing:
    """The line that Tab leaves is run with a stand-in for pmtop, which notes its arguments."""

    def start_shell(self, **options):
        self.require_program(self.shell_name)
        self.noted = self.tmp / "arguments"
        stand_in = self.write("bin/pmtop", f"""#!/bin/sh
            [ "$1" = --complete ] && exec {self.program()} "$@"
            printf '%s\\n' "$@" >{self.noted}.new && mv {self.noted}.new {self.noted}""")
        stand_in.chmod(0o755)
        path = f"{stand_in.parent}:{os.environ['PATH']}"
        self.screen = self.terminal(self.shell_command(), env={"PATH": path}, **options)
        self.screen.wait_for("ready>")

    def completes(self, typed, *arguments):
        self.screen.type(f"pmtop {typed}\r")
        wait_until(self.noted.exists, lambda: self.screen.explain("the line was not run"))
        self.assertEqual(self.noted.read_text().splitlines(), list(arguments))
        self.noted.unlink()

    def test_commands_options_and_values(self):
        self.start_shell()
        self.completes("sta\t--form\tjs\t", "stat", "--format", "jsonl")
        self.completes("stat --format=pro\t", "stat", "--format=prometheus")
        self.completes("sets sh\tsched\t", "sets", "show", "scheduler")
        self.completes("info --machine alder\t--model zen5\t", "info", "--machine", "alderlake",
                       "--model", "zen5")

    def test_events_in_lists(self):
        self.start_shell()
        self.completes("-e cs,minor-f\t", "-e", "cs,minor-faults")
        self.completes("-eminor-f\t", "-eminor-faults")
        self.completes("--event=cs:u,minor-f\t", "--event=cs:u,minor-faults")
        self.completes("-e '{cs,minor-f\t", "-e", "{cs,minor-faults")

    def test_tracepoints(self):
        self.start_shell(tracefs=True)
        self.completes("-e sched:sched_swi\t", "-e", "sched:sched_switch")
        self.completes("-e sched:sched_switch,raw_sys\tn\t", "-e",
                       "sched:sched_switch,raw_syscalls:sys_enter")

    def test_files_and_commands(self):
        self.write("a recording.jsonl", "")
        self.start_shell()
        self.completes("replay a\t", "replay", "a recording.jsonl")
        self.completes("stat --record=a\t", "stat", "--record=a recording.jsonl")
        self.completes("stat -e cs -- sha256su\ta\t", "stat", "-e", "cs", "--", "sha256sum",
                       "a recording.jsonl")

    def test_several_matches_are_listed(self):
        self.start_shell()
        self.screen.type("pmtop stat --per-\t\t")
        self.screen.wait_for(lambda text: "--per-socket" in text and "--per-node" in text)

    def test_names_stay_text(self):
        names = ["1 $(touch ran)", "2`touch ran`", "3; touch ran", "4'\"\\ *:!x", "5 größe"]
        for name in [*names, "6 a", "6$(touch ran)"]:
            self.pmtop("sets", "save", name, "-e", "cs", "--description", "$(touch ran)")
        self.start_shell()
        for name in names:
            self.completes(f"-s {name[0]}\t", "-s", name)
        self.completes("-s 6\\$\t", "-s", "6$(touch ran)")
        self.completes("-s '5 g\t", "-s", "5 größe")
        self.assertFalse((self.tmp / "ran").exists())


class Bash(Completing, TestCase):
    shell_name = "bash"

    def shell_command(self):
        return ["bash", "--rcfile", self.write("rc", f". {SCRIPTS}/pmtop.bash; PS1='ready> '")]


class Zsh(Completing, TestCase):
    shell_name = "zsh"

    def shell_command(self):
        self.write(self.home / ".zshrc", f"""fpath=({SCRIPTS} $fpath)
            autoload -U compinit; compinit -u -D; PS1='ready> '""")
        return ["zsh", "--no-globalrcs"]
