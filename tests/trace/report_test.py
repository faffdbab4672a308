"""`claro report`, mostly on a stored trace that every release must read."""

import csv
import gzip
import io
import json
import unittest
from pathlib import Path
from typing import Any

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

    def test_a_trace_that_other_tools_have_saved(self) -> None:
        def outputs() -> tuple[Any, str]:
            return self.report(), self.execute(CLARO, "report", "--atp", "-", str(self.file)).stdout
        text, expected = self.file.read_text(), outputs()
        whole = json.loads(text)
        indented = json.dumps(whole, indent=2)
        for name, content in {"crlf": text.replace("\n", "\r\n").encode("utf-8-sig"), "utf-16": text.encode("utf-16"),
                              "gzip": gzip.compress(text.encode()), "indented": indented.encode(),
                              "one line": json.dumps(whole).encode(), "list": json.dumps(whole["traceEvents"]).encode(),
                              "doubles": text.replace("1800000000000000000", "1.8e+18").encode()}.items():
            with self.subTest(name):
                self.file.write_bytes(content)
                self.assertEqual(outputs(), expected)
        self.file.write_text(json.dumps(whole, sort_keys=True))
        self.assertEqual(self.report(), expected[0])
        for layout in (indented, json.dumps(whole)):
            self.file.write_text(layout.replace('"clFinish"', '"clFinish'))
            self.assertEqual((self.report()["call_count"], self.report()["notes"]),
                             (6, ["damaged lines that were skipped: 1"]))
        self.assertIn("damaged", self.execute(CLARO, "report", "--csv", str(self.file)).stderr)

    def test_events_may_straddle_the_parts_that_are_read(self) -> None:
        self.trace(SUBJECT, "calls", "10000")
        expected, whole = self.report(), json.loads(self.file.read_text())
        self.assertIn(("clSetKernelArg", 10001), self.rows("calls", "name", "count"))
        for indent in (None, 1):
            self.file.write_text(json.dumps(whole, indent=indent), encoding="utf-16")
            self.assertEqual(self.report(), expected)

    def test_each_failure_is_counted_once(self) -> None:
        self.trace(SUBJECT, "refusals", "30")
        self.assertEqual(self.rows("errors", "count"), [(1,), (30,)])
        self.file.write_text(self.file.read_text().replace("finding_counts", "unknown"))
        self.assertEqual(self.rows("errors", "count"), [(31,)])

    def test_unmaps_and_calls_without_a_result(self) -> None:
        self.trace(SUBJECT, "mappings")
        self.assertEqual(self.rows("transfers", "name", "count", "bytes"),
                         [("MapBuffer", 2, 8292), ("UnmapMemObject", 2, 8292)])
        self.assertIn("\n = clSVMFree ( ", self.execute(CLARO, "report", "--atp", "-", str(self.file)).stdout)

    def advice_for(self, *steps: tuple[str, int, int, int]) -> list[tuple[str, float]]:
        """A step is a kind and the microseconds of its call, of the pause that follows, and of its command."""
        events = json.loads(Path(STORED).read_text())["traceEvents"][:6]
        events.append({"ph": "M", "name": "claro_resources", "args": {"kernel": 3, "registers": 16}})
        now = 0
        for number, (kind, call, pause, run) in enumerate(steps, 1):
            span = {"ph": "X", "pid": 7, "tid": 7, "ts": now, "dur": call, "name": kind}
            command = {**span, "ts": now + call + pause, "dur": run, "bind_id": number}
            times = {"queued": now, "submitted": now + call + (pause if kind == "gated" else 0), "queue": 2}
            if kind == "build":
                events.append({**span, "cat": "build", "args": {"content": "a", "origin": "source"}})
            elif kind.startswith("cl"):
                events.append({**span, "cat": "call"})
            elif kind == "write":
                events.append({**command, "cat": "transfer", "args": {**times, "bytes": 4}})
            else:
                shape = {"kernel": 3, "global": [1 << 20], "local": [32 if kind == "narrow" else 256]}
                events.append({**command, "cat": "kernel", "args": {**times, **shape}})
            if run:
                events.append({**span, "cat": "call", "bind_id": number})
            now += call + pause + run
        self.file.write_text(json.dumps({"traceEvents": events}))
        return [(row["rule"], row["saving_ns"] / 1000) for row in self.report()["advice"]]

    def test_advice_is_ranked_by_what_it_could_save(self) -> None:
        habits = [("write", 2, 0, 1), ("launch", 3, 4, 5), ("clFinish", 1, 0, 0)] * 30
        steps = [("build", 500, 0, 0), ("build", 400, 0, 0), ("narrow", 1, 0, 40), *habits]
        self.assertEqual(self.advice_for(*steps),
                         [("build-time", 500), ("rebuilt-program", 400), ("wait-after-every-launch", 240),
                          ("tiny-transfers", 90), ("poor-local-size", 20)])
        self.assertEqual([rule for rule, _ in self.advice_for(*steps, ("launch", 1, 0, 30_000))],
                         ["build-time", "rebuilt-program"])

    def test_compilation_inside_a_first_launch(self) -> None:
        for call, pause in ((90_000, 0), (10, 89_990)):
            self.assertEqual(self.advice_for(("launch", call, pause, 10), ("launch", call, pause, 10)),
                             [("compile-in-launch", 90_000)])
            self.assertEqual(self.rows("builds", "name", "kernel", "total_ns"), [("first launch", "launch", 90e6)])
        self.assertEqual(self.advice_for(("gated", 10, 90_000, 10)), [])

    def test_a_wait_after_submission_is_not_taken_for_compilation(self) -> None:
        ended = {"ph": "X", "pid": 7, "tid": 7, "ts": 80_000, "dur": 10_000}
        times = {"queued": 0, "submitted": 0, "queue": 2}
        for cause in ({**ended, "ts": 90_000, "dur": 1, "cat": "call", "name": "clSetUserEventStatus"},
                      {**ended, "cat": "command", "name": "NativeKernel", "args": times},
                      {**ended, "cat": "transfer", "name": "ReadBuffer", "args": {**times, "queue": 99}},
                      {**ended, "ts": 0, "dur": 1, "cat": "call", "name": "clEnqueueCommandBufferKHR"}):
            with self.subTest(cause["name"]):
                self.assertEqual(self.advice_for(("launch", 10, 90_000, 10)), [("compile-in-launch", 90_010)])
                self.file.write_text(json.dumps({"traceEvents": [*json.loads(self.file.read_text())["traceEvents"],
                                                                 cause]}))
                self.assertEqual(self.report()["builds"], [])

    def test_idle_time_is_unknown_where_commands_are_missing(self) -> None:
        self.advice_for(("launch", 1, 0, 5), ("clEnqueueCommandBufferKHR", 500, 0, 0), ("launch", 1, 0, 5))
        self.assertEqual(self.rows("devices", "busy_ns", "idle_ns", "idle_share"), [(10_000, None, None)])
        self.assertIn(("clEnqueueCommandBufferKHR", None), self.rows("calls", "name", "errors"))
        self.assertRegex("".join(self.report()["notes"]), "commands of clEnqueueCommandBufferKHR were not recorded")
        self.file.write_text(Path(STORED).read_text().replace('"kernel_filter":[]', '"kernel_filter":["tree"]'))
        self.assertEqual(self.rows("devices", "idle_ns"), [(None,), (None,)])


if __name__ == "__main__":
    unittest.main()
