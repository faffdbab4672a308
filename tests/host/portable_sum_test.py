"""The host library's example, on drivers whose limits are awkward or false."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


def run_with(quirks, *arguments, **environment):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "quirk.icd").write_text(os.environ["QUIRK_DRIVER"])
        Path(folder, "claro.icd").write_text(Path(os.environ["OCL_ICD_VENDORS"], "claro.icd").read_text())
        environment = {**os.environ, "OCL_ICD_VENDORS": folder, "QUIRK": quirks, **environment}
        return subprocess.run([os.environ["EXAMPLE"], *arguments], env=environment, capture_output=True, text=True)


class PortableSum(unittest.TestCase):
    def test_keeps_the_kernels_own_limit_on_the_gpu(self):
        result = run_with("gpu,kernel-limit")
        self.assertIn("50075028, in groups of 128 on", result.stdout)
        self.assertEqual(result.stderr, "")

    def test_backs_off_from_a_false_limit_and_says_so(self):
        result = run_with("gpu,false-limit")
        self.assertIn("50075028, in groups of 128 on", result.stdout)
        self.assertIn("groups of {256}, which its own limits allow", result.stderr)

    def test_obeys_the_setting(self):
        result = run_with("gpu,false-limit", CLARO_DEVICE="claro")
        self.assertIn("50075028, in groups of 256 on", result.stdout)

    def test_lists_the_devices_when_none_matches(self):
        result = run_with("gpu", "radeon")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"no device matches the selector 'radeon'[^$]*\(cpu, Claro\)")


if __name__ == "__main__":
    unittest.main()
