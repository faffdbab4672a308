"""What the tests of captures have in common. Claro is the only driver until a test registers another."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

from machine import CLARO, CLARO_DRIVER, Machine

SUBJECT = os.environ["SUBJECT"]
HEAD = "kernel void k(global float* out, global const float* in) {\n  const int i = get_global_id(0);\n"


class Capturing(Machine):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(chdir(self.folder))
        self.register(claro=CLARO_DRIVER)

    def claro(self, *words: str, status: int = 0) -> str:
        result = self.execute(CLARO, *words, status=status)
        return result.stdout + result.stderr

    def subject(self, source: str, options: str = "", local: int = 0, rounds: int = 1) -> list[str]:
        """The command that runs these kernels. A source without one is the body of `HEAD`."""
        Path("k.cl").write_text(source if "kernel" in source else f"{HEAD}  {source}\n}}\n")
        return ["--", SUBJECT, "source", "k.cl", options, str(local), str(rounds)]

    def capture(self, *words: str, status: int = 0) -> str:
        return self.claro("capture", "-o", "c.zip", *words, status=status)

    def replay(self, *words: str, status: int = 0) -> Any:
        return json.loads(self.execute(CLARO, "replay", "--json", "--runs", "1", "c.zip", *words, status=status).stdout)

    def status_of_replay(self, *words: str, status: int = 0) -> str:
        return str(self.replay(*words, status=status)["devices"][0]["status"])

    def members(self) -> dict[str, bytes]:
        with zipfile.ZipFile("c.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def manifest(self) -> Any:
        return json.loads(self.members()["capture.json"])

    def repack(self, change: Callable[[Any], object], seal: bool = True, **more: bytes) -> None:
        """Writes c.zip again with another library, as docs/capture-format.md says."""
        members, manifest = self.members(), self.manifest()
        change(manifest)
        with zipfile.ZipFile("c.zip", "w") as archive:
            for name, contents in {**members, **more, "capture.json": json.dumps(manifest).encode()}.items():
                archive.writestr(name, contents)
            archive.comment = b"claro-capture crc32=00000000" if seal else b""
        if seal:
            start = Path("c.zip").read_bytes()[:-8]
            Path("c.zip").write_bytes(start + b"%08x" % zlib.crc32(start))
