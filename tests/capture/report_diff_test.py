"""`claro report --diff`."""

import base64
import json
import re
import unittest
import zlib
from pathlib import Path

from capturing import Capturing


class Diff(Capturing):
    def setUp(self):
        super().setUp()
        for name, other, options, local, rounds in [("a.json", "old", "", 16, 2), ("b.json", "new", "-w", 64, 5)]:
            rest = "(global int* a, global int* b) { a[get_global_id(0)] = get_local_id(0); }"
            source = f"kernel void both{rest} kernel void {other}{rest}"
            self.claro("trace", "-o", name, *self.subject(source, options, local, rounds))

    def test_by_kernel_and_call(self):
        report = json.loads(self.claro("report", "--diff", "--json", "a.json", "b.json"))
        kernels, calls = ({row["name"]: row for row in report[key]} for key in ("kernel_changes", "call_changes"))
        self.assertEqual({name: (row["count_before"], row["count_after"]) for name, row in kernels.items()},
                         {"both": (2, 5), "old": (2, 0), "new": (0, 5)})
        both = kernels["both"]
        self.assertEqual(both["what"], "local: 16 → 64")
        self.assertEqual(both["change_ns"], both["total_after_ns"] - both["total_before_ns"])
        self.assertEqual((calls["clSetKernelArg"]["count_before"], calls["clSetKernelArg"]["count_after"]), (8, 20))
        changes = [abs(row["change_ns"]) for row in report["call_changes"]]
        self.assertEqual(changes, sorted(changes, reverse=True))
        self.assertIn("options: none → -w", [row["what"] for row in report["build_changes"]])

    def test_in_the_terminal_and_the_page(self):
        self.assertRegex(self.claro("report", "--diff", "a.json", "b.json"),
                         r"(?s)Changes in kernels.*\n  old +2 +0 [^\n]*only in A")
        self.claro("report", "--diff", "--html", "page.html", "a.json", "b.json")
        packed = re.findall(r'id="data-description">([^<]*)', Path("page.html").read_text())[0]
        tables = [table["key"] for table in json.loads(zlib.decompress(base64.b64decode(packed)))["tables"]]
        self.assertEqual((tables[0], "kernels" in tables), ("kernel_changes", True))
        self.assertIn("two traces", self.claro("report", "--diff", "a.json", status=2))


if __name__ == "__main__":
    unittest.main()
