"""`claro doctor` on machines with one thing wrong."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

from machine import CLARO, CLARO_DRIVER, POCL, Machine


class Doctor(Machine):
    def doctor(self, *options: str, status: int = 0) -> Any:
        return json.loads(self.execute(CLARO, "doctor", "--json", *options, status=status).stdout)

    def finding(self, report: Any, wanted: str, subject: str = "") -> Any:
        found = [f for f in report["findings"] if f["id"] == wanted and subject in f["subject"]]
        self.assertEqual(len(found), 1, report["findings"])
        return found[0]

    def library(self, name: str, source: str, *flags: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        subprocess.run([os.environ["CXX"], "-shared", "-fPIC", "-nostdlib", "-o", path, "-Wl,--no-as-needed",
                        *flags, "-x", "c", "-"],
                       input=source, text=True, check=True)
        return path

    def test_sound_drivers_have_no_fault(self) -> None:
        self.register(pocl=POCL, claro=CLARO_DRIVER)
        report = self.doctor()
        self.assertEqual(report["loader"]["kind"], "ocl-icd")
        self.assertEqual([driver["status"] for driver in report["drivers"]], ["loaded", "loaded"])
        self.assertGreaterEqual(min(p["devices"][0]["largest_group"] for p in report["platforms"]), 1024)

    def test_each_quirk_is_named(self) -> None:
        for words, status, wanted, text in (
                ("item-sizes", 1, "item-sizes-exceed-group", "at most 256"),
                ("false-limit", 1, "group-limit-false", "at most 128"),
                ("kernel-limit", 0, "kernel-limit-lower", "at most 128"),
                ("shallow-z", 1, "item-size-false", "[2] at most 64"),
                ("short-local", 1, "local-memory-false", "at most 16384"),
                ("big-buffers", 1, "allocation-exceeds-memory", "below"),
                ("false-feature", 1, "feature-does-not-compile", "cl_khr_fp16"),
                ("launch-crash", 1, "probe-crash", "update"),
                ("no-devices", 0, "platform-no-device", "quirk.icd"),
                ("crash-on-load", 1, "driver-crash", "quirk.icd")):
            with self.subTest(words):
                self.register_quirk(words)
                self.assertIn(text, self.finding(self.doctor(status=status), wanted)["fix"])

    def test_a_hang_leaves_the_other_drivers_examined(self) -> None:
        self.register_quirk("hang-on-load")
        report = self.doctor("--timeout", "2", status=1)
        self.finding(report, "driver-hang")
        self.assertEqual([platform["name"] for platform in report["platforms"]], ["Claro"])

    def test_a_cpu_platform_ahead_of_a_gpu(self) -> None:
        self.register_quirk("gpu")
        self.register(claro=CLARO_DRIVER)
        self.assertNotIn("cpu-platform-first", str(self.doctor()["findings"]))
        first, second = (name for name in os.listdir(self.folder) if name.endswith(".icd"))
        (self.folder / first).write_text(CLARO_DRIVER)
        (self.folder / second).write_text(os.environ["QUIRK_DRIVER"])
        self.environment["OCL_ICD_PLATFORM_SORT"] = "none"
        self.assertIn("--device gpu", self.finding(self.doctor(), "cpu-platform-first")["fix"])

    def test_drivers_that_do_not_load(self) -> None:
        needed = self.library("libneeded.so", "int f(void) { return 1; }", "-Wl,-soname,libneeded.so")
        needy = self.library("libneedy.so", "int f(void); int g(void) { return f(); }", str(needed))
        unresolved = self.library("libunresolved.so", "extern int v; int g(void) { return v; }")
        self.register(gone="/no/such.so", empty="", dos=CLARO_DRIVER + "\r", needy=needy, other=needed,
                      unresolved=unresolved, text=__file__)
        report = self.doctor(status=1)
        for wanted, subject in (("icd-stale", "gone"), ("icd-stale", "empty"), ("driver-not-icd", "other"),
                                ("symbol-missing", "unresolved"), ("driver-unloadable", "text")):
            self.finding(report, wanted, f"/{subject}.icd")
        self.assertIn("libneeded.so", self.finding(report, "library-missing")["fix"])
        self.finding(report, "no-platform")
        self.execute("sh", "-c", self.finding(report, "icd-stale", "dos.icd")["fix"])
        self.assertIn("Claro", self.execute("clinfo", "-l").stdout)

    @unittest.skipIf("SANITIZED" in os.environ, "a sanitized claro has loaded libstdc++, so it is no C host")
    def test_a_driver_that_needs_a_newer_cxx_runtime(self) -> None:
        (self.folder / "versions").write_text("GLIBCXX_9.9 { *; };")
        runtime = self.library("new/libstdc++.so.6", "int f(void) { return 0; }", "-Wl,-soname,libstdc++.so.6",
                               f"-Wl,--version-script={self.folder}/versions")
        source = "int f(void); void* clGetExtensionFunctionAddress(const char* name) { return f; }"
        self.register(claro=CLARO_DRIVER,
                      new=self.library("libnew.so", source, str(runtime), f"-Wl,-rpath,{runtime.parent}"))
        report = self.doctor(status=1)
        self.assertIn(f"LD_PRELOAD={runtime}", self.finding(report, "cxx-runtime-too-old")["fix"])
        self.finding(report, "driver-no-platform")
        self.environment["LD_PRELOAD"] = str(runtime)
        self.doctor()

    def test_unregistered_drivers_and_ignored_variables(self) -> None:
        self.library("stray/libamdocl64.so", "int f;")
        self.environment.update(LD_LIBRARY_PATH=str(self.folder / "stray"), OCL_ICD_FILENAMES=POCL,
                                OPENCL_LAYERS="/no/layer.so", CLARO_THREADS="many")
        report = self.doctor(status=1)
        self.finding(report, "driver-unregistered", "stray")
        self.finding(report, "driver-hidden", "pocl.icd")
        self.finding(report, "variable-ignored", "OCL_ICD_FILENAMES")
        self.finding(report, "layer-missing")
        self.finding(report, "setting-ignored")
        self.execute("sh", "-c", self.finding(report, "claro-unregistered")["fix"].partition(": ")[2])
        self.doctor()
        self.environment["OCL_ICD_VENDORS"] = "/no/folder"
        self.finding(self.doctor(status=1), "vendors-missing")

    def test_the_allow_list_of_sycl_is_named_where_it_hides_a_device(self) -> None:
        self.register(pocl=POCL, claro=CLARO_DRIVER)
        runtime = self.library("sycl/libsycl.so.8", "int f;")
        (runtime.parent / "sycl.conf").write_text(
            "# Allowed\nSYCL_DEVICE_ALLOWLIST=BackendName:cuda|DeviceType:gpu|"
            "DeviceType:cpu,PlatformName:{{(Other|Port\\w{1,9}) .*}}\n")
        program = ("--", sys.executable, "-c",
                   f"import ctypes; ctypes.CDLL('{runtime}'); ctypes.CDLL('libOpenCL.so.1')")
        hidden = self.finding(self.doctor(*program), "sycl-device-hidden", "sycl.conf")
        self.assertIn("Claro)", hidden["what"])
        self.assertNotIn("Portable", hidden["what"])
        self.environment["LD_LIBRARY_PATH"] = str(runtime.parent)
        self.finding(self.doctor(), "sycl-device-hidden", "sycl.conf")
        self.environment["SYCL_DEVICE_ALLOWLIST"] = hidden["fix"].partition("=")[2]
        self.assertNotIn("sycl-device-hidden", [finding["id"] for finding in self.doctor(*program)["findings"]])

    def test_files_that_the_user_may_not_open(self) -> None:
        self.register(claro=CLARO_DRIVER, secret=POCL)
        (self.folder / "secret.icd").chmod(0)
        (self.folder / "kfd").touch(mode=0)
        as_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
        result = self.execute(*as_user, CLARO, "doctor", "--device-folder", str(self.folder), status=1)
        self.assertIn(f"warning [device-node-denied] {self.folder}/kfd", result.stdout)
        self.assertIn("error [icd-unreadable]", result.stdout)

    def test_the_loader_of_a_script_that_uses_dlopen(self) -> None:
        self.register(claro=CLARO_DRIVER)
        loader = shutil.copy(self.doctor()["loader"]["path"], self.folder)
        program = f"import ctypes; ctypes.CDLL('{loader}'); open('{self.folder}/ran', 'w')"
        report = self.doctor("--", "env", "OCL_ICD_FILENAMES=x", sys.executable, "-c", program)
        self.assertEqual(report["loader"]["path"], str(loader))
        self.finding(report, "variable-ignored")
        self.assertFalse((self.folder / "ran").exists())

    def test_a_loader_is_known_by_its_exports(self) -> None:
        wheel = self.folder / ".libs"
        wheel.mkdir()
        loader = wheel / "libcompute-0a1b2c3d.so"
        shutil.copy(self.doctor(status=1)["loader"]["path"], loader)
        (wheel / "claro.icd").write_text(CLARO_DRIVER)
        program = f"import ctypes, os; os.environ['OCL_ICD_VENDORS'] = '{wheel}'; ctypes.CDLL('{loader}')"
        report = self.doctor("--", "timeout", "60", "sh", "-c", f'"$0" -c "$1"; touch {self.folder}/ran',
                             sys.executable, program)
        self.assertEqual((report["loader"]["path"], report["loader"]["vendors"]), (str(loader), str(wheel)))
        self.assertFalse((self.folder / "ran").exists())

    def test_programs_that_need_no_loader_do_not_run_on(self) -> None:
        self.register(claro=CLARO_DRIVER)
        program = f"import ctypes; ctypes.CDLL('{CLARO_DRIVER}'); open('{self.folder}/ran', 'w')"
        self.finding(self.doctor("--", sys.executable, "-c", program), "program-own-loader")
        subprocess.run([os.environ["CXX"], "-static", "-o", self.folder / "static", "-xc", "-"], text=True, check=True,
                       input=f'#include <stdio.h>\nint main(void) {{ return !fopen("{self.folder}/ran", "w"); }}')
        (self.folder / "earlier/static").mkdir(parents=True)
        self.environment["PATH"] += f":{self.folder}/earlier:{self.folder}"
        for name in (f"{self.folder}/static", "static"):
            self.assertIn("not run", self.finding(self.doctor("--", name), "program-no-loader")["what"])
        self.assertFalse((self.folder / "ran").exists())

    def test_programs_with_and_without_a_loader(self) -> None:
        self.register(claro=CLARO_DRIVER)
        self.assertEqual(self.doctor("--", "clinfo", "-l")["program"], "clinfo")
        self.assertIn("status 1", self.finding(self.doctor("--", "false"), "program-no-loader")["what"])
        self.assertIn("cannot run", self.execute(CLARO, "doctor", "--", "/no/program", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
