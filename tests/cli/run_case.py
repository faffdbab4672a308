"""What the tests of `claro run` share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

CLARO, SUBJECT = os.environ["CLARO"], os.environ["SUBJECT"]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def claro(self, *words: str, status: int = 0, **environment: str) -> None:
        path = self.folder / "report.json"
        result = subprocess.run([CLARO, "run", "--json", path, *words], capture_output=True, errors="replace",
                                env={**os.environ, **environment}, timeout=60)
        self.assertEqual(result.returncode, status, result.stderr)
        self.out, self.err = result.stdout, result.stderr
        self.report: Any = json.loads(path.read_text())

    def findings(self, *keys: str) -> list[tuple[Any, ...]]:
        return [tuple(each[key] for key in keys) for each in self.report["findings"] if each["kind"] != "probe"]
