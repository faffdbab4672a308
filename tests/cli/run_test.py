"""How `claro run` attaches, chooses a device and reports. The rules have tests of their own."""

import json
import os
import pty
import subprocess
import sys
import unittest
from pathlib import Path

from run_case import CLARO, SUBJECT, Case

PLAIN_LOADER = os.environ["PLAIN_LOADER"]
SYSTEM_LOADER = "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1"
FRONTS: list[list[str]] = [[], ["--layer-only"]]
ASK_FOR_PLATFORMS = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).clGetPlatformIDs(0, None, None))"


class Attaching(Case):
    def test_each_front_sees_a_call_once(self) -> None:
        for words in [*FRONTS, ["--", CLARO, "run", "--json", str(self.folder / "inner.json")]]:
            with self.subTest(words):
                self.claro(*words, "--", SUBJECT, "fail")
                if CLARO in words:
                    self.report = json.loads((self.folder / "inner.json").read_text())
                self.assertEqual(self.out, "status -61\n")
                self.assertEqual(self.findings("call", "code_name", "count"),
                                 [("clCreateBuffer", "CL_INVALID_BUFFER_SIZE", 1)])
                self.assertEqual([each["program"] for each in self.report["processes"]], ["run_subject"])

    def test_the_children_of_a_script_share_one_summary(self) -> None:
        self.claro("sh", "-c", 'cd /; for i in 1 2 3; do "$0" fail & done; wait', SUBJECT)
        self.assertEqual((len(self.report["processes"]), self.findings("count")), (3, [(3,)]))

    def test_the_program_keeps_the_loader_that_it_would_have_had(self) -> None:
        search = f"{self.folder}:{Path(PLAIN_LOADER).parent}"
        for name, path, code in (("libOpenCL.so.1", "", -30), ("libOpenCL.so.1", search, -6),
                                 (SYSTEM_LOADER, search, -30), (PLAIN_LOADER, "", -6)):
            with self.subTest(name=name, path=path):
                self.claro("env", f"LD_LIBRARY_PATH={path}", sys.executable, "-c", ASK_FOR_PLATFORMS, name)
                self.assertEqual((self.out, self.findings("call", "code")), (f"{code}\n", [("clGetPlatformIDs", code)]))

    def test_a_missing_loader_stays_missing(self) -> None:
        self.claro(sys.executable, "-c", ASK_FOR_PLATFORMS, str(self.folder / "libOpenCL.so.1"), status=1)
        self.assertIn("cannot open shared object file", self.err)

    def test_a_function_that_only_the_loader_has_is_still_found(self) -> None:
        self.claro(sys.executable, "-c", "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).clFromTheFuture())",
                   os.environ["LATER_LOADER"])
        self.assertEqual(self.out, "42\n")

    def test_a_renamed_loader_is_known_by_its_exports(self) -> None:
        renamed = self.folder / "libOpenCL-1a2b.so.1"
        renamed.write_bytes(Path(SYSTEM_LOADER).read_bytes())
        self.claro(sys.executable, "-c", ASK_FOR_PLATFORMS, str(renamed))
        self.assertEqual(self.findings("call", "count"), [("clGetPlatformIDs", 1)])
        (self.folder / "stale.icd").write_text("libgone.so\n")
        count = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))"
        self.claro(sys.executable, "-c", count, str(renamed), OCL_ICD_VENDORS=str(self.folder))
        self.assertEqual(self.findings("rule"), [("platform-not-found",)])

    def test_a_second_loader_is_listed_as_not_checked(self) -> None:
        renamed = self.folder / "libOpenCL-1a2b.so.1"
        renamed.write_bytes(Path(SYSTEM_LOADER).read_bytes())
        ask_each = "import ctypes, sys; [ctypes.CDLL(each).clGetPlatformIDs(0, None, None) for each in sys.argv[1:]]"
        for first, second in ((str(renamed), SYSTEM_LOADER), (SYSTEM_LOADER, str(renamed))):
            self.claro(sys.executable, "-c", ask_each, first, second)
            self.assertIn(f"not checked: calls through {second}, the second loader", self.err)
        self.claro(sys.executable, "-c", ask_each, SYSTEM_LOADER, "libOpenCL.so.1", "libOpenCL.so")
        self.assertNotIn("second loader", self.err)

    def test_it_attaches_when_the_loader_finds_no_platform(self) -> None:
        (self.folder / "stale.icd").write_text("libgone.so\n")
        self.claro(SUBJECT, "list", OCL_ICD_VENDORS=str(self.folder))
        self.assertIn("platforms=0", self.out)
        self.assertIn(-1001, [each["code"] for each in self.report["findings"]])

    def test_the_users_layers_stay(self) -> None:
        for words in FRONTS:
            self.claro(*words, SUBJECT, "read", OPENCL_LAYERS=os.environ["FAULTY_LAYER"], FAULT="wrong")
            self.assertEqual((self.out, self.report["attached"]), ("read 64\n", True))

    def test_a_program_with_a_sanitizer_still_starts(self) -> None:
        program = self.folder / "sanitized"
        source = "int main(void) { return 0; }"
        subprocess.run([os.environ["CXX"], "-xc++", "-", "-Wl,--no-as-needed", "-l:liblsan.so.0", "-o", program],
                       input=source, text=True, check=True)
        self.claro(str(program), LSAN_OPTIONS="detect_leaks=0", LD_PRELOAD="")  # a process has room for one sanitizer
        self.assertIn("--layer-only", self.err)

    def test_it_says_when_it_never_attached(self) -> None:
        self.claro("env", "-i", SUBJECT, "print")
        self.assertIn("never attached", self.err)
        self.claro("--strict", "true", status=1)
        self.assertFalse(self.report["attached"])


class Choosing(Case):
    def two_platforms(self) -> dict[str, str]:
        (self.folder / "a.icd").write_text(Path(os.environ["OCL_ICD_VENDORS"], "claro.icd").read_text())
        (self.folder / "b.icd").write_text(os.environ["QUIRK_DRIVER"] + "\n")
        return {"OCL_ICD_VENDORS": str(self.folder), "QUIRK": "gpu"}

    def test_the_chosen_device_is_the_only_one_even_for_null_platforms(self) -> None:
        for front in FRONTS:
            for selector, seen in (("gpu", "gpus=1 context=1 context_gpu=1"),
                                   ("cpu", "gpus=0 context=1 context_gpu=0 first=Claro")):
                with self.subTest(front=front, selector=selector):
                    self.claro(*front, "--device", selector, SUBJECT, "list", status=0, **self.two_platforms())
                    self.assertIn("platforms=1 " + seen, self.out)

    def test_the_flag_wins_over_the_setting(self) -> None:
        self.claro(SUBJECT, "list", status=0, CLARO_DEVICE="claro", **self.two_platforms())
        self.assertIn("platforms=1 gpus=0", self.out)
        self.claro("--device=best", SUBJECT, "list", status=0, CLARO_DEVICE="claro", **self.two_platforms())
        self.assertIn("platforms=1 gpus=1", self.out)

    def test_the_list_that_hides_claro_from_sycl_is_lifted_unless_the_user_has_set_one(self) -> None:
        show = ("--device=claro", "printenv", "SYCL_DEVICE_ALLOWLIST")
        self.claro(*show, status=0)
        self.assertEqual(self.out, "BackendName:opencl\n")
        self.claro(*show, status=0, SYCL_DEVICE_ALLOWLIST="DeviceType:cpu")
        self.assertEqual(self.out, "DeviceType:cpu\n")

    def test_no_match_lists_the_devices(self) -> None:
        self.claro("--device", "abacus", SUBJECT, "list")
        self.assertEqual(self.out, "platforms=0 gpus=0 context=0 context_gpu=0 first=\n")
        self.assertRegex(self.err, r"no device matches 'abacus'.*\n  0:0 .*Claro")
        self.assertIn("so every platform is hidden", self.err)

    def test_as_gpu_shows_claros_cpu_alone_and_as_a_gpu(self) -> None:
        pocl = "/etc/OpenCL/vendors/pocl.icd"
        for check in ([], ["--check"]):
            self.claro("--as", "gpu", *check, "--", SUBJECT, "list", status=0, OCL_ICD_VENDORS=pocl)
            self.assertEqual(self.out, "platforms=1 gpus=1 context=1 context_gpu=1 first=Claro\n")

    def test_claro_is_added_only_on_request_or_if_there_is_no_driver(self) -> None:
        pocl = "/etc/OpenCL/vendors/pocl.icd"
        for device, vendors, added in (("", pocl, False), ("claro", pocl, True), ("", str(self.folder), True)):
            with self.subTest(device=device, vendors=vendors):
                self.claro(SUBJECT, "list", CLARO_DEVICE=device, OCL_ICD_VENDORS=vendors)
                self.assertEqual(("first=Claro" in self.out, "adding Claro's driver" in self.err), (added, added))


class AddingOptions(Case):
    def test_builds_get_them_and_the_program_is_told_its_own(self) -> None:
        for vendors in (os.environ["OCL_ICD_VENDORS"], "/etc/OpenCL/vendors/pocl.icd"):
            with self.subTest(vendors):
                self.claro("--options", "-DADDED=short", "--options=-cl-denorms-are-zero", SUBJECT, "options",
                           status=0, OCL_ICD_VENDORS=vendors)
                self.assertEqual(self.out, "12 [-D OWN=10]\n22 []\n")
                self.claro(SUBJECT, "options", status=0, OCL_ICD_VENDORS=vendors, CLARO_BUILD_OPTIONS="-DADDED=0L ")
                self.assertEqual(self.out, "18 [-D OWN=10]\n28 []\n")

    def test_quotes_reach_the_driver(self) -> None:
        self.claro("--options", """-D 'ADDED="a -g b"'""", SUBJECT, "options")
        self.assertEqual(self.out, "17 [-D OWN=10]\n27 []\n")

    def test_a_trace_shows_what_each_step_got(self) -> None:
        path = self.folder / "trace.json"
        subprocess.run([CLARO, "trace", "-o", path, "--options", "-w -cl-finite-math-only", SUBJECT, "options"],
                       capture_output=True, check=True)
        for options in ("-D OWN=10 -w -cl-finite-math-only", "-create-library", "-cl-finite-math-only"):
            self.assertIn(f'"{options}"', path.read_text())

    def test_a_bad_one_is_named(self) -> None:
        self.claro("--options", "-cl-wrong", SUBJECT, "bad-source")
        self.assertEqual(self.findings("rule"), [("build-options",)])
        self.assertIn("-cl-wrong", self.err)

    def test_cached_binaries_are_kept_apart_by_the_version(self) -> None:
        versions = set()
        for options in ("", "-w", "-g", "-w"):
            self.claro(SUBJECT, "version", CLARO_BUILD_OPTIONS=options, status=0)
            versions.add(self.out)
        self.assertEqual(len(versions), 3)


class Reporting(Case):
    def test_the_caller_is_the_programs_own_line(self) -> None:
        self.claro(SUBJECT, "fail")
        source = Path(__file__).with_name("run_subject.cpp").read_text().splitlines()
        line = 1 + next(i for i, text in enumerate(source) if "the failing line" in text)
        self.assertIn(f"make_empty_buffer() (run_subject.cpp:{line})", self.err)
        self.assertEqual(self.findings("caller")[0][0]["line"], line)

    def test_a_call_in_a_header_is_placed_there(self) -> None:
        (self.folder / "helper.h").write_text("int clFinish(void*);\nstatic int finish(void) { return clFinish(0); }\n")
        (self.folder / "main.c").write_text('#include "helper.h"\nint main(void) { return !finish(); }\n')
        for level in ["-O0", "-O2"]:
            subprocess.run(["gcc", "-g", level, "main.c", "-lOpenCL"], cwd=self.folder, check=True)
            self.claro(str(self.folder / "a.out"))
            self.assertIn("in finish (helper.h:2)", self.err)

    def test_probes_are_shown_if_the_program_then_fails(self) -> None:
        self.claro("--device", "cpu", SUBJECT, "list", "probe", "_exit", status=3)
        self.assertNotIn("no findings", self.err)
        self.assertRegex(self.err, r"clGetDeviceIDs.*\n.*CL_DEVICE_TYPE_GPU.*\n *fix: ")
        self.assertIn("[query-unknown]", self.err)
        self.claro(SUBJECT, "probe", "launch", "_exit", status=3)
        self.assertNotIn("[query-unknown]", self.err)

    def test_a_program_that_failed_or_gave_up_is_not_called_clean(self) -> None:
        for steps, status, said in (("read _exit", 3, "explains why the program exited with status 3"),
                                    ("read crash", -9, "explains why the program ended"),
                                    ("seek-gpu read divide", -8, "failed after it had asked in vain"),
                                    ("seek-gpu", 0, "made no context after it had asked in vain"),
                                    ("ask-type _exit", 3, "no device whose type it asked is a GPU"),
                                    ("seek-gpu read", 0, "no findings"), ("ask-type", 0, "no findings")):
            with self.subTest(steps):
                self.claro("--device", "cpu", SUBJECT, *steps.split(), status=status)
                self.assertIn(said, self.err)
                self.assertEqual("no findings" in self.err, said == "no findings")
        self.claro("--device", "cpu", SUBJECT, "ask-type", "read", "_exit", status=3)
        self.assertNotIn("GPU", self.err)

    def test_a_crash_after_sizes_as_int_is_not_blamed_on_the_kernel(self) -> None:
        self.claro("--device", "cpu", SUBJECT, "launch-ints", status=-11)
        self.assertEqual(self.findings("id", "kind", "rule"), [(1, "warning", "launch-too-large")])
        self.assertIn("crashed after it had launched a kernel with the range of #1", self.err)

    def test_fix_knows_a_binary_that_was_built_under_it(self) -> None:
        script = ("import pyopencl as cl, sys; c = cl.create_some_context(False); q = cl.CommandQueue(c); "
                  "made = cl.Program(c, sys.argv[1]).build(); "
                  "cl.Program(c, c.devices, made.binaries).build().k(q, (100,), (64,)); q.finish()")
        for body, status, said in [("", 0, "--fix launched it"), ("get_local_id(0);", 1, "uses 'get_local_id'")]:
            for _ in ["cold", "warm"]:
                self.claro("--fix", sys.executable, "-c", script, f"kernel void k() {{ {body} }}", status=status,
                           XDG_CACHE_HOME=str(self.folder))
                self.assertIn(said, self.err)

    def test_without_symbols_there_is_an_offset(self) -> None:
        stripped = self.folder / "stripped"
        subprocess.run(["strip", "-o", stripped, SUBJECT], check=True)
        self.claro(str(stripped), "fail")
        self.assertIn(" in stripped+0x", self.err)

    def test_findings_are_in_order_with_the_output(self) -> None:
        merged = subprocess.check_output([CLARO, "run", SUBJECT, "print", "fail"], stderr=subprocess.STDOUT, text=True)
        self.assertRegex(merged, r"(?s)^printed\nclaro: error #1 .*\nstatus -61\nclaro: summary")

    def test_repeats_fold_and_survive_a_sudden_end(self) -> None:
        for ending, status in (("print", 0), ("_exit", 3), ("crash", -9)):
            with self.subTest(ending):
                self.claro(SUBJECT, "fail-often", ending, status=status)
                self.assertEqual((self.err.count("claro: error"), self.findings("count")), (1, [(1000,)]))
                self.assertRegex(self.err, r"first error: #1 clCreateBuffer.*, 1000 times")
                self.assertEqual("leaks are unknown" in self.err, status != 0)

    def test_the_summary_leads_with_the_first_error(self) -> None:
        self.claro(SUBJECT, "ignore", "leak", "reuse")
        self.assertRegex(self.err, r"(?s)claro: summary\n  first error: #1 clCreateBuffer.*"
                                   r"1 consequence.*clEnqueueReadBuffer.*after #1.*"
                                   r"1 use after release.*clGetMemObjectInfo.*1 object never released.*new_buffer")

    def test_probes_exit_handlers_and_forks_are_no_findings(self) -> None:
        for words in FRONTS:
            self.claro(*words, "--strict", SUBJECT, "probe", "read", "fork")
            self.assertEqual(self.err, "claro: no findings\n")
            self.assertEqual([each["kind"] for each in self.report["findings"]], ["probe"])

    def test_a_child_dies_of_its_fault_whatever_was_locked_at_the_fork(self) -> None:
        self.claro(SUBJECT, "launch", "fault-in-child")
        self.assertEqual((self.out, self.err), ("ILL\n", "claro: no findings\n"))

    def test_strict_fails_on_any_finding(self) -> None:
        self.claro("--strict", SUBJECT, "leak", status=1)
        self.assertEqual((self.report["version"], self.report["exit_status"]), (1, 0))

    def test_control_characters_stay_text(self) -> None:
        self.claro(SUBJECT, "bad-source", "bad-option")
        self.assertIn("build log:", self.err)
        self.assertIn(r"\x1b[2J", self.err)
        self.assertNotIn("\033", self.err)

    def test_colour_is_for_terminals(self) -> None:
        for refusal in ("", "1"):
            screen, terminal = pty.openpty()
            subprocess.run([CLARO, "run", SUBJECT, "fail"], stdout=terminal, stderr=terminal,
                           env={**os.environ, "TERM": "xterm", "NO_COLOR": refusal})
            self.assertEqual(b"\033[" in os.read(screen, 4096), not refusal)
            os.close(screen)
            os.close(terminal)

    def test_an_output_spares_what_the_program_reads(self) -> None:
        data = self.folder / "data.txt"
        for tool in (["run", "--json", str(data)], ["trace", "-o", str(data)]):
            for command, source in ((["cat", str(data)], os.devnull), (["dd", f"if={data}"], os.devnull),
                                    (["cat"], str(data))):
                data.write_text("precious")
                with self.subTest(tool=tool, command=command), open(source) as given:
                    result = subprocess.run([CLARO, *tool, "--", *command], stdin=given, capture_output=True)
                    self.assertEqual((result.returncode, data.read_text()), (2, "precious"))
            data.write_text("")
            for _ in ("as mktemp leaves it", "as the last run left it"):
                subprocess.run([CLARO, *tool, "--", "true", data], capture_output=True, check=True)

    def test_wrong_usage(self) -> None:
        for words in (["--"], ["--wrong", "true"], ["--device", "", "true"], ["--json", "/no/such/x", "true"],
                      ["--options", '-I "open', "true"], ["--as", "cpu", "true"], ["--as=gpu", "--device=cpu", "true"]):
            result = subprocess.run([CLARO, "run", *words], capture_output=True)
            self.assertEqual(result.returncode, 2, words)


if __name__ == "__main__":
    unittest.main()
