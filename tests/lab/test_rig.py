"""The lab itself, judged by the guest's own perf."""

import unittest

from support.guest import Guest

LOOP = 100_000_000
PMUS = "/sys/bus/event_source/devices"


def perf_count(result):
    assert result.returncode == 0, result
    return int(result.stderr.split(",")[0])


class Rig(unittest.TestCase):
    def test_perf_counts_the_instructions_of_a_loop(self):
        results = Guest(smp=1, perf=True).run({
            count: f"perf stat -x, -e instructions:u spin {count}" for count in (0, LOOP)})
        self.assertAlmostEqual(perf_count(results[LOOP]) - perf_count(results[0]), LOOP,
                               delta=LOOP // 10_000)

    def test_commands_users_and_late_cpus(self):
        results = Guest(smp=4, maxcpus=2, files={"/tmp/note": "é\n"}).run({
            "streams": "cat note; echo trouble >&2; exit 3",
            "online": "cat /sys/devices/system/cpu/online",
            "level": "echo 2 >/proc/sys/kernel/perf_event_paranoid",
            "user": "as_user id -u",
            "plain": "as_user can_count cpus",
            "capable": "as_user +perfmon can_count cpus",
        })
        streams = results["streams"]
        self.assertEqual((streams.stdout, streams.stderr, streams.returncode),
                         ("é\n", "trouble\n", 3))
        self.assertEqual(results["online"].stdout, "0-1\n")
        self.assertEqual(results["user"].stdout, "1000\n")
        self.assertEqual([results[name].returncode for name in ("plain", "capable")], [1, 0])

    def test_hybrid_machine_has_two_pmus(self):
        results = Guest(kernel="6.12", hybrid=True).run({
            "kernel": "uname -r",
            "cpus": f"cat {PMUS}/armv8_cortex_a53/cpus {PMUS}/armv8_cortex_a72/cpus"})
        self.assertRegex(results["kernel"].stdout, r"^6\.12\.")
        self.assertEqual(results["cpus"].stdout, "0-1\n2-3\n")

    def test_serial_console_is_a_terminal(self):
        terminal = Guest().terminal(self, 'stty size; read word; echo "<$word>"; exit 4', (90, 20))
        terminal.wait_for("20 90", timeout=120)
        terminal.type("▁█\r")
        terminal.wait_for("<▁█>")
        terminal.wait_for("guest: exit status 4")
