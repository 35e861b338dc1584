"""What the tests of profiles share."""

from .case import TestCase
from .rows import jsonl_rows

MAIN_THROUGH_QSORT = r"(^|;)main;(.*;)?qsort(_r)?;(.*;)?compare_and_work;"


def folded(text):
    """{stack: weight}"""
    return {stack: int(weight) for stack, _, weight in
            (line.rpartition(" ") for line in text.splitlines())}


def by_function(text):
    """Largest first. Of several with one name, the largest."""
    rows = {}
    for row in jsonl_rows(text):
        rows.setdefault(row["function"], row)
    return rows


def share_of_samples(rows, name):
    """On a busy machine much of a short run goes to switches and to no sample at all."""
    return rows[name]["samples"] / sum(row["samples"] for row in rows.values())


class ProfileCase(TestCase):
    def setUp(self):
        super().setUp()
        self.require_counting("user")

    def hot(self, *arguments):
        return self.workload("hot", *arguments)

    def profile(self, *arguments, **options):
        """The rows by function, and the messages."""
        result = self.pmtop("profile", "--format", "jsonl", *arguments, **options)
        rows = jsonl_rows(result.stdout)
        self.assertAlmostEqual(sum(row["self"] for row in rows), 1, places=6, msg=result.stderr)
        self.assertEqual([row["self"] for row in rows],
                         sorted((row["self"] for row in rows), reverse=True))
        return by_function(result.stdout), result.stderr

    def stacks(self, *arguments, **options):
        return folded(self.pmtop("profile", "--format", "folded", *arguments, **options).stdout)

    def heaviest(self, *arguments, **options):
        stacks = self.stacks(*arguments, **options)
        return max(stacks, key=stacks.get)
