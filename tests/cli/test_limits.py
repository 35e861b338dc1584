"""Input past a limit is refused with its cause, within 1 GB of memory and seconds of CPU time."""

import json
import resource

from support import FIXTURES
from support.sweep import F10, SweepCase

STAT = ("stat", "-n1", "-I10")
READERS = (("sets", "show"), (*STAT, "-s"), ("info", "--machine"), ("list", "--catalog"),
           ("catalog", "check"), ("catalog", "import"), ("replay", "--format", "csv"))


class Limits(SweepCase):
    def setUp(self):
        super().setUp()
        self.limits = {resource.RLIMIT_CPU: 30}
        if not self.is_built_with(b"__[at]san_init"):  # these reserve terabytes
            self.limits[resource.RLIMIT_AS] = 10**9

    def cap(self):
        for which, most in self.limits.items():
            resource.setrlimit(which, (most, most))

    def assert_refused(self, cause, *call, status=1, **options):
        with self.subTest([str(word)[:40] for word in call]):
            result = self.pmtop(*call, status=status, preexec_fn=self.cap, **options)
            self.assertRegex(result.stderr, cause)
            self.assertLess(len(result.stderr), 2000)

    def test_endless_and_huge_files(self):
        sparse = self.write("sparse.json", "")
        with sparse.open("r+b") as file:
            file.truncate(1 << 33)
        for path in ("/dev/zero", sparse):
            for reader in READERS:
                # To tar, zeros are an archive that has ended.
                is_empty_archive = "import" in reader and path == sparse
                cause = "no catalog in it" if is_empty_archive else "limit|neither a folder nor"
                self.assert_refused(cause, *reader, path)
        with open("/dev/zero") as zeros:
            self.assert_refused("limit", "replay", "-", "--format", "csv", stdin=zeros)

    def test_endless_files_in_the_users_folders(self):
        tree = self.data_dir / "catalogs/endless/x86"
        for path in (self.config_dir / "config.json", self.config_dir / "sets/endless.json",
                     tree / "mapfile.csv"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to("/dev/zero")
        self.assertIn("limit", self.pmtop("sets", "list", "--json", preexec_fn=self.cap).stdout)
        terminal = self.monitor("--machine", "skylake", size=(200, 30))
        terminal.wait_for("limit of 1 MiB")
        terminal.type(F10)
        self.assertEqual(terminal.wait_for_exit(), 0)

    def test_json(self):
        deep = self.write("deep.json", "[" * 900_000)
        self.assert_refused("depth", "sets", "show", deep)
        self.assert_refused("depth", "info", "--machine", deep)
        self.assert_refused("no event or metric", "list", "--catalog", deep)
        many = "[" + "{}," * 5_000_000 + "{}]"
        self.assert_refused("limit", "info", "--machine", self.write("many.json", many))
        recording = (FIXTURES / "version1/recording.jsonl").read_text()
        for name, text in (("header", recording.replace("{", '{"x":' + many + ",", 1)),
                           ("line", recording + '{"selection":' + many + "}\n")):
            self.assert_refused("limit|damaged", "replay", self.write(name, text),
                                "--format", "csv")

    def test_cpus_and_pmus(self):
        self.assert_refused("0 to 8191", *STAT, "-C", "0-4000000000", status=2)
        for scope in ("CPU4000000000", "CPU8192", "S4294967296,1", "sh-4294967297"):
            log = self.write("perf.csv", f"1.000000000,{scope},5,,cs,1,100.00,,\n")
            self.assert_refused("perf.csv:1: .*limit", "replay", log, "--format", "csv")
        files = {f"/sys/bus/event_source/devices/p{n}/type": str(n) for n in range(5000)}
        self.assert_refused("4096 PMUs", "list", *self.machine({"arch": "x86_64", "files": files}))

    def test_events(self):
        described = ("sets", "save", "big", "--machine", "skylake", "-e")
        self.assert_refused("4096", *described, ",".join(f"r{n:x}" for n in range(15000)), status=2)
        self.assert_refused("16384 bytes", *described, "x" * 100_000, status=2)
        self.assert_refused("another group", *described, "{" * 50_000, status=2)
        self.assert_refused("4096", "sets", "show",
                            self.write("set.json", json.dumps({"events": ["cs"] * 100_000})))
        log = "".join(f"1.0,5,,e{n},1,100.00,,\n" for n in range(100_000))
        self.assert_refused("4096 events", "replay", self.write("log", log), "--format", "csv")

    def test_formulas(self):
        for formula, cause in (("(" * 50_000, "64 levels"), ("-" * 50_000 + "1", "64 levels"),
                               ("cs+" * 40_000 + "1", "2048 operations"),
                               ("+".join(f"r{n:x}" for n in range(600)), "512 events")):
            self.assert_refused(cause, "sets", "save", "big", "--machine", "skylake",
                                "-M", "m=" + formula, status=2)
        long = {"events": [{"name": "m", "formula": "1+" * 400_000 + "1"}]}
        shown = self.pmtop("sets", "show", self.write("long.json", json.dumps(long)), "--json",
                           preexec_fn=self.cap)
        self.assertRegex(shown.stdout, '"reason": ".*131072')
