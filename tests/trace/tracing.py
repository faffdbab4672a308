"""A test case that records and reads traces."""

import json
import os
from pathlib import Path
from typing import Any

from machine import CLARO, CLARO_DRIVER, Machine

SUBJECT, POSING_LAYER = os.environ["SUBJECT"], os.environ["POSING_LAYER"]
STORED = str(Path(__file__).parents[1] / "stored/version-1.json")


class Tracing(Machine):
    def setUp(self) -> None:
        super().setUp()
        self.register(driver=CLARO_DRIVER)
        self.file = self.folder / "trace.json"

    def trace(self, *words: str, status: int = 0) -> str:
        """Returns what the program printed."""
        result = self.execute(CLARO, "trace", "-o", str(self.file), *words, status=status)
        self.messages = result.stderr
        return result.stdout

    def events(self, category: str, name: str = "") -> list[Any]:
        return [event for event in json.loads(self.file.read_text())["traceEvents"]
                if event.get("cat") == category and name in ("", event["name"])]

    def report(self, *files: object) -> Any:
        return json.loads(self.execute(CLARO, "report", "--json", *map(str, files or [self.file])).stdout)

    def rows(self, table: str, *keys: str) -> list[tuple[Any, ...]]:
        return sorted(tuple(row[key] for key in keys) for row in self.report()[table])

    def pose_as(self, vendor: str) -> None:
        self.environment.update(OPENCL_LAYERS=POSING_LAYER, POSE=vendor)
