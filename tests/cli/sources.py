"""A test case that compiles files in a working directory of its own."""

import contextlib
import subprocess
from pathlib import Path

from machine import CLARO, CLARO_DRIVER, Machine

CHILD_LAUNCH = """kernel void fill(global ulong* ids, ulong n) {
  size_t id = get_global_id(0);
  if (id < n) ids[id] = id;
  if (id == n - 1) printf("child %d\\n", (int)id);
}
kernel void parent(global ulong* ids, ulong n) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(n, 128),
                 ^{ fill(ids, n); });
}
"""


class Sources(Machine):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(contextlib.chdir(self.folder))
        self.register(only=CLARO_DRIVER)

    def write(self, name: str, text: str) -> None:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)

    def compile(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.execute(CLARO, "compile", *words, status=status)
