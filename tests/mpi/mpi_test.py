"""examples/heat.cpp under Open MPI's mpirun."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

CLARO, HEAT = os.environ["CLARO"], [os.environ["HEAT"], "100", "20"]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1",
          "--mca", "btl", "self,vader"]


def host_digest(side, steps):
    y, x = np.indices((side, side))
    plate = np.where((x // 8 + y // 8) % 3 == 0, 100, 0).astype(np.float32)
    for _ in range(steps):
        around = np.pad(plate, 1)
        plate = (plate + around[1:-1, :-2] + around[1:-1, 2:] + around[:-2, 1:-1] + around[2:, 1:-1]) * np.float32(0.2)
    weights = 2 * np.arange(side * side, dtype=np.uint64) + 1
    return f"{int((plate.view(np.uint32).ravel() * weights).sum()):016x}"


class Ranks(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def mpirun(self, ranks, *words):
        result = subprocess.run([*MPIRUN, "-n", str(ranks), *words], capture_output=True, text=True, cwd=self.folder,
                                env={**os.environ, "CLARO_CACHE_DIR": str(self.folder / "cache")}, timeout=100)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(f"digest after 20 steps: {host_digest(100, 20)}", result.stdout)
        return [int(units) for units in re.findall(r"with (\d+) compute units", result.stdout)]

    def test_any_number_of_ranks_gives_one_result_and_shares_an_empty_cache(self):
        for ranks in [4, 3, 1]:
            self.assertEqual(len(self.mpirun(ranks, *HEAT)), ranks)
        self.assertEqual({path.suffix for path in (self.folder / "cache").iterdir()}, {".claro"})

    def test_workers_keep_to_the_ranks_share_of_the_cores(self):
        whole, = self.mpirun(1, "--bind-to", "none", *HEAT)
        for units in self.mpirun(2, "--bind-to", "none", *HEAT):
            self.assertTrue(max(1, whole // 2) <= units <= max(1, os.cpu_count() // 2), units)
        self.assertEqual(self.mpirun(1, "--bind-to", "hwthread", *HEAT), [1])

    def test_each_rank_has_its_own_report_and_all_share_a_timeline(self):
        self.mpirun(2, CLARO, "run", "--check", "--json", "run.json", "--", *HEAT)
        for rank in range(2):
            findings = json.loads((self.folder / f"run.rank{rank}.json").read_text())["findings"]
            # hwloc's OpenCL plug-in asks each device for vendors' properties when Open MPI starts.
            self.assertEqual([each for each in findings if each["kind"] != "probe"], [])

        self.mpirun(2, CLARO, "trace", "--device", "rank", "-o", "heat.json", "--", *HEAT)
        traces = sorted(self.folder.glob("heat.rank*.json"))
        report = json.loads(subprocess.check_output([CLARO, "report", "--json", *traces]))
        self.assertEqual([process["rank"] for process in report["processes"]], [0, 1])
        self.assertEqual([(kernel["name"], kernel["count"]) for kernel in report["kernels"]], [("spread", 40)])


if __name__ == "__main__":
    unittest.main()
