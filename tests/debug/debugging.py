"""A test case that runs kernels of this folder."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CLARO, SUBJECT, HERE = os.environ["CLARO"], os.environ["SUBJECT"], Path(__file__).parent


def line_of(comment: str, file: str = "kernels.cl") -> int:
    """The number of the line that ends in `comment`."""
    lines = (HERE / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith("// " + comment))


class Debugging(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {**os.environ, "HOME": str(self.folder), "DEBUGINFOD_URLS": ""}

    def execute(self, *command: object, status: int = 0, typed: str = "") -> str:
        """Returns all that it printed."""
        result = subprocess.run(list(map(str, command)), input=typed, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                text=True, errors="replace", env=self.environment, cwd=HERE, timeout=120)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name
