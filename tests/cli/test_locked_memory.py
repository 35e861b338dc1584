"""Attribution with CAP_PERFMON alone, whose buffers come out of the budget of locked memory."""

import os
import resource

from support import TestCase, jsonl_rows, total

FAULTS = 3000


class Budget(TestCase):
    def test_processes_get_their_counts_under_any_limit(self):
        if os.geteuid() != 0:
            self.skipTest("only root can hand out CAP_PERFMON")
        as_user = self.workload("as_user", "+perfmon")
        if self.command([*as_user, *self.workload("can_count", "cpus")], status=None).returncode:
            self.skipTest("CAP_PERFMON does not let a user count CPUs here")

        def count(limit):
            result = self.command(
                [*as_user, self.program(), "stat", "--format", "jsonl", "-a", "--per-process",
                 "-e", "faults", "--", *self.workload("faults", FAULTS)],
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (limit, limit)))
            self.assertNotIn("no buffer", result.stderr)
            return [row for row in jsonl_rows(result.stdout) if row["comm"] == "faults"]

        for limit in (0, 64 << 10, 1040 << 10):
            with self.subTest(limit=limit):
                self.assertGreaterEqual(total(self.once_exact(lambda: count(limit))), FAULTS)
