"""The check of the layers, which `make lint` runs, finds what it is meant to."""

import sys

from support import ROOT, TestCase


class Layers(TestCase):
    def check(self, files, status=1):
        for name, text in files.items():
            self.write(name, text)
        return self.command([sys.executable, ROOT / "scripts/check_includes.py", *files],
                            status).stderr

    def test_accepts_includes_that_run_down_and_words_that_only_look_wrong(self):
        self.check({"src/base/a.h": "__attribute__((format(printf, 1, 2))) /* exit(1) */",
                    "src/count/b.c": '#include "base/a.h"\nsnprintf("stderr"); _exit(1);'}, 0)

    def test_refuses_an_include_that_runs_up(self):
        problems = self.check({"src/base/a.c": '\n#include "count/b.h"', "src/count/b.h": ""})
        self.assertEqual(problems, "src/base/a.c:2: src/base may not use src/count/b.h\n")

    def test_refuses_a_cycle(self):
        problems = self.check({"src/base/a.h": '#include "b.h"', "src/base/b.h": '#include "a.h"'})
        self.assertIn("src/base/a.h:1: src/base/b.h includes this file in turn", problems)

    def test_refuses_curses_printing_and_exits(self):
        for line in ("#include <curses.h>", 'printf("x");', 'fputs("x", stderr);', "exit(1);"):
            with self.subTest(line):
                self.assertIn("src/base/a.c:1:", self.check({"src/base/a.c": line}))
