"""Saving on a full disk, without a home to write to, from two pmtops at once, and under sudo."""

import json
import os
import shlex

from support import FIXTURES, host
from support.catalogs import linux_tree
from support.sweep import CLEAR, F10, SweepCase, files_under

SAVING_KEYS = f"W{CLEAR}fresh\rS{F10}"
BROWSING = ("--machine", "skylake", "-e", "cs")


class HomeCase(SweepCase):
    def setUp(self):
        super().setUp()
        self.tree = self.write_tree("tree", linux_tree())

    def saving_calls(self, folder):
        return [["sets", "save", "mine", "-e", "cs", "--force"],
                ["catalog", "import", self.tree],
                ["capture", "-o", folder / "machine.json"],
                ["replay", FIXTURES / "version1/recording.jsonl", "--format", "prometheus",
                 "-o", folder / "rows.prom"]]

    def save_earlier_files(self):
        self.write(self.config_dir / "config.json", '{"theme": "light"}')
        for call in self.saving_calls(self.home):
            self.pmtop(*call)
        return files_under(self.home)


class FullDisk(HomeCase):
    def on_full_disk(self, *arguments):
        """The home is a full tmpfs for this one command, and is then copied back."""
        home, copy = (shlex.quote(str(path)) for path in (self.home, self.scratch / "copy"))
        script = (f"rm -rf {copy} && cp -a {home} {copy} && mount -t tmpfs -o size=256k none {home}"
                  f" && cp -a {copy}/. {home} && ! cat /dev/zero 2>/dev/null >{home}/.ballast"
                  f' || exit 99; "$@"; status=$?; rm -r {home}/.ballast {copy};'
                  f" cp -a {home} {copy} && umount {home} && rm -r {home} && mv {copy} {home};"
                  " exit $status")
        return ["unshare", "--mount", "sh", "-c", script, "sh", self.program(), *arguments]

    def setUp(self):
        super().setUp()
        self.require_program("unshare")
        if self.command(self.on_full_disk("--version"), status=None).returncode:
            self.skipTest("this user cannot mount a tmpfs in a private namespace")
        self.earlier = self.save_earlier_files()
        self.paths = set(self.home.rglob("*"))

    def assert_unchanged(self):
        self.assertEqual(files_under(self.home), self.earlier)
        self.assertEqual(set(self.home.rglob("*")), self.paths)

    def test_commands(self):
        for call in self.saving_calls(self.home):
            with self.subTest(call):
                result = self.command(self.on_full_disk(*call), status=1)
                self.assertIn("No space left on device", result.stderr)
                self.assert_unchanged()

    def test_the_monitor(self):
        terminal = self.terminal(self.on_full_disk(*BROWSING), size=(200, 30))
        terminal.wait_for("Machine")
        terminal.keys("S")
        terminal.wait_for("No space left on device")
        terminal.keys("q")
        self.assertEqual(terminal.wait_for_exit(), 0)
        self.assert_unchanged()


class NoHome(HomeCase):
    def test_read_only(self):
        earlier = self.save_earlier_files()
        folders = [self.home, *(path for path in self.home.rglob("*") if path.is_dir())]
        for folder in folders:
            folder.chmod(0o555)
            self.addCleanup(folder.chmod, 0o755)
        for call in self.saving_calls(self.home)[:3]:
            with self.subTest(call):
                result = self.pmtop(*call, status=1, unprivileged=True)
                self.assertIn("Permission denied", result.stderr)
        self.assertEqual(self.typed(SAVING_KEYS, *BROWSING, unprivileged=True).status, 0)
        self.assertEqual(files_under(self.home), earlier)
        self.assertIn("cs", self.pmtop("sets", "show", "mine", unprivileged=True).stdout)

    def test_missing(self):
        for home in (None, "", os.devnull, "/proc/nobody"):
            env = {"HOME": home, "XDG_CONFIG_HOME": None, "XDG_DATA_HOME": None}
            with self.subTest(home):
                for call in self.saving_calls(self.home)[:2]:
                    self.assertIn(home or "HOME", self.pmtop(*call, status=1, env=env).stderr)
                self.assertEqual(self.pmtop("describe", "cs", env=env).stderr, "")
                self.assertEqual(self.typed(SAVING_KEYS, *BROWSING, env=env).status, 0)


class AtOnce(HomeCase):
    def test_a_reader_sees_one_whole_set_or_the_other(self):
        sets = [["cs"], ["faults", "cpu-clock", "migrations"]]
        path = self.write(self.config_dir / "sets/mine.json", '{"events": ["cs"], "note": 1}')
        savers = [self.start_pmtop("sets", "save", "mine", "--force", "-e", ",".join(events))
                  for events in sets * 4]
        running = True
        while running:
            running = any(saver.poll() is None for saver in savers)
            saved = json.loads(path.read_text())
            self.assertIn((saved["events"], saved["note"]), [(events, 1) for events in sets])
        self.assertEqual({saver.wait() for saver in savers}, {0})
        self.assertEqual(list(path.parent.iterdir()), [path])

    def test_settings_mended_meanwhile_are_not_replaced_by_defaults(self):
        self.write(self.config_dir / "config.json", '{"start_set": "cache"')
        terminal = self.monitor(*BROWSING, size=(200, 30))
        terminal.wait_for("default settings")
        path = self.write(self.config_dir / "config.json", '{"start_set": "cache"}')
        terminal.keys("S")
        terminal.wait_for("not saved")
        self.assertEqual(json.loads(path.read_text()), {"start_set": "cache"})


class Sudo(HomeCase):
    def setUp(self):
        super().setUp()
        if os.geteuid():
            self.skipTest("needs root")
        self.env.update(SUDO_UID=host.NOBODY, SUDO_GID=host.NOBODY,
                        XDG_CONFIG_HOME=None, XDG_DATA_HOME=None)
        os.chown(self.home, host.NOBODY, host.NOBODY)

    def assert_the_users(self, folder, fewest):
        owners = {path: path.lstat().st_uid for path in folder.rglob("*")}
        self.assertGreaterEqual(len(owners), fewest)
        self.assertEqual([path for path, uid in owners.items() if uid != host.NOBODY], [])

    def write_outputs(self, folder):
        self.require_counting("cpus")
        for call in self.saving_calls(folder)[2:]:
            self.pmtop(*call)
        self.pmtop("stat", "-a", "-e", "cs", "-I10", "-n1", "-o", folder / "rows.txt",
                   "--record", folder / "run.jsonl")

    def test_all_in_an_empty_home_is_the_users(self):
        self.typed(SAVING_KEYS, *BROWSING)
        self.assertEqual(sorted(files_under(self.config_dir)), ["config.json", "sets/fresh.json"])
        for _ in ("new", "replaced"):
            for call in self.saving_calls(self.home)[:2]:
                self.pmtop(*call)
        self.write_outputs(self.home)
        self.assert_the_users(self.home, 20)

    def test_so_is_output_in_a_folder_like_tmp(self):
        folder = self.tmp / "everybodys"
        folder.mkdir()
        folder.chmod(0o1777)
        self.write_outputs(folder)
        self.assert_the_users(folder, 4)

    def test_output_in_roots_own_folder_stays_roots(self):
        self.write_outputs(self.tmp)
        self.assertEqual((self.tmp / "rows.txt").stat().st_uid, 0)


class Names(HomeCase):
    def test_a_name_typed_in_the_monitor_cannot_leave_the_folder(self):
        for name in ("../escaped", str(self.home / "escaped"), "..", "a/../../escaped"):
            with self.subTest(name):
                self.assertEqual(self.typed(f"W{CLEAR}{name}\r{F10}", *BROWSING).status, 0)
                self.assertEqual([path for path in self.home.rglob("*") if path.is_file()], [])
