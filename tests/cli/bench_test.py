"""`claro bench` as a user runs it."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

POCL = "/etc/OpenCL/vendors/pocl.icd"


def claro(*arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["CLARO"], *arguments], capture_output=True, text=True,
                          env={**os.environ, **environment})


class Bench(unittest.TestCase):
    def report(self, *options: str, status: int = 0, **environment: str) -> Any:
        result = claro("bench", "--quick", "--json", *options, **environment)
        self.assertEqual(result.returncode, status, result.stderr)
        return json.loads(result.stdout)

    def test_checked_kernels_are_right_and_raise_no_finding(self) -> None:
        report = self.report("--check", "--kernel", "all", "--platform", "checked", "--rounds", "1")
        self.assertEqual({row["results"]["checked"]["status"] for row in report["kernels"]}, {"ok"})

    @unittest.skipIf("SANITIZED" in os.environ, "the sanitizer adds memory of its own")
    def test_checks_take_three_times_a_buffers_memory_at_worst(self) -> None:
        result = claro("bench", "--json", "--check", "--overhead", "check_memory", "--platform", "checked")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertAlmostEqual(json.loads(result.stdout)["overheads"][0]["results"]["checked"]["value"], 3, delta=0.1)

    def test_every_kernel_and_overhead_is_measured(self) -> None:
        report = self.report()
        self.assertEqual([platform["name"] for platform in report["platforms"]], ["Claro"])
        self.assertGreaterEqual(len(report["kernels"]), 20)
        self.assertEqual([row["name"] for row in report["overheads"]],
                         ["startup", "launch_and_wait", "launch_queued", "chain_enqueued", "chain_replayed",
                          "child_launch", "small_read", "large_write", "large_read", "over_bandwidth", "over_fma_peak",
                          "cold_build", "cold_ray_tracer", "cold_50_kernels", "warm_build", "resident_memory",
                          "memory_growth", "check_memory", "run_per_call", "capture_per_launch", "trace_per_call",
                          "trace_launches"])
        for row in report["kernels"] + report["overheads"][:-6]:
            result = row["results"]["claro"]
            samples = 1 if row["unit"] == "factor" else report["rounds"]
            self.assertEqual((result["status"], len(result["samples"])), ("ok", samples), row["name"])
            self.assertEqual(result["value"], min(result["samples"]))
            self.assertGreater(result["value"], 0)

    def test_growth_is_measured_on_request(self) -> None:
        rows = {row["name"]: row for row in self.report("--scaling", "s_cold,ds_memory,fers_memory")["scaling"]}
        compiled = [f"{name}_cold" for name in ("kernels", "lines", "terms", "barriers", "calls", "branches")]
        self.assertEqual(list(rows), [*compiled, "commands_memory", "buffers_memory"])
        for name in compiled:
            self.assertEqual(rows[name]["results"]["claro"]["status"], "ok", rows[name])
        for name in ("commands_memory", "buffers_memory"):
            self.assertEqual(rows[name]["unit"], "factor")
            self.assertTrue(1.1 < rows[name]["results"]["claro"]["value"] < 10, rows[name])

    def test_other_drivers_come_first_and_are_set_against_claro(self) -> None:
        report = self.report("--kernel", "triad,transpose", OCL_ICD_VENDORS=POCL)
        self.assertEqual([platform["id"] for platform in report["platforms"]], ["pocl", "claro"])
        self.assertEqual((report["reference"], report["overheads"]), ("claro", []))
        ratios = [row["results"]["pocl"]["value"] / row["results"]["claro"]["value"] for row in report["kernels"]]
        self.assertEqual([row["results"]["pocl"]["ratio"] for row in report["kernels"]], ratios)
        self.assertAlmostEqual(report["platforms"][0]["geometric_mean"], math.sqrt(ratios[0] * ratios[1]))

    def test_a_driver_without_the_feature_skips_the_kernel(self) -> None:
        results = self.report("--kernel", "quadtree", OCL_ICD_VENDORS=POCL)["kernels"][0]["results"]
        self.assertEqual((results["pocl"]["status"], results["claro"]["status"]), ("skipped", "ok"))

    def test_a_driver_that_does_not_load_is_named_once_and_skipped(self) -> None:
        with tempfile.TemporaryDirectory() as vendors:
            for name in ("a.icd", "b.icd"):
                Path(vendors, name).write_text('libno "such" driver.so\n')
            report = self.report("--overhead", "startup", OCL_ICD_VENDORS=vendors)
        self.assertEqual([driver["library"] for driver in report["skipped_drivers"]], ['libno "such" driver.so'])
        self.assertEqual([platform["id"] for platform in report["platforms"]], ["claro"])

    def test_a_faulty_driver_gets_no_figure_and_the_run_goes_on(self) -> None:
        for fault, status, timeout in (("wrong", "wrong_result", 60), ("crash", "crash", 60), ("hang", "timeout", 3)):
            with self.subTest(fault):
                report = self.report("--kernel", "triad", "--overhead", "startup", f"--timeout={timeout}", status=1,
                                     OPENCL_LAYERS=os.environ["FAULTY_LAYER"], FAULT=fault)
                result = report["kernels"][0]["results"]["claro"]
                self.assertEqual((result["status"], result["value"]), (status, None))
                self.assertEqual(report["overheads"][0]["results"]["claro"]["status"], "ok")

    def test_the_table_shows_only_the_chosen_platform(self) -> None:
        table = claro("bench", "--quick", "--kernel", "triad", "--platform", "CLARO", OCL_ICD_VENDORS=POCL).stdout
        self.assertRegex(table, r"\ntriad +[\d.]+ [µm]?s\n")
        self.assertNotIn("pocl", table)

    def test_wrong_usage_names_the_mistake(self) -> None:
        for option, value in (("--kernel", "nonesuch"), ("--platform", "nonesuch"), ("--scale", "3"),
                              ("--rounds", "0")):
            with self.subTest(option):
                result = claro("bench", option, value)
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertIn(value, result.stderr)


if __name__ == "__main__":
    unittest.main()
