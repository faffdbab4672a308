"""Runs the fenced blocks of README.md and docs/, each page's in order and in a folder of its own.

| Block | What is done with it |
|---|---|
| `sh` | It runs as a script, and every command must succeed |
| `console` | Each `$` line runs and must print the lines below it, in which `...` stands for any text |
| Code that starts with a comment of its file's name | It is saved, and a later command of the page must name it |
| Any other | It needs a rule in recipes.py |

exceptions.py lists all that does not run as it is written.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from exceptions import ELSEWHERE, NOT_RUN, STAND_INS
from pages import BUILD, MANUAL, SOURCE, Block
from recipes import PREPARATIONS, RECIPES, Recipe

FILE_NAME = re.compile(r"(?://|#) (\w+\.\w+)\n")
NEEDS_ROOT_OR_NETWORK = re.compile(r"(?<![\w./-])(sudo|apt|apt-get|pip3?|pipx|git|curl|wget)\s")
UNSTABLE = re.compile(r"[\d.]+ (?:ns|µs|ms|s)\b|(?<=\.c:)\d+|(?<=best of )\d+|\d+%"
                      r"|(?:takes|leaves|for) width=\S+|\d+(?= work-items per vector)")


def stable(text):
    """Without times, the lines of C files, what the compiler and its trials chose, and alignment."""
    return re.sub(" +", " ", UNSTABLE.sub("#", text))


def without_comment(line):
    return re.sub(r"(^|\s+)#.*", "", line)


def is_left_out(page, text):
    return any(page == entry.page and text.startswith(entry.start) for entry in [*ELSEWHERE, *NOT_RUN])


def commands_of(block):
    """Each command with the lines that it is shown to print."""
    if block.language == "sh":
        return [(command, []) for line in block.text.splitlines() if (command := without_comment(line))]
    runs = [run.splitlines() for run in re.split(r"(?m)^\$ ", block.text)[1:]]
    return [(without_comment(command), shown) for command, *shown in runs]


def setUpModule():
    """Makes the folder that each page starts with: files/, ./program, and as much of a checkout as blocks name."""
    global SCRATCH, START
    SCRATCH = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    START = shutil.copytree(Path(__file__).parent / "files", SCRATCH / "start")
    (SCRATCH / "bin").mkdir()
    for name, path in [("cc", os.environ["CC"]), ("c++", os.environ["CXX"]), ("claro", BUILD / "bin/claro")]:
        (SCRATCH / "bin" / name).symlink_to(path)
    for folder in ["build", "docs", "empty", "scripts/lib"]:
        (START / folder).mkdir(parents=True)
    for folder in ["bin", "etc", "examples", "lib", "libexec", "tools"]:
        (START / "build" / folder).symlink_to(BUILD / folder)
    for path in ["scripts/demo", "scripts/lib/chart.py", "scripts/lib/common.sh"]:
        shutil.copy(SOURCE / path, START / path)
    with open(START / "scripts/lib/common.sh", "a") as common:
        common.write("need() { :; }\nbuild() { :; }\n")
    shutil.copytree(SOURCE / "tests/compiler", START / "tests/compiler",
                    ignore=lambda folder, names: [name for name in names if not is_named(Path(folder, name))])
    first_program, = [block for page in MANUAL for block in page.blocks if block.text.startswith("// scale.c\n")]
    (START / "program.c").write_text(first_program.text)
    subprocess.run([os.environ["CC"], "-g", "program.c", "-lOpenCL", "-o", "program"], cwd=START, check=True)


def is_named(path):
    return any(str(path.relative_to(SOURCE)) in block.text for page in MANUAL for block in page.blocks)


class Blocks(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = shutil.copytree(START, SCRATCH / self._testMethodName, symlinks=True)

    def shell(self, script, machine=None, status=0):
        environment = {"PATH": f"{SCRATCH}/bin:/usr/bin:/bin", "HOME": str(SCRATCH), "LC_ALL": "C.UTF-8",
                       "SOURCE": str(SOURCE), "BUILD": str(BUILD), "CUDA_VISIBLE_DEVICES": "-1",
                       "OCL_ICD_VENDORS": os.environ["OCL_ICD_VENDORS"], **(machine or {})}
        result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder, text=True, timeout=120,
                                env={name: value for name, value in environment.items() if value is not None},
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode, status, f"\n{script}\nprinted:\n{result.stdout}")
        return result.stdout

    def expect(self, shown, said):
        lines = iter(stable(said).splitlines())
        for line in filter(None, shown):
            pattern = ".*".join(map(re.escape, stable(line).strip().split("...")))
            if line != "..." and not any(re.fullmatch(pattern, each.strip()) for each in lines):
                self.fail(f"this line is missing or out of order:\n{line}\nfrom:\n{said}")

    def runnable(self, command):
        self.assertNotRegex(command, NEEDS_ROOT_OR_NETWORK, "it needs an entry in exceptions.py")
        for written, instead in STAND_INS:
            command = re.sub(written, instead, command)
        return command.replace(" && ", "; ")  # `bash -e` overlooks a failure before &&

    def try_block(self, block, later):
        recipe, = [each for each in RECIPES if each.covers(block)] or [Recipe(block.page, "")]
        commands = [each for each in commands_of(block) if not is_left_out(block.page, each[0])]
        if is_left_out(block.page, block.text) and block.language != "sh":
            return
        if recipe.saved_as:
            (self.folder / recipe.saved_as).write_text(block.text)
            self.shell(recipe.script, recipe.machine)
        elif recipe.script:
            self.expect(block.text.splitlines(), self.shell(recipe.script, recipe.machine, *recipe.statuses))
        elif block.language == "sh":
            self.shell("\n".join(self.runnable(command) for command, _ in commands), recipe.machine)
        elif block.text.startswith("$ "):
            for (command, shown), status in zip(commands, recipe.statuses or [0] * len(commands), strict=True):
                self.expect(shown, self.shell(self.runnable(command), recipe.machine, status))
        elif name := FILE_NAME.match(block.text):
            (self.folder / name[1]).write_text(block.text)
            self.assertIn(name[1], [word for each in later for command, _ in commands_of(each)
                                    for word in command.split()], "no command uses this file")
        else:
            self.fail("no rule covers this block: add one to recipes.py")

    def try_page(self, page):
        if page.name in PREPARATIONS:
            self.shell(PREPARATIONS[page.name])
        for index, block in enumerate(page.blocks):
            with self.subTest(str(block)):
                self.try_block(block, page.blocks[index + 1:])

    def test_each_rule_has_a_block(self):
        blocks = [block for page in MANUAL for block in page.blocks]
        self.assertEqual([each for each in RECIPES if sum(map(each.covers, blocks)) != 1], [])
        texts = [(block.page, text) for block in blocks for text in [block.text, *dict(commands_of(block))]]
        self.assertEqual([entry for entry in [*ELSEWHERE, *NOT_RUN]
                          if not any(page == entry.page and text.startswith(entry.start) for page, text in texts)], [])

    def test_what_runs_elsewhere_is_there(self):
        self.assertEqual([entry for entry in ELSEWHERE if entry.name not in (SOURCE / entry.file).read_text()], [])

    def test_a_wrong_block_fails(self):
        for language, text in [("rust", "fn main() {}\n"), ("", "some output\n"), ("c", "// unused.c\n"),
                               ("sh", "claro run --absent -- ./program\ntrue\n"), ("sh", "sudo --version\n"),
                               ("console", "$ false\n"), ("console", "$ echo one; echo two\ntwo\none\n")]:
            with self.subTest(text), self.assertRaises(AssertionError):
                self.try_block(Block("new.md", 1, language, text), [])


for each in MANUAL:
    if each.blocks:
        setattr(Blocks, "test_" + re.sub(r"\W", "_", each.name), lambda self, page=each: self.try_page(page))

if __name__ == "__main__":
    unittest.main()
