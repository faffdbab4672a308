"""The example that scripts/demo runs."""

import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path


class Fractal(unittest.TestCase):
    def setUp(self) -> None:
        self.picture = Path(self.enterContext(tempfile.TemporaryDirectory())) / "fractal.png"

    def draw(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([os.environ["FRACTAL"], self.picture, *arguments], capture_output=True, text=True,
                              env={**os.environ, "CLARO_EXPLAIN": "1"})

    def test_draws_a_detailed_picture(self) -> None:
        result = self.draw()
        self.assertEqual(result.returncode, 0, result.stderr)
        png = self.picture.read_bytes()
        self.assertEqual(struct.unpack(">II", png[16:24]), (1280, 720))
        self.assertGreater(len(png), 500_000, "a picture that compresses this well is nearly blank")

    def test_a_refused_launch_is_explained_with_its_numbers(self) -> None:
        result = self.draw("32")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"(?s)CL_INVALID_WORK_GROUP_SIZE.*720.*32")
        self.assertFalse(self.picture.exists())


if __name__ == "__main__":
    unittest.main()
