"""What all subcommands have in common: help, slips on the command line, and progress."""

import gzip
import os
import pty
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CLARO = os.environ["CLARO"]


class Usage(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def claro(self, *words, status=0):
        result = subprocess.run([CLARO, *words], capture_output=True, text=True, cwd=self.folder, timeout=60)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout + result.stderr

    def test_each_subcommand_has_plain_help(self):
        commands = re.findall(r"(?m)^  (\w+) ", self.claro("help").split("Subcommands:")[1])
        self.assertEqual(len(commands), 9)
        for command in commands:
            text = self.claro("help", command)
            self.assertIn(f"Usage: claro {command} [OPTIONS]", text)
            self.assertNotRegex(text, r"[{}]|INT|REQUIRED|\dx\)")

    def test_a_slip_is_named(self):
        for words, said in [(["docter"], "did you mean 'doctor'?"),
                            (["run", "--chek", "--", "true"], "'--chek' was not expected; see `claro run --help`"),
                            (["run", "--check", "races", "--", "true"], "write --check=races"),
                            (["run", "--json", "--", "true"], "takes the name of a file"),
                            (["compile", "-"], "cannot compile standard input")]:
            self.assertIn(said, self.claro(*words, status=2))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_slip_destroys_nothing(self):
        shutil.copy("/bin/true", self.folder / "app")
        self.claro("trace", "-o", "first.json", "--", "true")
        self.claro("trace", "-o", "second.json", "--", "true")
        for name in ("app.py", "claro-trace.json", "a.occupancy", "data"):
            (self.folder / name).write_text("mine")
        (self.folder / "packed").write_bytes(gzip.compress((self.folder / "first.json").read_bytes()))
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        self.claro("run", "--json", "./app", "input.dat", status=2)
        self.claro("trace", "-o", "app", "./app", status=2)
        self.claro("report", "--html", "first.json", "second.json", status=2)
        for words in ("report --html app first.json", "report --atp app.py first.json", "report --atp a.atp first.json",
                      "report --html packed first.json", "report --html b --atp b first.json", "trace -- true",
                      "trace -o app.py true", "trace -o data cat data", "trace -F data -o data true",
                      "run --json app.py true"):
            self.claro(*words.split(), status=2)
        self.claro("report", "--atp", "-", "first.json")
        self.claro("trace", "-o", "first.json", "--", "./absent", status=127)
        self.claro("run", "--json", "first.json", "--", "absent", status=127)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_traces_and_what_is_made_of_them_are_private(self):
        (self.folder / "t.html").touch(mode=0o644)
        for _ in range(2):
            self.claro("trace", "--", "true")
            self.claro("run", "--json", "run.json", "--", "true")
            self.claro("report", "--html", "t.html", "--atp", "t.atp", "claro-trace.json")
        self.assertEqual([path.stat().st_mode & 0o777 for path in self.folder.iterdir()], [0o600] * 5)

    def test_asking_for_claro_gets_it_whatever_the_loader_reads(self):
        driver = Path(CLARO).parents[1] / "lib/libclaro.so"
        environment = {**os.environ, "OCL_ICD_VENDORS": str(self.folder), "OCL_ICD_FILENAMES": str(driver)}
        listed = subprocess.run([CLARO, "run", "--device", "claro", "--", "clinfo", "-l"], env=environment,
                                capture_output=True, text=True, check=True)
        self.assertIn("Platform #0: Claro", listed.stdout)

    def test_a_long_wait_shows_on_a_terminal_alone_and_is_erased(self):
        command = [CLARO, "info", "--list", "--timeout", "1"]
        environment = {**os.environ, "OCL_ICD_VENDORS": os.environ["QUIRK_DRIVER"], "QUIRK": "hang-on-load"}
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment, check=True)
        self.assertRegex(os.read(screen, 4096).decode(), r"^claro: loading each driver\.\.\.\r +\rclaro: skipped")
        self.assertNotIn("...", subprocess.run(command, capture_output=True, text=True, env=environment).stderr)


if __name__ == "__main__":
    unittest.main()
