"""A profile's exports, read by the programs that they are for."""

import glob
import re
import shutil
import xml.etree.ElementTree

from support.profiles import ProfileCase


class Readers(ProfileCase):
    def export(self, form):
        self.pmtop("profile", "-e", "faults", "--format", form, "-o", "profile", "--",
                   *self.hot("faults", 30))

    def find(self, name, pattern):
        found = shutil.which(name) or next(iter(glob.glob(pattern)), None)
        return found or self.skipTest(f"{name} is not installed")

    def test_flamegraph_pl_draws_the_folded_stacks(self):
        reader = self.find("flamegraph.pl", "/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
        self.export("folded")
        result = self.command(["perl", reader, "profile"])
        self.assertEqual(result.stderr, "")
        titles = "\n".join(title.text for title in xml.etree.ElementTree.fromstring(
            result.stdout).findall(".//{*}title"))
        for name, share in (("many_faults", 80), ("few_faults", 20), ("main", 100)):
            found = re.search(rf"^{name} \(.*, ([\d.]+)%\)", titles, re.M)
            self.assertAlmostEqual(float(found[1]), share, delta=3)

    def test_pprof_reads_values_stacks_and_labels(self):
        reader = self.find("pprof", "/usr/lib/go*/pkg/tool/*/pprof")
        self.export("pprof")
        self.assertEqual((self.tmp / "profile").read_bytes()[:2], b"\x1f\x8b")
        result = self.command([reader, "-top", "profile"])
        self.assertIn("Type: faults", result.stdout)
        rows = {line.split()[-1]: line.split() for line in result.stdout.splitlines()}
        self.assertAlmostEqual(int(rows["many_faults"][0]), 24000, delta=900)
        self.assertAlmostEqual(int(rows["main"][3]), 30000, delta=300)
        self.assertRegex(self.command([reader, "-tags", "profile"]).stdout, r"(?s)process.*hot")
