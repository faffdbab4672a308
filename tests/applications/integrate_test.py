"""The example of device-side enqueue."""

import os
import subprocess
import unittest


class Integrate(unittest.TestCase):
    def test_finds_the_known_value_with_many_launches(self) -> None:
        words = subprocess.run([os.environ["INTEGRATE"]], capture_output=True, text=True, check=True).stdout.split()
        exact = 0.378530017124  # (sin 1 + cos 1 + Si 1 - pi/2) / 2
        self.assertAlmostEqual(float(words[0].rstrip(",")), exact, delta=1e-8)
        self.assertGreater(int(words[2]), 1000)


if __name__ == "__main__":
    unittest.main()
