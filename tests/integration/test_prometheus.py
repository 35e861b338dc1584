"""pmtop's file, through the real node exporter and Prometheus on loopback."""

import json
import socket
import subprocess
import urllib.error
import urllib.parse
import urllib.request

from support import ROOT, TestCase, wait_until
from support.fake import on_fake

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_addresses(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    addresses = [f"127.0.0.1:{each.getsockname()[1]}" for each in sockets]
    for each in sockets:
        each.close()
    return addresses


class Prometheus(TestCase):
    def serve(self):
        self.require_program("prometheus")
        self.require_program("prometheus-node-exporter")
        exporter, self.server = free_addresses(2)
        self.write("prometheus.yml", json.dumps({"scrape_configs": [{
            "job_name": "node", "scrape_interval": "500ms",
            "static_configs": [{"targets": [exporter]}]}]}))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.start(["prometheus-node-exporter", f"--web.listen-address={exporter}",
                    "--collector.disable-defaults", "--collector.textfile",
                    "--collector.textfile.directory=text"], **quiet)
        self.start(["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
                    f"--web.listen-address={self.server}"], **quiet)

    def query(self, expression):
        url = f"http://{self.server}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        try:
            with DIRECT.open(url, timeout=20) as answer:
                return [float(each["value"][1]) for each in json.load(answer)["data"]["result"]]
        except urllib.error.HTTPError as error:
            self.assertEqual(error.code, 503, f"{expression}: {error.read()}")
        except (urllib.error.URLError, ConnectionError):
            pass
        return None

    def test_a_workloads_faults_come_back_through_promql(self):
        self.require_counting("user")
        (self.tmp / "text").mkdir()
        self.serve()
        self.pmtop("stat", "-I", 10, "-e", "page-faults,task-clock", "-M", "one=faults/faults",
                   "--format", "prometheus", "-o", "text/pmtop.prom", "--",
                   *self.workload("faults", 50000))
        faults = 'pmtop_events_total{event="page-faults"}'
        wait_until(lambda: self.query(faults), timeout=90)
        self.assertAlmostEqual(self.query(faults)[0], 50000, delta=500)
        self.assertEqual(self.query('pmtop_coverage_ratio{event="page-faults"}'), [1])
        self.assertEqual(self.query("node_textfile_scrape_error"), [0])

        page = (ROOT / "docs" / "prometheus.md").read_text()
        queries = [block.split("```")[0] for block in page.split("```promql\n")[1:]]
        self.assertGreater(len(queries), 3)
        for expression in queries:
            self.assertIsNotNone(self.query(expression))

    def test_promtool_accepts_every_split(self):
        self.require_program("promtool")
        for split in ("-a", "-A", "--per-core", "--per-socket", "--per-node"):
            with self.subTest(split):
                text = self.pmtop("stat", "-n1", "-I20", split, "-e", "cycles,cs:k,ipc,cpu-clock",
                                  "--format", "prometheus",
                                  **on_fake(self, machine="alderlake")).stdout
                self.assertIn("pmtop_metric{", text)
                self.command(["promtool", "check", "metrics"], input=text)

    def test_systemd_accepts_the_unit(self):
        self.require_program("systemd-analyze")
        unit = (ROOT / "packaging" / "systemd" / "pmtop-exporter.service").read_text()
        path = self.write("pmtop-exporter.service",
                          unit.replace("ExecStart=pmtop", f"ExecStart={self.program()}"))
        result = self.command(["systemd-analyze", "verify", "--man=no", path])
        self.assertNotIn("pmtop-exporter", result.stderr)
