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
        self.assertIn("src/base/a.h:1: a circle: src/base/a -> src/base/b -> src/base/a", problems)

    def test_counts_a_source_file_and_its_header_as_one(self):
        files = {"src/base/a.h": "", "src/base/a.c": '#include "a.h"\n#include "b.h"',
                 "src/base/b.h": '#include "c.h"', "src/base/c.h": "",
                 "src/base/c.c": '#include "c.h"', "src/base/user.c": '#include "a.h"'}
        self.check(files, 0)
        problems = self.check({**files, "src/base/c.c": '#include "base/a.h"'})
        self.assertEqual(problems.replace("src/base/", "").splitlines(),
                         ["a.c:2: a circle: a -> b -> c -> a", "b.h:1: a circle: b -> c -> a -> b",
                          "c.c:1: a circle: c -> a -> b -> c"])

    def test_refuses_a_definition_of_what_another_header_declares(self):
        header = {"src/base/a.h": "const char *name_of(int a,\n    void (*b)(void));"}
        definition = "const char *name_of(int a, void (*b)(void))\n{\n    return 0;\n}\n"
        self.check({
            **header, "src/base/a.c": definition,
            "src/base/b.c": "static " + definition
        }, 0)
        self.assertEqual(self.check({"src/base/b.c": "\n" + definition}),
                         "src/base/b.c:2: name_of() is declared in another module's src/base/a.h\n")

    def test_refuses_curses_printing_and_exits(self):
        for line in ("#include <curses.h>", 'printf("x");', 'fputs("x", stderr);', "exit(1);"):
            with self.subTest(line):
                self.assertIn("src/base/a.c:1:", self.check({"src/base/a.c": line}))
