"""Debian's clinfo gets an answer to everything it asks."""

import re
import subprocess
import unittest


def clinfo(*options: str) -> str:
    return subprocess.run(["clinfo", *options], capture_output=True, text=True, check=True).stdout


class Clinfo(unittest.TestCase):
    def test_claro_is_the_only_platform(self) -> None:
        self.assertEqual(re.findall(r"Platform #\d+: (.*)", clinfo("--list")), ["Claro"])

    def test_no_query_fails(self) -> None:
        for mode in ("--human", "--raw"):
            with self.subTest(mode):
                report = clinfo(mode)
                self.assertRegex(report, "Preferred work group size multiple|PREFERRED_WORK_GROUP_SIZE_MULTIPLE")
                self.assertEqual(re.findall(r".*(?:<.*error -?\d+>|size mismatch|<error).*", report), [])


if __name__ == "__main__":
    unittest.main()
