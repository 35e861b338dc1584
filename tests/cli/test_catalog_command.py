"""pmtop catalog: import, update, list, remove and check."""

import fcntl
import io
import json
import os
import pathlib
import signal
import tarfile

from support import FIXTURES, host, wait_until
from support.catalogs import SKYLAKE, CatalogCase, event, linux_tree, oprofile_tree, perfmon_tree

TABLES = "tools/perf/pmu-events"


class StoreCase(CatalogCase):
    def setUp(self):
        super().setUp()
        self.store = self.data_dir / "catalogs"

    def kernel(self, marker="0x11", folder="linux"):
        files = {f"{TABLES}/{path}": content for path, content in linux_tree(marker).items()}
        return self.write_tree(folder, {**files, "Makefile": "all:\n", "tools/other.json": "{}",
                                        f"{TABLES}/arch/x86/toylake/build.sh": "#!/bin/sh\n"})

    def archive(self, folder, compression="gz", members=()):
        path = self.tmp / f"{folder.name}.tar.{compression}"
        with tarfile.open(path, f"w:{compression}") as archive:
            archive.add(folder, folder.name)
            for member, content in members:
                archive.addfile(member, io.BytesIO(content))
        return path

    def config(self):
        return self.describe("TOY.PLAIN", "--model", SKYLAKE)["config"]

    def stored(self):
        return sorted(
            str(path.relative_to(self.store)) for path in self.store.rglob("*")
            if not path.is_dir())

    def assert_only_the_tables_are_stored(self):
        self.assertEqual(self.stored(), [
            f"pmu-events/{path}"
            for path in ("catalog.json", "x86/mapfile.csv", "x86/toylake/floating-point.json",
                         "x86/toylake/toy-metrics.json", "x86/toywell/cache.json")
        ])
        self.assertEqual(os.listdir(self.store), ["pmu-events"])


class Import(StoreCase):
    def test_a_folder(self):
        result = self.pmtop("catalog", "import", self.kernel())
        self.assertIn("Imported pmu-events: 3 events and 1 metric for 2 models", result.stdout)
        self.assertIn("Copying", result.stderr)
        self.assertEqual(self.config(), "0x211")
        self.assert_only_the_tables_are_stored()
        self.assertIn("toywell", self.pmtop("catalog", "models").stdout)

    def test_archives_replace_the_old_catalog(self):
        for number, compression in enumerate(("", "gz", "xz")):
            with self.subTest(compression=compression):
                self.require_program({"": "tar", "gz": "gzip", "xz": "xz"}[compression])
                result = self.pmtop_json("catalog", "import",
                                         self.archive(self.kernel(str(number)), compression))
                self.assertEqual((result["replaced"], self.config()), (number > 0, f"0x20{number}"))
                self.assert_only_the_tables_are_stored()

    def test_each_format_has_its_name_and_rank(self):
        self.pmtop("catalog", "import", self.archive(self.write_tree("old", oprofile_tree())))
        self.pmtop("catalog", "import", self.write_tree("intel", perfmon_tree()))
        self.assertEqual(self.config(), "0x31")
        self.pmtop("catalog", "import", self.kernel(), "--name", "upstream")
        self.assertEqual(self.config(), "0x211")
        self.assertEqual([(row["name"], row["format"])
                          for row in self.pmtop_json("catalog", "list")],
                         [("oprofile", "oprofile"), ("perfmon", "perfmon"),
                          ("upstream", "pmu-events")])

    def test_one_models_folder_is_silent_on_other_cpus(self):
        result = self.pmtop_json("catalog", "import", self.kernel() / TABLES / "arch/x86/toylake")
        self.assertEqual((result["models"], result["faults"], self.config()), (1, [], "0x211"))
        self.assertEqual(self.listed("pmu-events", "--model", "GenuineIntel-6-3C-3"), ({}, ""))

    def test_without_a_path_it_finds_kernel_sources(self):
        if any(
                next(pathlib.Path(folder).glob(pattern), None)
                for folder, pattern in (("/usr/src", "linux*.tar*"), ("/usr/src", f"*/{TABLES}"),
                                        ("/usr/src", f"*/*/{TABLES}"),
                                        ("/usr/src", "linux-source-*"), ("/lib/modules",
                                                                         f"*/source/{TABLES}"))):
            self.skipTest("this machine has kernel sources of its own")
        self.assertIn("pmtop catalog update", self.pmtop("catalog", "import", status=1).stderr)
        self.kernel("0x1", "home/linux-6.9")
        self.kernel("0x2", "home/linux-6.12")
        self.pmtop("catalog", "import")
        self.assertEqual(self.config(), "0x202")

    def test_only_links_inside_the_tree_are_followed(self):
        source = self.kernel()
        model = source / TABLES / "arch/x86/toylake"
        outside = self.write("outside/private.json", json.dumps([event("PRIVATE", "1")]))
        self.write(model / "../shared/a.json", json.dumps([event("SHARED", "1")]))
        (model / "inside.json").symlink_to("../shared/a.json")
        (model / "outside.json").symlink_to(outside)
        (model / "away").symlink_to(outside.parent)
        (model / "loop").symlink_to("..")
        os.mkfifo(model / "pipe.json")
        for path in (source, self.archive(source)):
            result = self.pmtop_json("catalog", "import", path)
            self.assertRegex(" ".join(result["left_out"]),
                             "outside.json is left out.*pipe.json is left out")
            entries, warnings = self.listed("pmu-events", "--model", SKYLAKE)
            self.assertEqual((set(entries), warnings), ({"TOY.PLAIN", "toy_share", "SHARED"}, ""))
            self.assertFalse(any(path.is_symlink() for path in self.store.rglob("*")))

    def test_a_failure_keeps_the_old_catalog(self):
        self.pmtop("catalog", "import", self.kernel())
        escaping = tarfile.TarInfo("../../../escaped.json")
        whole = self.archive(self.kernel("0x22", "new")).read_bytes()
        damaged = self.kernel("0x22", "damaged")
        self.write(damaged / TABLES / "arch/x86/toywell/cache.json", "[")
        cases = {
            self.write("cut.tar.gz", whole[:len(whole) // 2]): "tar failed",
            self.archive(self.kernel("0x22", "sly"), members=[(escaping, b"")]): "..",
            self.archive(self.write("notes/a.txt", "a").parent): "no catalog in it",
            self.write_tree("hollow", {"mapfile.csv": "a,b,c,core\n"}): "no event or metric",
            self.write("one.json", "[]"): "--catalog", self.write("a.zip", b"PK\3\4"): "unzip",
            "missing": "No such file", damaged: "not whole",
        }
        for path, cause in cases.items():
            with self.subTest(path=path):
                self.assertIn(cause, self.pmtop("catalog", "import", path, status=1).stderr)
                self.assertEqual(self.config(), "0x211")
                self.assert_only_the_tables_are_stored()
        self.assertEqual(list(self.scratch.rglob("escaped.json")), [])

    def test_a_failure_of_tar_is_seen_when_the_parent_ignores_children(self):
        cut = self.write("cut.tar.gz", self.archive(self.kernel()).read_bytes()[:-8])
        self.pmtop("catalog", "import", cut, status=1,
                   preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))

    def test_a_broken_entry_is_a_warning(self):
        source = self.kernel()
        self.write(source / TABLES / "arch/x86/toylake/odd.json", json.dumps([event("ODD", "x")]))
        self.assertIn("pmtop: x86/toylake/odd.json:1: ODD",
                      self.pmtop("catalog", "import", source).stderr)
        self.assertEqual(self.config(), "0x211")

    def start_stuck_import(self):
        """An import whose tar waits until it is ended, or until the returned pipe is closed."""
        self.pmtop("catalog", "import", self.kernel())
        os.mkfifo(self.tmp / "gate")
        self.write("bin/tar", "#!/bin/sh\nread line < gate\n").chmod(0o755)
        process = self.start_pmtop("catalog", "import", self.archive(self.kernel("0x22")),
                                   env={"PATH": f"{self.tmp}/bin:{self.env['PATH']}"})
        self.addCleanup(open(self.tmp / "gate", "wb").close)
        return process

    def test_an_interrupt_cleans_up(self):
        process = self.start_stuck_import()
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(60), 128 + signal.SIGTERM)
        self.assertEqual(self.config(), "0x211")
        self.assert_only_the_tables_are_stored()

    def test_the_next_import_clears_what_a_kill_left(self):
        process = self.start_stuck_import()
        process.kill()
        process.wait()
        self.assertEqual((self.config(), len(os.listdir(self.store))), ("0x211", 2))
        self.assertEqual(len(self.pmtop_json("catalog", "list")), 1)
        self.pmtop("catalog", "import", self.kernel("0x33"))
        self.assert_only_the_tables_are_stored()

    def test_a_catalog_left_half_way_through_an_exchange_returns(self):
        self.pmtop("catalog", "import", self.kernel())
        (self.store / "pmu-events").rename(self.store / ".old-pmu-events")
        self.pmtop("catalog", "import", self.write_tree("old", oprofile_tree()))
        self.assertEqual(self.config(), "0x211")

    def test_imports_take_turns(self):
        self.store.mkdir(parents=True)
        lock = os.open(self.store, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        processes = [
            self.start_pmtop("catalog", "import", self.kernel(str(n), f"linux{n}")) for n in (1, 2)
        ]
        for process in processes:
            self.assertIn("Waiting", process.stderr.readline())
        os.close(lock)
        self.assertEqual([process.wait(60) for process in processes], [0, 0])
        self.assertIn(self.config(), ("0x201", "0x202"))
        self.assert_only_the_tables_are_stored()

    def test_under_sudo_the_files_are_the_users(self):
        if os.geteuid() != 0:
            self.skipTest("needs root")
        os.chown(self.home, host.NOBODY, host.NOBODY)
        self.pmtop("catalog", "import", self.archive(self.kernel()),
                   env={"SUDO_UID": host.NOBODY, "SUDO_GID": host.NOBODY, "SUDO_USER": "nobody"})
        self.assertEqual({path.stat().st_uid for path in self.home.rglob("*")}, {host.NOBODY})

    def test_read_only_folders_in_an_archive_leave_nothing_behind(self):
        locked = tarfile.TarInfo("linux/events")
        locked.type, locked.mode = tarfile.DIRTYPE, 0
        members = [(locked, b""), (tarfile.TarInfo("linux/events/a.json"), b"")]
        self.pmtop("catalog", "import", self.archive(self.kernel(), members=members),
                   unprivileged=True)
        self.assert_only_the_tables_are_stored()

    def test_progress_on_a_terminal_is_wiped(self):
        terminal = self.terminal([self.program(), "catalog", "import", self.archive(self.kernel())])
        wait_until(lambda: (self.store / "pmu-events").exists())
        self.assertNotIn("Checking", terminal.wait_for("Imported pmu-events"))


class Losses(StoreCase):
    """Nothing that was imported is lost unasked."""

    def tree(self, folder, changes):
        """The usual tree; None removes a file."""
        files = {**linux_tree(), **changes}
        return self.write_tree(folder, {path: text for path, text in files.items() if text})

    def assert_refused(self, source, lost):
        before = self.stored()
        result = self.pmtop("catalog", "import", source, status=1)
        self.assertIn(f"would lose its tables for {lost}, so it is kept", result.stderr)
        self.assertEqual(self.stored(), before)

    def test_one_model_does_not_replace_all(self):
        tree = self.tree("all", {})
        self.pmtop("catalog", "import", tree)
        self.assert_refused(tree / "arch/x86/toylake", "toywell")
        self.pmtop("catalog", "import", tree / "arch/x86/toylake", "--name", "lake")
        self.assertIn("toywell", self.pmtop("catalog", "models").stdout)
        self.pmtop("catalog", "import", tree / "arch/x86/toylake", "--force")
        self.assertNotIn("toywell", self.pmtop("catalog", "models").stdout)

    def test_one_model_does_not_replace_another_but_all_replace_one(self):
        tree = self.tree("all", {})
        self.pmtop("catalog", "import", tree / "arch/x86/toylake")
        self.assert_refused(tree / "arch/x86/toywell", "toylake")
        self.pmtop("catalog", "import", tree)
        self.assert_only_the_tables_are_stored()

    def test_other_tables_for_the_same_cpu_are_a_loss(self):
        own = {"arch/x86/toywell/cache.json": [event("MY.OWN", "0x5")]}
        self.pmtop("catalog", "import", self.tree("own", own))
        self.assert_refused(self.tree("vendor", {}), "toywell")

    def test_tables_that_were_edited_in_place_are_not(self):
        self.pmtop("catalog", "import", self.tree("own", {}))
        own = {"arch/x86/toywell/cache.json": [event("MY.OWN", "0x5")]}
        self.pmtop("catalog", "import", self.tree("own", own))

    def test_a_model_that_the_vendor_renamed_is_not(self):
        usual = linux_tree()
        self.pmtop("catalog", "import", self.tree("old", {}))
        self.pmtop("catalog", "import", self.tree("new", {
            "arch/x86/mapfile.csv": usual["arch/x86/mapfile.csv"].replace("toywell", "toyspring"),
            "arch/x86/toyspring/cache.json": usual["arch/x86/toywell/cache.json"],
            "arch/x86/toywell/cache.json": None}))
        self.assertIn("toyspring", self.pmtop("catalog", "models").stdout)

    def test_metrics_and_tables_outside_the_mapfile_count(self):
        common = {"arch/common/common/metrics.json": [{"MetricName": "a", "MetricExpr": "cycles"}]}
        self.pmtop("catalog", "import", self.tree("all", common))
        self.assert_refused(self.tree("plain", {}), "common/common")
        self.assert_refused(
            self.tree("events", {**common, "arch/x86/toylake/toy-metrics.json": None}), "toylake")

    def test_another_format_under_the_same_name(self):
        self.pmtop("catalog", "import", self.write_tree("intel", perfmon_tree()), "--name",
                   "pmu-events")
        self.assert_refused(self.tree("all", {}), "toylake")

    def test_files_that_were_put_there_by_hand(self):
        (self.store / "pmu-events").mkdir(parents=True)
        (self.store / "pmu-events/own.json").write_text(json.dumps([event("MY.OWN", "0x5")]))
        self.assert_refused(self.tree("all", {}), "own.json")

    def test_the_systems_catalog_is_not_hidden(self):
        tree = self.tree("all", {})
        self.env["XDG_DATA_DIRS"] = str(self.tmp / "system")
        self.pmtop("catalog", "import", tree, env={"XDG_DATA_HOME": self.env["XDG_DATA_DIRS"]})
        self.assert_refused(tree / "arch/x86/toylake", "toywell")


class Update(StoreCase):
    def repository(self, folder):
        self.require_program("git")
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        for words in (["init", "-q"], ["config", "uploadpack.allowFilter", "true"], ["add", "."],
                      [*identity, "commit", "-qm", "Tables"]):
            self.command(["git", "-C", folder, *words])
        return folder.as_uri()

    def test_it_fetches_only_the_tables(self):
        source = self.kernel()
        url = self.repository(source)
        # Without this blob, any attempt to fetch the rest of the sources fails.
        blob = self.command(["git", "-C", source, "rev-parse",
                             "HEAD:tools/other.json"]).stdout.strip()
        (source / ".git/objects" / blob[:2] / blob[2:]).unlink()
        self.assertIn("Fetching",
                      self.pmtop("catalog", "update", url, env={
                          "GIT_DIR": "elsewhere"
                      }).stderr)
        self.assert_only_the_tables_are_stored()
        self.assertEqual((self.config(), self.pmtop_json("catalog", "list")[0]["origin"]),
                         ("0x211", url))

    def test_links_arrive_as_their_targets(self):
        source = self.kernel()
        (source / TABLES / "arch/x86/toywell/shared.json").symlink_to("../toylake/toy-metrics.json")
        self.repository(source)
        self.pmtop("catalog", "update", source)
        self.assertEqual(self.describe("toy_share", "--model", "toywell")["source"], "pmu-events")

    def test_intels_and_oprofiles_repositories(self):
        oprofile = {f"events/{path}": text for path, text in oprofile_tree().items()}
        for name, files in (("perfmon", perfmon_tree()), ("oprofile", oprofile)):
            result = self.pmtop_json("catalog", "update",
                                     self.repository(self.write_tree(name, files)))
            self.assertEqual((result["name"], result["faults"]), (name, []))

    def test_a_failure_keeps_the_old_catalog(self):
        self.pmtop("catalog", "import", self.kernel())
        empty = self.repository(self.write("other/README", "Nothing here").parent)
        for url, cause in (((self.tmp / "lost").as_uri(), "git failed"), (empty,
                                                                          "no catalog in it")):
            self.assertIn(cause, self.pmtop("catalog", "update", url, status=1).stderr)
        self.assertIn(
            "cannot run git",
            self.pmtop("catalog", "update", empty, status=1, env={
                "PATH": "/none"
            }).stderr)
        self.assert_only_the_tables_are_stored()


class Store(StoreCase):
    def install(self, folder, **changes):
        record = json.loads((FIXTURES / "version1/catalog.json").read_text())
        files = {path.partition("/")[2]: content for path, content in linux_tree().items()}
        return self.write_tree(folder, {**files, "catalog.json": {**record, **changes}})

    def test_a_version_1_catalog_is_read(self):
        path = self.install(self.store / "linux")
        self.assertEqual(self.pmtop_json("catalog", "list"), [{
            "name": "linux", "path": str(path), "format": "pmu-events", "origin": "/usr/src/linux",
            "imported": "2026-01-02T03:04:05Z", "models": 2, "events": 3, "metrics": 1}])
        self.assertRegex(
            self.pmtop("catalog", "list").stdout, r"linux +pmu-events +2 +3 +/usr/src/linux")
        self.assertEqual(self.config(), "0x211")

    def test_a_newer_version_is_refused_and_kept(self):
        path = self.install(self.store / "pmu-events", version=2)
        entries, warnings = self.listed("pmu-events", "--model", SKYLAKE)
        self.assertEqual(entries, {})
        self.assertIn(f"{path}/catalog.json", warnings)
        self.pmtop("catalog", "import", self.kernel(), status=1)
        self.assertEqual(json.loads((path / "catalog.json").read_text())["version"], 2)

    def test_the_systems_catalogs_are_read_but_not_removed(self):
        self.install("share/pmtop/catalogs/packaged")
        self.assertEqual(self.config(), "0x211")
        self.assertIn("belongs to the system",
                      self.pmtop("catalog", "remove", "packaged", status=1).stderr)

    def test_remove(self):
        self.install(self.store / "linux")
        self.assertIn("imported: linux", self.pmtop("catalog", "remove", "linx", status=2).stderr)
        self.assertEqual(self.pmtop_json("catalog", "remove", "linux"), {"removed": "linux"})
        self.assertEqual((os.listdir(self.store), self.pmtop_json("catalog", "list")), ([], []))
        self.assertIn("pmtop catalog update", self.pmtop("catalog", "list").stderr)

    def test_removing_a_link_leaves_its_target(self):
        target = self.install("mine")
        self.store.mkdir(parents=True)
        (self.store / "mine").symlink_to(target)
        self.pmtop("catalog", "remove", "mine")
        self.assertTrue((target / "x86/mapfile.csv").exists())

    def test_wrong_calls(self):
        for words in (["fetch"], ["remove"], ["remove", ".."], ["remove", "a/b"], ["check"],
                      ["list", "x"], ["import", ".", "--name", "../x"], ["list", "--name", "x"]):
            self.pmtop("catalog", *words, status=2)
        self.assertFalse(self.data_dir.exists())


class Check(StoreCase):
    def test_a_sound_tree(self):
        self.assertEqual(self.pmtop("catalog", "check", self.kernel()).stdout,
                         "3 events and 1 metric for 2 models; no faults.\n")

    def test_a_files_faults_have_their_lines(self):
        entries = [event("A", "1"), event("a", "2"), event("B", "z"), event("C", "1", UMaks="1"),
                   {"MetricName": "m", "MetricExpr": "A + * 2"}, event("D", "1", Compat="(")]
        self.write("mine.json", "[" + ",\n".join(map(json.dumps, entries)) + "]")
        faults = self.pmtop_json("catalog", "check", "mine.json", status=1)["faults"]
        causes = ["defined again", "not a number", 'did you mean "UMask"', "column 5", "Compat"]
        self.assertEqual(len(faults), len(causes), faults)
        for line, (fault, cause) in enumerate(zip(faults, causes), 2):
            self.assertRegex(fault, f"^mine.json:{line}: .*{cause}")

    def test_a_mapfiles_faults(self):
        files = {**linux_tree(), "arch/x86/spare/a.json": [event("SPARE", "1")]}
        files["arch/x86/mapfile.csv"] += ("Genuine(,v1,toylake,core\nstray\n"
                                          "A-1-1,v1,lost,core\nB,v1,../up,core\n")
        text = self.pmtop("catalog", "check", self.write_tree("tree", files), status=1).stdout
        for part in ("mapfile.csv:4: ", "mapfile.csv:5: ", "x86/lost: ", "mapfile.csv:7: ",
                     "names spare", "4 faults"):
            self.assertIn(part, text)

    def test_nothing_to_check(self):
        self.pmtop("catalog", "check", "missing", status=1)
        self.assertIn("no event",
                      self.pmtop("catalog", "check", self.write("a.json", "[]"), status=1).stdout)
