"""`claro report`, mostly on a stored trace that every release must read."""

import csv
import io
import unittest
from pathlib import Path

from machine import CLARO
from tracing import STORED, SUBJECT, Tracing


class Report(Tracing):
    def setUp(self) -> None:
        super().setUp()
        self.file.write_bytes(Path(STORED).read_bytes())

    def test_version_1(self) -> None:
        self.assertEqual(self.rows("kernels", "name", "launched_by", "count", "total_ns"),
                         [("=scale,\"all\"", "host", 2, 300_000), ("leaf", "kernel", 2, 30_000),
                          ("tree", "host", 1, 50_000)])
        self.assertEqual(self.rows("transfers", "name", "bytes", "bytes_per_second"),
                         [("WriteBuffer", 1_000_000, 10**10)])
        self.assertEqual(self.rows("devices", "name", "busy_ns", "idle_ns"),
                         [("CPU", 70_000, 10_000), ("H100", 400_000, 200_000)])
        self.assertEqual(self.rows("occupancy", "name", "occupancy", "limit"),
                         [("=scale,\"all\"", 0.5, "work-group size"), ("leaf", 0.25, "lane use"), ("tree", 1, None)])
        self.assertEqual(self.rows("errors", "code_name", "count", "rule"),
                         [("CL_INVALID_KERNEL_NAME", 1, "kernel-name-unknown")])
        self.assertEqual(self.rows("builds", "options", "total_ns"), [("-DN=4", 500_000)])
        self.assertEqual(self.report()["notes"], [])

    def test_the_terminal_gets_no_control_characters(self) -> None:
        text = self.execute(CLARO, "report", STORED).stdout
        self.assertRegex(text, r"WriteBuffer +H100 +1 +977 KiB +977 KiB +100 µs +10.0 GB/s")
        self.assertIn("\\x1b[2J", text)
        self.assertNotIn("\x1b", text)

    def test_csv_keeps_names_as_text(self) -> None:
        rows = list(csv.DictReader(io.StringIO(self.execute(CLARO, "report", "--csv", STORED).stdout)))
        self.assertEqual((rows[0]["table"], rows[0]["name"], rows[0]["total_ns"]),
                         ("kernels", "'=scale,\"all\"", "300000"))
        self.assertEqual(len(self.execute(CLARO, "report", "--csv", "--table", "devices", STORED).stdout.splitlines()),
                         3)

    def test_codexls_files(self) -> None:
        self.execute(CLARO, "report", "--atp", str(self.folder / "out.atp"), STORED)
        lines = (self.folder / "out.atp").read_text().splitlines()
        self.assertEqual(lines[0], "TraceFileVersion=3.2")
        calls = lines[lines.index("=====ocl API Trace Output=====") + 1:]
        times = lines[lines.index("=====ocl Timestamp Output=====") + 1:]
        self.assertEqual((calls[:2], times[:2]), (["7", "6"], ["7", "6"]))
        self.assertEqual(calls[2], "CL_SUCCESS = clBuildProgram ( 0x30;0;NULL;-DN=4;NULL;NULL )")
        self.assertEqual(times[5].split(), ["66", "clEnqueueNDRangeKernel", "1200000", "1210000", "4592",
                                            "CL_COMMAND_NDRANGE_KERNEL", "1201000", "1205000", "1220000", "1320000",
                                            "0", "0x10",
                                            "0", "0x20", "H100", "0x50", '=scale,"all"', "{1048576}", "{32}"])
        lines = (self.folder / "out.occupancy").read_text().splitlines()
        rows = list(csv.DictReader(lines[5:]))
        self.assertEqual((lines[4], {len(row) for row in rows}), ("# KernelCount=3", {26}))
        self.assertEqual([(row["Kernel occupancy"], row["Work-group size"]) for row in rows],
                         [("50", "32"), ("50", "32"), ("-1", "0")])

    def test_a_trace_cut_anywhere_is_read(self) -> None:
        whole = self.file.read_bytes()
        counts = []
        for length in range(whole.index(b"\n,") + 1, whole.index(b"claro_end"), 211):
            self.file.write_bytes(whole[:length])
            report = self.report()
            self.assertIn("incomplete", report["notes"][0])
            counts.append(report["call_count"])
        self.assertEqual((counts, counts[-1]), (sorted(counts), 7))

    def test_any_line_may_be_lost_or_damaged(self) -> None:
        lines = self.file.read_text().splitlines(keepends=True)
        for index in range(2, len(lines) - 1):
            self.file.write_text("".join(lines[:index] + [lines[index][:-9] + "\n"] + lines[index + 1:]))
            report = self.execute(CLARO, "report", "--json", "--html", "/dev/null", "--atp", f"{self.folder}/a",
                                  str(self.file))
            self.assertIn("damaged lines that were skipped: 1", report.stdout)

    def test_a_missing_register_count_needs_no_reason(self) -> None:
        self.file.write_text(self.file.read_text().replace('"registers":', '"other":'))
        self.assertIn("no register count", self.execute(CLARO, "report", str(self.file)).stdout)

    def test_other_files_are_named_as_such(self) -> None:
        newer = self.file.read_text().replace('"version":1,', '"version":2,', 1)
        others = ["", "\x7fELF", '{"traceEvents":[\n{"ph":"X"}\n]}']
        for content, cause in [*((each, "not a trace") for each in others), (newer, "format version 2")]:
            self.file.write_text(content)
            self.assertIn(cause, self.execute(CLARO, "report", str(self.file), status=1).stderr)
        self.assertIn("No such file", self.execute(CLARO, "report", "/none", status=1).stderr)

    def test_advice_follows_from_the_habits(self) -> None:
        self.trace(SUBJECT, "habits", "30")
        self.assertEqual(self.rows("advice", "rule"),
                         [("poor-local-size",), ("rebuilt-program",), ("tiny-transfers",),
                          ("wait-after-every-launch",)])
        self.trace(SUBJECT, "launches", "100")
        self.assertEqual(self.rows("advice", "rule"), [])


if __name__ == "__main__":
    unittest.main()
