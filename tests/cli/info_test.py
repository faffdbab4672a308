"""`claro info` as a user runs it, and against clinfo."""

import json
import re
import unittest
from typing import Any

from machine import CLARO, CLARO_DRIVER, POCL, Machine


def steady(text: str) -> str:
    """Without the figures that can change between two runs."""
    return re.sub(r'(CLOCK_FREQUENCY|GLOBAL_MEM_SIZE|MAX_MEM_ALLOC_SIZE)([" :]+)\d+', r"\1\g<2>0", text)


class Info(Machine):
    def info(self, *options: str) -> str:
        return self.execute(CLARO, "info", *options).stdout

    def first_device(self, *options: str) -> Any:
        return json.loads(self.info("--json", *options))["devices"][0]["online"][0]

    def test_text_formats_are_clinfos(self) -> None:
        self.register(pocl=POCL, claro=CLARO_DRIVER)
        self.environment["POCL_DEVICES"] = "basic pthread"
        self.maxDiff = None
        for options in ("--raw", "-l", "-l --raw", "--prop name", "--prop max-work -d 0:1", "-d 1:0 --raw"):
            with self.subTest(options):
                self.assertEqual(steady(self.info(*options.split())),
                                 steady(self.execute("clinfo", *options.split()).stdout))

    def test_json_is_clinfos(self) -> None:
        self.register(pocl=POCL, claro=CLARO_DRIVER)
        theirs = json.loads(steady(self.execute("clinfo", "--json").stdout).replace('" raw "', '"raw"'))
        del theirs["icd_loader"]["_detected_version"]
        self.assertEqual(json.loads(steady(self.info("--json"))), theirs)

    def test_the_summary_gives_the_group_that_runs(self) -> None:
        self.register_quirk("false-limit")
        summary = self.info("-d", "quirk")
        self.assertIn("128 work-items, launched; the device reports 1024", summary)
        self.assertNotIn("CL_DEVICE_ENDIAN_LITTLE", summary)
        self.assertRegex(self.info("--all"), r"CL_DEVICE_ENDIAN_LITTLE +yes")

    def test_a_query_that_fails_or_crashes_stops_nothing(self) -> None:
        self.register_quirk("gpu,amd-queries,query-crash")
        device = self.first_device()
        self.assertEqual(device["CL_DEVICE_GFXIP_MAJOR_AMD"], 8)
        self.assertIn("CL_INVALID_VALUE", device["CL_DEVICE_GFXIP_MINOR_AMD"])
        self.assertIn("crashed", device["CL_DEVICE_PROFILE"])
        self.assertIn("cl_khr_fp64", device["CL_DEVICE_EXTENSIONS"])

    def test_a_driver_that_crashes_or_hangs_is_skipped(self) -> None:
        for words, cause in ("crash-on-load", "crashed"), ("hang-on-load", "hung"):
            self.register_quirk(words)
            result = self.execute(CLARO, "info", "-l", "--timeout", "2")
            self.assertIn("Platform #0: Claro", result.stdout)
            self.assertIn(cause, result.stderr)

    def test_a_drivers_text_stays_text(self) -> None:
        self.register_quirk("odd-name")
        self.assertEqual(self.first_device()["CL_DEVICE_NAME"], 'a "b"\\\n\x1b[2J\ufffd')
        self.assertNotIn("\x1b", self.info("--raw"))

    def test_properties_that_are_not_advertised_are_tried_on_request(self) -> None:
        self.assertNotIn("CL_DEVICE_WARP_SIZE_NV", self.first_device("-a"))
        self.assertIn("CL_INVALID_VALUE", self.first_device("-A")["CL_DEVICE_WARP_SIZE_NV"])

    def test_a_selector_without_a_match_lists_the_devices(self) -> None:
        self.assertIn("0:0", self.execute(CLARO, "info", "-d", "7:7", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
