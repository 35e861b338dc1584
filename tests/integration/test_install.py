"""pmtop as users get it: from a clone, and from the Debian package."""

import os
import shutil

from support import ROOT, TestCase, jsonl_rows

BUILD_SECONDS = 900
INSTALLED = ["bin/pmtop", "lib/systemd/system/pmtop-exporter.service",
             "share/bash-completion/completions/pmtop", "share/man/man1/pmtop.1",
             "share/zsh/site-functions/_pmtop"]


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class Installing(TestCase):
    def clone(self):
        """Of the last commit, so a file that was never added is missed here too."""
        if not (ROOT / ".git").exists():
            self.skipTest("this is not a git checkout")
        self.write(self.home / ".gitconfig", "[safe]\ndirectory = *\n")
        self.command(["git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), "clone"])
        return self.tmp / "clone"

    def make(self, source, *arguments):
        result = self.command(["make", "-C", source, f"-j{os.cpu_count()}", *arguments],
                              timeout=BUILD_SECONDS)
        self.assertNotRegex(result.stderr, r"(?m)^(?!make|dpkg).*warning:")

    def assert_works(self, program):
        def run(*arguments):
            return self.command([program, *arguments], cwd="/").stdout

        self.assertIn("overview", run("sets", "list"))
        self.assertIn("PROBLEM_STATE_CPU_CYCLES", run("list", "--machine", "z16", "problem"))
        screen = self.terminal([program, "--machine", "skylake"])
        screen.wait_for("Catalog")
        screen.keys("q")
        self.assertEqual(screen.wait_for_exit(), 0)
        self.require_counting("user")
        [row] = jsonl_rows(run("stat", "--format", "jsonl", "-e", "faults", "true"))
        self.assertGreater(row["value"], 0)

    def test_from_a_clone_with_clang(self):
        self.require_program("clang")
        source, stage = self.clone(), self.tmp / "a stage"
        places = ["CC=clang", f"DESTDIR={stage}", "PREFIX=/opt/pmtop"]
        self.make(source, "install", *places)
        self.assertEqual(files_under(stage), [f"opt/pmtop/{name}" for name in INSTALLED])
        self.assertEqual(self.command(["git", "-C", source, "status", "--porcelain"]).stdout, "")

        kept = shutil.copytree(stage, self.tmp / "kept")
        self.make(source, "uninstall", *places)
        self.assertEqual(files_under(stage), [])
        shutil.rmtree(source)
        self.assert_works(kept / "opt/pmtop/bin/pmtop")

    def test_from_the_package_with_gcc(self):
        for name in ("dh", "lintian"):
            self.require_program(name)
        source, root = self.clone(), self.tmp / "root"
        self.make(source, "deb")
        [package] = (source / "build").glob("pmtop_*.deb")
        report = self.command(["lintian", "--fail-on", "error", "--display-info", package],
                              timeout=BUILD_SECONDS).stdout
        self.assertNotIn("hardening-", report)
        self.command(["dpkg-deb", "--raw-extract", package, root])
        version = self.command(["dpkg-deb", "--field", package, "Version"]).stdout
        shutil.rmtree(source)

        self.assertLessEqual({"usr/share/man/man1/pmtop.1.gz", "usr/share/doc/pmtop/docs/keys.md",
                              "usr/share/bash-completion/completions/pmtop",
                              "usr/share/zsh/vendor-completions/_pmtop",
                              "lib/systemd/system/pmtop-exporter.service"}, set(files_under(root)))
        script = (root / "DEBIAN/postinst").read_text()
        self.assertNotIn("deb-systemd-invoke", script)
        self.assertNotIn("was-enabled defaults to true", script)
        program = root / "usr/bin/pmtop"
        self.assertEqual(self.command([program, "--version"]).stdout, f"pmtop {version}")
        self.assertIn("__stack_chk_fail", self.command(["nm", "-D", program]).stdout)
        self.assert_works(program)


class Manual(TestCase):
    def render(self):
        self.require_program("man")
        return self.command(["man", "--warnings=w", "-l", ROOT / "packaging/manual/pmtop.1"],
                            env={"MANWIDTH": 80})

    def test_renders_without_warnings(self):
        page = self.render()
        self.assertEqual(page.stderr, "")
        self.assertIn("--per-socket", page.stdout)

    def test_its_examples_run(self):
        self.require_counting("user")
        text = self.render().stdout
        examples = text[text.index("\nEXAMPLES"):text.index("\nSEE ALSO")].splitlines()
        commands = [line.strip() for line in examples if line.strip().startswith("pmtop ")]
        self.assertGreater(len(commands), 5)
        path = f"{os.path.dirname(self.program())}:{os.environ['PATH']}"
        for build in ("old", "new"):
            (self.tmp / build).symlink_to("/bin/true")
        for command in commands:
            self.command(["sh", "-c", command], env={"PATH": path})
