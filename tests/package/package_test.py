"""Claro as users get it: installed, unpacked, and as a dependency."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
import zlib
from pathlib import Path

from running import SOURCE, manual_block, run

BUILD, CMAKE = Path(os.environ["BUILD"]), os.environ["CMAKE"]
NOBODY = 65534
# The libraries that every system has, and the newest symbols of manylinux_2_34, which is RHEL 9.
SYSTEM_LIBRARIES = {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libz.so.1", "ld-linux-x86-64.so.2"}
NEWEST_VERSIONS = {"GLIBC": [2, 34], "GCC": [7, 0, 0], "ZLIB": [1, 2, 9]}
CONSUMER = """
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <claro/claro.hpp>
int main() {
  const cl::Platform platform(claro::best_device().getInfo<CL_DEVICE_PLATFORM>());
  std::puts(platform.getInfo<CL_PLATFORM_NAME>().c_str());
}
"""
PLATFORMS = r"""
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
int main(void) {
  cl_platform_id platforms[4];
  cl_uint count = 0;
  clGetPlatformIDs(4, platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platforms[i], 0};
    char name[100];
    cl_device_id device;
    cl_int by_device, by_type;
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    clReleaseContext(clCreateContext(properties, 1, &device, NULL, NULL, &by_device));
    clReleaseContext(clCreateContextFromType(properties, CL_DEVICE_TYPE_CPU, NULL, NULL, &by_type));
    printf("%s %d %d\n", name, by_device, by_type);
  }
}
"""


def setUpModule():
    global FOLDER, PREFIX, DEB
    FOLDER = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    FOLDER.chmod(0o755)
    tarball, DEB = run(SOURCE / "packaging/make-packages.sh", BUILD, FOLDER / "packages").splitlines()
    PREFIX = FOLDER / "my tools"
    PREFIX.mkdir()
    run("tar", "xf", tarball, "--strip-components=1", "-C", PREFIX)


class Case(unittest.TestCase):
    def setUp(self):
        self.home = Path(tempfile.mkdtemp(dir=FOLDER))
        self.claro = PREFIX / "bin/claro"


class Tarball(Case):
    def as_user(self, *words, status=0, **environment):
        """As an ordinary user, and with the checkout and LLVM hidden where the system lets us do that."""
        hidden = shlex.join([str(SOURCE), *([] if BUILD.is_relative_to(SOURCE) else [str(BUILD)]), "/usr/lib/llvm-22"])
        hide = ["sh", "-c", f'for each in {hidden}; do mount -t tmpfs none "$each" || exit; done; exec "$@"', "sh"]
        if os.geteuid() == 0:
            self.home.chmod(0o777)
            wall, user = ["unshare", "--mount"], ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        else:
            wall, user = ["unshare", "--mount", "--map-root-user"], []
        can_hide = subprocess.run([*wall, *hide, "true"], capture_output=True).returncode == 0
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "OCL_ICD_VENDORS": f"{self.home}/",
                       **environment}
        return run(*([*wall, *hide] if can_hide else []), *user, *words, status=status, cwd=self.home, env=environment)

    def test_a_user_runs_traces_checks_and_compiles(self):
        shutil.copy(BUILD / "examples/blur", self.home)
        right = "The middle element is 512."
        self.assertIn(right, self.as_user("./blur", LD_LIBRARY_PATH=str(PREFIX / "lib"),
                                          OCL_ICD_VENDORS=f"{PREFIX}/etc/OpenCL/vendors/"))
        self.assertIn(f"adding Claro's driver, {PREFIX}/lib/libclaro.so",
                      self.as_user(self.claro, "run", "--", "./blur"))
        self.assertIn("[kernel-out-of-bounds]", self.as_user(self.claro, "run", "--check", "--", "./blur", status=1))
        self.assertIn(right, self.as_user(self.claro, "trace", "-o", "t.json", "--", "./blur"))
        self.assertRegex(self.as_user(self.claro, "report", "t.json"), r"\bblur +1\b")
        (self.home / "k.cl").write_text("kernel void k(global float* a) { *a = sin(*a); }")
        self.as_user(self.claro, "compile", "k.cl")
        self.assertTrue((self.home / "k.clbin").read_bytes().startswith(b"CLAROBIN"))
        self.assertRegex(self.as_user(self.claro, "--version"), r"^claro \d+\.\d+\.\d+ \(LLVM 22\.\d+\.\d+\)\n$")

    def test_nothing_leads_back_to_the_build(self):
        for path in filter(Path.is_file, PREFIX.rglob("*")):
            self.assertNotIn(bytes(BUILD) + b"/", path.read_bytes(), path)

    def test_every_binary_loads_on_glibc_2_34(self):
        binaries = [path for path in PREFIX.rglob("*") if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]
        self.assertIn(PREFIX / "libexec/claro/claro-compiler", binaries)
        for path in binaries:
            headers = run("objdump", "-p", path)
            needed = set(re.findall(r"NEEDED +(\S+)", headers))
            self.assertLessEqual(needed, SYSTEM_LIBRARIES, path)
            self.assertIn("libc.so.6", needed, path)
            for version in re.findall(r"0x\w+ 0x\w+ \d+ (\S+)", headers.partition("Version References:")[2]):
                family, _, number = version.rpartition("_")
                self.assertRegex(number, r"^[\d.]+$", f"{path} needs {version}")
                self.assertLessEqual([int(part) for part in number.split(".")], NEWEST_VERSIONS.get(family, []),
                                     f"{path} needs {version}")

    def test_the_manual_page_is_there(self):
        page = run("zcat", PREFIX / "share/man/man1/claro.1.gz")
        for part in [".SS claro run", r"\-\-check", r"\-\-wrappers", "CLARO_CACHE_DIR"]:
            self.assertIn(part, page)

    def test_every_archive_that_is_linked_in_has_its_notice(self):
        commands = run("ninja", "-C", BUILD, "-t", "commands", "claro_package_contents").splitlines()
        words = {word for line in commands if re.search(r" -o (bin|lib|libexec)/", line) for word in line.split()}
        archives = {word for word in words if re.fullmatch(r"/usr/.*\.a", word)}
        archives |= {run(os.environ["CXX"], f"-print-file-name=lib{word[2:]}.a").strip()
                     for word in words if word.startswith("-l")}
        owners = set(re.findall(r"(?m)^[^:]+", run("dpkg-query", "--search", *map(os.path.realpath, archives))))
        self.assertIn("libarchive-dev", owners)
        self.assertLessEqual(owners, {path.name for path in (PREFIX / "share/doc/claro/notices").iterdir()})
        for name, holder in [("LICENSE", "The Claro project"), ("NOTICES.md", "Sun Microsystems"),
                             ("notices/ConvertUTF.h", "Unicode, Inc."), ("notices/BSD", "The Regents")]:
            self.assertIn(holder, (PREFIX / "share/doc/claro" / name).read_text())

    def test_a_capture_with_a_password_is_refused_without_nettle(self):
        path, member = self.home / "c.zip", zipfile.ZipInfo("capture.json")
        member.extra = b"\x01\x99\x07\x00\x02\x00AE\x03\x00\x00"  # WinZip's AES-256, of stored bytes
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member, bytes(100))
            archive.comment = b"claro-capture crc32=00000000"
        # Both headers of the member get the flag for encryption, and AES as their method.
        start = re.sub(rb"(PK\x03\x04..|PK\x01\x02....)\0{4}", lambda header: header[1] + b"\x01\x00\x63\x00",
                       path.read_bytes()[:-8], flags=re.DOTALL)
        path.write_bytes(start + b"%08x" % zlib.crc32(start))
        self.assertIn("capture.json is not as it was written", run(self.claro, "replay", path, status=1))

    def test_bash_completes_commands_options_and_selectors(self):
        script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _claro; echo "${COMPREPLY[@]}"'
        for words, expected in [(["r"], "run report replay"), (["run", "--ch"], "--check"),
                                (["compile", "--w"], "--wrappers"),
                                (["run", "--device", "r"], "rank"), (["run", "--", "ls", "--c"], "")]:
            offered = run("bash", "-c", script, PREFIX / "share/bash-completion/completions/claro", self.claro, *words)
            self.assertEqual(offered.strip(), expected)


class Installing(Case):
    def test_the_deb_registers_the_driver_and_leaves_nothing_behind(self):
        root, records = self.home / "root", self.home / "dpkg"
        root.mkdir()
        (records / "updates").mkdir(parents=True)
        (records / "status").touch()
        dpkg = ["dpkg", f"--instdir={root}", f"--admindir={records}", "--log=/dev/null",
                "--force-depends,not-root,bad-path"]
        run(*dpkg, "--install", DEB)
        library = (root / "etc/OpenCL/vendors/claro.icd").read_text().strip()
        self.assertEqual(library, "/usr/lib/libclaro.so")
        self.assertIn(f"{root}{library}", run(root / "usr/bin/claro", "run", "--device", "claro", "--", "true"))
        run(*dpkg, "--remove", "claro")
        self.assertEqual(list(root.iterdir()), [])

    def test_cmake_installs_a_driver_that_a_loader_finds(self):
        run(CMAKE, "--install", BUILD, "--prefix", "a b", cwd=self.home)
        vendors = self.home / "a b/etc/OpenCL/vendors"
        self.assertEqual((vendors / "claro.icd").read_text(), f"{self.home}/a b/lib/libclaro.so\n")
        self.assertIn("512", run(BUILD / "examples/blur", env={**os.environ, "OCL_ICD_VENDORS": str(vendors)}))


class PartsOfTheWheel(Case):
    """wheel_test.py has the whole, and needs PyPI."""

    def test_claro_run_lists_claro_after_the_systems_drivers(self):
        tree = shutil.copytree(PREFIX, self.home / "tree", copy_function=os.link)
        shutil.copy(SOURCE / "packaging/wheel/wheel.txt", tree)
        (self.home / "platforms.c").write_text(PLATFORMS)
        run(os.environ["CC"], "platforms.c", "-lOpenCL", cwd=self.home)
        pocl, claro = "Portable Computing Language 0 0\n", "Claro 0 0\n"
        for prefix, words, driver, shown in [
                (PREFIX, ["run"], "libpocl.so.2", pocl),
                (tree, ["run"], "libpocl.so.2", pocl + claro),
                (tree, ["run", "--layer-only"], "libpocl.so.2", pocl + claro),
                (tree, ["trace"], "libpocl.so.2", pocl + claro),
                (tree, ["run", "--device", "1:0"], "libpocl.so.2", claro),
                (tree, ["run"], "libgone.so", claro),
                (tree, ["run"], f"{PREFIX}/lib/libclaro.so", claro)]:
            with self.subTest(prefix=prefix.name, words=words, driver=driver):
                run("sh", "-c", '"$@" -- ./a.out >shown', "sh", prefix / "bin/claro", *words, cwd=self.home,
                    env={**os.environ, "OCL_ICD_VENDORS": driver})
                self.assertEqual((self.home / "shown").read_text(), shown)

    def test_the_launcher_finds_the_command_from_either_end_of_a_link(self):
        for folder in ["env/bin", "env/lib", "links", "cache"]:
            (self.home / folder).mkdir(parents=True)
        (self.home / "env/lib/claro-opencl").symlink_to(PREFIX)
        for launcher, link in [("env/bin/one", "links/one"), ("cache/two", "env/bin/two")]:
            (self.home / link).symlink_to(shutil.copy(BUILD / "tools/claro-launcher", self.home / launcher))
            self.assertEqual(run(self.home / link, "--version"), run(self.claro, "--version"))
        self.assertIn("/lib/claro-opencl/bin/claro: No such file", run(self.home / "cache/two", status=1))

    def test_the_folder_for_the_icd_file_is_not_taken_for_pyopencl(self):
        for folder in ["own", "later"]:
            (self.home / folder / "pyopencl/.libs").mkdir(parents=True)
        shutil.copy(SOURCE / "packaging/wheel/pyopencl.py", self.home / "own")
        python = [sys.executable, "-S", "-c", "import pyopencl; print(pyopencl.part.__file__)"]
        environment = {"PYTHONPATH": f"{self.home}/own:{self.home}/later"}
        self.assertIn("ModuleNotFoundError: No module named 'pyopencl'", run(*python, env=environment, status=1))
        for folder in ["later", "own"]:
            (self.home / folder / "pyopencl/__init__.py").write_text("from pyopencl import part")
            (self.home / folder / "pyopencl/part.py").touch()
            self.assertEqual(run(*python, env=environment), f"{self.home}/{folder}/pyopencl/part.py\n")


class Depending(Case):
    def build(self, text, *options):
        (self.home / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.25)
            project(App CXX)
            add_executable(app app.cpp)
            {text}""")
        run(CMAKE, "-GNinja", "-Bout", *options, cwd=self.home)
        run(CMAKE, "--build", "out", cwd=self.home)
        return run(self.home / "out/app")

    def test_find_package_gives_the_host_library_and_kernels(self):
        (self.home / "blur.cl").write_text('kernel void k(void) { printf("kernel\\n"); }')
        (self.home / "app.cpp").write_text(
            CONSUMER.replace("int main() {", '#include "blur.cl.h"\nint main() { k(claro_1d(1));'))
        text = "find_package(Claro 0.1 REQUIRED)\n" + manual_block("docs/install.md", "find_package(")
        self.assertEqual(self.build(text, f"-DCMAKE_PREFIX_PATH={PREFIX}"), "kernel\nClaro\n")

    def test_pkg_config_gives_the_host_library(self):
        (self.home / "app.cpp").write_text(CONSUMER)
        (self.home / "PREFIX").symlink_to(PREFIX)
        command = manual_block("docs/install.md", "pkg-config").replace("c++ ", '"$CXX" ', 1)
        run("bash", "-c", command, cwd=self.home)
        self.assertEqual(run(self.home / "a.out"), "Claro\n")

    def test_fetch_content_gives_the_host_library_and_builds_nothing_else(self):
        origin = self.home / "origin"
        shutil.copytree(SOURCE, origin, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
        for words in [["init", "-b", "main"], ["add", "."], ["commit", "-m", "Claro"]]:
            run("git", "-c", "user.name=test", "-c", "user.email=test@invalid", *words, cwd=origin)
        (self.home / "app.cpp").write_text(CONSUMER)
        text = manual_block("docs/install.md", "FetchContent").replace("URL", f"file://{origin}")
        self.assertEqual(self.build(text), "Claro\n")
        self.assertEqual([path.name for path in (self.home / "out").rglob("*.cpp.o")], ["app.cpp.o"])


if __name__ == "__main__":
    unittest.main()
