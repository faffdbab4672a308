"""The wheel that `scripts/package` has made, beside PyPI's PyOpenCL and the system's PoCL.

`scripts/test-long wheel` runs both.
"""

import json
import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from running import SOURCE, manual_block, run

WHEEL, = SOURCE.glob("build/packages/*.whl")
POCL = "Portable Computing Language"
PROGRAM = """
import numpy, pyopencl as cl, pyopencl.array
print(sorted(platform.name for platform in cl.get_platforms()))
[claro] = [platform for platform in cl.get_platforms() if platform.name == "Claro"]
queue = cl.CommandQueue(cl.Context(claro.get_devices()[:1]))
values = cl.array.to_device(queue, numpy.arange(64, dtype="f"))
source = "kernel void twice(global float* a) { a[get_global_id(0)] *= 2; }"
cl.Program(queue.context, source).build().twice(queue, (COUNT,), None, values.data)
print("element", values.get()[21])
"""
SOUND, FAULTY = PROGRAM.replace("COUNT", "64"), PROGRAM.replace("COUNT", "65")


class Home:
    """A new user, who has set nothing of OpenCL's."""

    def __init__(self, keep):
        self.folder = Path(keep(tempfile.TemporaryDirectory())) / "my home"
        self.folder.mkdir()
        self.prefix = self.folder / ".local"
        self.environment = {"HOME": str(self.folder), "PATH": f"{self.prefix}/bin:/usr/bin:/bin"}

    def run(self, *words, status=0, **variables):
        return run(*words, status=status, cwd=self.folder, env={**self.environment, **variables})

    def pip(self, *words, status=0):
        return run(self.prefix / "bin/python", "-m", "pip", *words, status=status)

    def files(self):
        return set(self.prefix.rglob("*"))


def home_with_environment(keep):
    home = Home(keep)
    run(sys.executable, "-m", "venv", home.prefix)
    return home


class InEnvironment(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.home = home_with_environment(cls.enterClassContext)
        cls.home.pip("install", "--no-compile", WHEEL, "pyopencl")

    def test_pyopencl_finds_claro_beside_the_systems_drivers(self):
        self.assertRegex(self.home.run("python", "-c", SOUND), f"'Claro', .*'{POCL}'.*\nelement 42.0\n")

    def test_a_check_names_the_bug_and_the_line_of_python(self):
        self.assertIn("no findings", self.home.run("claro", "run", "--check", "--", "python", "-c", SOUND))
        said = self.home.run("claro", "run", "--check", "--", "python", "-c", FAULTY, status=1)
        for part in ["['Claro']", "[kernel-out-of-bounds]", "<string>:8"]:
            self.assertIn(part, said)

    def test_a_trace_has_the_kernel_and_hides_no_driver(self):
        self.assertIn(POCL, self.home.run("claro", "trace", "-o", "t.json", "--", "python", "-c", SOUND))
        self.assertRegex(self.home.run("claro", "report", "t.json"), r"\btwice +1\b")

    def test_claro_is_listed_once_where_the_system_has_no_driver(self):
        for command in [[], ["claro", "run", "--"], ["claro", "run", "--layer-only", "--"]]:
            self.assertIn("['Claro']\nelement 42.0",
                          self.home.run(*command, "python", "-c", SOUND, OCL_ICD_VENDORS=str(self.home.folder)))

    def test_a_program_on_the_systems_loader_gets_it_from_claro_run(self):
        self.assertRegex(self.home.run("claro", "run", "--", "clinfo", "-l"), rf"(?s){POCL}.*Platform #\d: Claro\n")
        self.assertIn("Platform #0: Claro", self.home.run("claro", "run", "--device", "claro", "--", "clinfo", "-l"))

    def test_the_doctor_sees_it_as_pyopencl_does(self):
        report = json.loads(self.home.run("claro", "doctor", "--json", "--", "python", "-c", SOUND))
        sources = {driver["library"]: driver["registered_by"] for driver in report["drivers"]}
        library = self.home.prefix / "lib/claro-opencl/lib/libclaro.so"
        self.assertRegex(sources[str(library)], r"/pyopencl/\.libs/claro\.icd$")


class Installing(unittest.TestCase):
    def test_uninstalling_leaves_nothing(self):
        home = home_with_environment(self.enterContext)
        before = home.files()
        home.pip("install", WHEEL)
        self.assertIn(f"claro {WHEEL.name.split('-')[1]} ", home.run("claro", "--version"))
        self.assertIn("No module named 'pyopencl'", home.run("python", "-c", "import pyopencl", status=1))
        home.pip("uninstall", "--yes", "claro-opencl")
        self.assertEqual(home.files() - before, set())

    def test_as_the_manual_says(self):
        home = Home(self.enterContext)
        (home.folder / "build").mkdir()
        (home.folder / "build/packages").symlink_to(WHEEL.parent)
        (home.folder / "program").symlink_to(shutil.which("clinfo"))
        pip_settings = {name: value for name, value in os.environ.items() if re.match(r"(?i)pip_|https?_proxy", name)}
        self.assertIn("'Claro'", home.run("bash", "-ec", manual_block("docs/install.md", "-m venv"), **pip_settings))
        readme = manual_block("README.md", "pip install").replace("scripts/package", ":")
        self.assertRegex(home.run("bash", "-ec", readme, **pip_settings), "Platform Name +Claro")

    def test_for_one_user(self):
        home, tools = Home(self.enterContext), Home(self.enterContext).prefix
        run(sys.executable, "-m", "venv", "--system-site-packages", tools)
        run(tools / "bin/python", "-m", "pip", "install", "--user", "--no-compile", "--ignore-installed", WHEEL,
            "pyopencl", env={**os.environ, "PYTHONUSERBASE": str(home.prefix)})
        self.assertIn("element 42.0", home.run(sys.executable, "-c", SOUND))
        home.run("claro", "run", "--check", "--", sys.executable, "-c", FAULTY, status=1)

    def test_a_build_that_fails_names_debians_packages(self):
        home = home_with_environment(self.enterContext)
        source = home.folder / "source"
        shutil.copytree(SOURCE, source, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
        presets = source / "CMakePresets.json"
        presets.write_text(presets.read_text().replace("clang++-22", "absent-compiler"))
        self.assertRegex(home.pip("install", source, status=1), r"apt-get install .*clang-22 .*zlib1g-dev\n")


if __name__ == "__main__":
    unittest.main()
