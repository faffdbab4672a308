"""A test case with a folder of drivers of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CLARO = os.environ["CLARO"]
CLARO_DRIVER = str(Path(CLARO).parent.parent / "lib" / "libclaro.so")
POCL = Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()
QUIRK = os.environ["QUIRK_DRIVER"]


class Machine(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {**os.environ, "OCL_ICD_VENDORS": str(self.folder),
                            "POCL_CACHE_DIR": os.environ["CLARO_CACHE_DIR"] + "-pocl"}

    def register(self, **libraries: object) -> None:
        for name, library in libraries.items():
            (self.folder / f"{name}.icd").write_text(f"{library}\n")

    def register_quirk(self, words: str) -> None:
        """Over a copy of Claro's driver, which compiles faster than PoCL's."""
        copy = self.folder / "lib" / "libbase.so"
        if not copy.exists():
            copy.parent.mkdir()
            copy.write_bytes(Path(CLARO_DRIVER).read_bytes())
            (self.folder / "libexec").symlink_to(Path(CLARO).parent.parent / "libexec")
        self.register(quirk=QUIRK)
        self.environment.update(QUIRK=words, QUIRK_BASE=str(copy))

    def execute(self, *command: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", env=self.environment)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result
