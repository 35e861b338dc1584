"""The check of the manual's links, which `make lint` runs, finds what it is meant to."""

import sys

from support import ROOT, TestCase

# In two parts, so that the check does not take these tests' pages for the manual's.
PAGE = "docs/" + "a.md"
HEADINGS = "# Top\n## perf's `-x`: rows\n## Top\n```sh\n# comment\n```\n"


class Links(TestCase):
    def check(self, name, text, status=1):
        self.write(PAGE, HEADINGS)
        self.write(name, text)
        return self.command([sys.executable, ROOT / "scripts/check_links.py", name], status).stderr

    def test_accepts_good_links_and_text_that_only_looks_like_one(self):
        self.check("docs/more/" + "b.md", "# Here\n[a](../a.md#perfs--x-rows) [b](../a.md#top-1)\n"
                   "[c](#here) [d](https://x.example/y) `f[0](x)`\n```\ng[0](y)\n```\n", 0)

    def test_names_the_line_of_a_missing_file(self):
        self.assertEqual(self.check("README.md", "```\n```\n![a picture](gone.png)"),
                         "README.md:3: there is no gone.png\n")

    def test_a_comment_in_code_is_no_heading(self):
        self.assertEqual(self.check("README.md", f"[two\nlines]({PAGE}#comment)"),
                         "README.md:2: a.md has no heading for #comment\n")

    def test_finds_a_page_that_a_source_file_names(self):
        self.check("src/a.h", f"/* See {PAGE}#top. */", 0)
        gone = PAGE.replace("a.md", "gone.md")
        self.assertEqual(self.check("src/a.h", f"/* See {gone}. */"),
                         f"src/a.h:1: there is no {gone}\n")
