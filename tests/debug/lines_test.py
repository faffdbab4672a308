"""`claro trace --lines`, and the lines of optimised code on both devices."""

import json
import os
import re
import shutil
import unittest
from pathlib import Path
from typing import Any

from browser import Browser
from debugging import CLARO, HERE, SUBJECT, Debugging, line_of

LONG, GATHERS, SHORT = (line_of(comment, "slow.cl") for comment in ("long", "gathers", "<b>short</b>"))
PTXAS = shutil.which("ptxas") or shutil.which("ptxas", path="/usr/local/cuda/bin")


class Lines(Debugging):
    def trace(self, *flags: str, file: object = "slow.cl") -> Any:
        """Returns the table of lines."""
        self.file = self.folder / "trace.json"
        self.said = self.execute(CLARO, "trace", "-o", self.file, *flags, "--", SUBJECT, file, "", "slow", 300)
        return json.loads(self.execute(CLARO, "report", "--json", self.file))["lines"]

    def test_the_loop_has_the_samples_and_the_gather_its_remark(self) -> None:
        rows = self.trace("--lines")
        self.assertIn(self.execute(SUBJECT, "slow.cl", "", "slow", 300), self.said)
        self.assertEqual([rows[0][key] for key in ("name", "file", "line")], ["slow", "<source>", LONG])
        self.assertRegex(rows[0]["text"], "^for .* // long$")
        self.assertAlmostEqual(sum(row["share"] for row in rows), 1)
        remarks = {row["line"]: row["remarks"] for row in rows if row["file"] == "<source>"}
        self.assertIn("a load gathers", remarks[GATHERS])
        self.assertIn("work-items per vector", remarks[GATHERS - 1])
        self.assertIn("remark: a load gathers", self.execute(CLARO, "report", self.file))

    def test_a_header_has_its_own_lines(self) -> None:
        source = self.write("main.cl", f'#include "{HERE}/slow.cl"')
        self.assertEqual([self.trace("--lines", file=source)[0][key] for key in ("file", "line")],
                         [f"{HERE}/slow.cl", LONG])

    def test_a_binary_has_numbers_and_with_g_its_text(self) -> None:
        binary = self.folder / "slow.clbin"
        for options in [[], ["-g"]]:
            self.execute(CLARO, "compile", "-q", *options, "slow.cl", "-o", binary)
            row = self.trace("--lines", file=binary)[0]
            self.assertEqual((row["line"], row["text"] is not None), (LONG, bool(options)))

    def test_no_samples(self) -> None:
        self.assertEqual(self.trace("--options", "-g"), [])
        self.assertNotIn("claro_source", self.file.read_text())
        self.assertEqual(self.trace("--lines", "--kernel", "other"), [])
        self.assertIn("--lines has no samples", self.said)
        self.assertIn("CPU device", self.execute(CLARO, "trace", "--lines", "--device", "gpu", "--", "true", status=2))

    def test_the_page_shows_the_source(self) -> None:
        padded = self.write("padded.cl", (HERE / "slow.cl").read_text() + "// filler\n" * 50)
        self.trace("--lines", file=padded)
        self.execute(CLARO, "report", "--html", self.folder / "page.html", self.file)
        browser = Browser(self.folder / "profile")
        self.addCleanup(browser.close)
        browser.open(self.folder / "page.html")
        browser.value("{ byId('tab-lines').click(); document.querySelector('tbody tr').click(); }")
        self.assertRegex(browser.value("document.querySelector('[aria-current]').textContent"),
                         rf"^[\d.]+ m?s\d+%{LONG}  for .* // long$")
        listing = "document.querySelector('.source').textContent"
        self.assertRegex(browser.value(listing), "// gathersslow: a load gathers.*// <b>short</b>.*more lines")
        browser.value("document.querySelector('.source .link').click()")
        self.assertEqual(browser.value(listing).count("// filler"), 50)
        self.assertEqual(browser.heard("Runtime.exceptionThrown"), [])


class Code(Debugging):
    def listing(self, file: str, *options: str) -> str:
        return self.execute(CLARO, "compile", "-q", "--emit", "asm", "-o", "-", file, *options)

    def test_lines_change_no_instruction(self) -> None:
        compiler = Path(CLARO).parents[1] / "libexec/claro/claro-compiler"
        for file in ["slow.cl", "../compiler/cpu/register_tiles.cl"]:
            self.assertEqual(self.execute(compiler, file, "--print", "image"),
                             self.execute(compiler, file, "--print", "image", "--", "-g"))

    def test_a_listing_of_several_kernels_assembles(self) -> None:
        listing = self.write("all.s", self.listing("kernels.cl", "-w", "-g"))
        self.execute("cc", "-c", listing, "-o", self.folder / "all.o")

    def test_ptx_has_lines(self) -> None:
        self.assertNotIn(".loc\t", self.listing("slow.cl", "--target", "sm_90"))
        for options in [["-g"], ["-g", "-cl-opt-disable"]]:
            ptx = self.listing("slow.cl", "--target", "sm_90", *options)
            files = {name: number for number, name in re.findall(r'\.file\t(\d+) "(?:.*/)?(.*)"', ptx)}
            for file, line in [("slow.cl", LONG), ("slow.cl", SHORT), ("helpers.cl", 2)]:
                self.assertIn(f".loc\t{files[file]} {line} ", ptx)
            if PTXAS:
                self.execute(PTXAS, "-arch", "sm_90", self.write("slow.ptx", ptx), "-o", self.folder / "slow.cubin")
                self.assertIn(b".debug_line", (self.folder / "slow.cubin").read_bytes())

    def test_the_gpus_assembler_gets_a_file_for_a_string(self) -> None:
        """The mock's machine code, which goes to the cache, is the PTX."""
        del self.environment["CUDA_VISIBLE_DEVICES"]
        self.environment.update(LD_LIBRARY_PATH=os.environ["MOCK_CUDA"], CLARO_CACHE_DIR=str(self.folder))
        self.execute(SUBJECT, "slow.cl", "-g", "slow")
        assembled = [text for text in map(Path.read_bytes, self.folder.glob("*.claro")) if b"assembled\n" in text]
        paths = {Path(path.decode()) for text in assembled for path in re.findall(rb'\.file\t\d+ "(.*)"', text)}
        self.assertEqual({path.name: path.read_text() for path in paths},
                         {name: (HERE / name).read_text() for name in ("slow.cl", "helpers.cl")})


if __name__ == "__main__":
    unittest.main()
