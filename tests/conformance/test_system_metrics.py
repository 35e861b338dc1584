"""The metrics of the whole machine against the vendors' own, counted side by side."""

from support import TestCase, one_row, tables
from support.fake import on_fake
from support.system import FAMILIES


class Vendors(TestCase):
    def count(self, family, formulas, *options):
        catalog = tables.corpus() / tables.NEWER_LINUX
        metrics = [word for formula in formulas for word in ("-M", formula)]
        return self.stat("-n1", "-I100", "--catalog", str(catalog), *metrics, *options,
                         **on_fake(self, machine=family.description, events=family.events))

    def test_bandwidths_and_shares_agree(self):
        compared = 0
        for model, family in FAMILIES.items():
            if not family.vendor:
                continue
            theirs = [f"their_{name}={formula}" for name, formula in family.vendor.items()]
            rows = self.count(family, [*family.vendor, *theirs])
            for name in family.vendor:
                with self.subTest(model=model, metric=name):
                    ours, vendors = (one_row(rows, name=n)["value"]
                                     for n in (name, f"their_{name}"))
                    self.assertAlmostEqual(ours / vendors, 1, delta=0.02)
                    compared += 1
        self.assertGreaterEqual(compared, 45)

    def test_sleep_is_the_sum_of_the_vendors_residencies(self):
        """The vendor divides by the TSC of every CPU, so its formula suits one CPU at a time."""
        states = {"core_sleep_share": "C1_Core_Residency + C6_Core_Residency",
                  "package_sleep_share": "C2_Pkg_Residency + C6_Pkg_Residency"}
        theirs = [f"their_{name}=100 * ({formula})" for name, formula in states.items()]
        rows = self.count(FAMILIES["sleep"], [*states, *theirs], "-C", "0")
        for name in states:
            self.assertAlmostEqual(one_row(rows, name=name)["value"],
                                   one_row(rows, name=f"their_{name}")["value"], delta=1)
