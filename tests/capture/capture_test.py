"""`claro capture`, and the file that it writes."""

import os
import resource
import signal
import struct
import subprocess
import unittest
from pathlib import Path

from capturing import HEAD, SUBJECT, Capturing
from machine import CLARO, POCL

TWO_KERNELS = """
kernel void add(global float* out, global float* in) { out[get_global_id(0)] += 1; }
kernel void clear(global float* out, global float* in) { in[get_global_id(0)] = 0; }
"""

SPECIALIZED = """
OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
OpDecorate %constant SpecId 1
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %uint
%type = OpTypeFunction %void %pointer %pointer
%constant = OpSpecConstant %uint 2
%k = OpFunction %void None %type
%a = OpFunctionParameter %pointer
%b = OpFunctionParameter %pointer
%entry = OpLabel
OpStore %a %constant
OpReturn
OpFunctionEnd
"""


class Selection(Capturing):
    def test_the_launch_is_the_one_asked_for_and_the_program_is_undisturbed(self):
        command = self.subject(TWO_KERNELS, rounds=5)
        alone = self.execute(*command[1:]).stdout
        self.assertIn(alone, self.capture("--kernel", "a*", "--launch", "3", *command))
        before, after = (struct.unpack_from("f", self.members()[f"memory/0.{when}"])[0] for when in ("before", "after"))
        self.assertEqual((self.manifest()["kernel"], int(before), int(after)), ("add", 2, 3))
        self.assertNotIn("memory/1.after", self.members())
        self.assertEqual(Path("c.zip").stat().st_mode & 0o777, 0o600)
        number, first = self.manifest()["launch"], self.members()
        self.capture("--launch", str(number), *command)
        self.assertEqual(self.members(), first)

    def test_a_launch_that_never_comes_leaves_the_old_file(self):
        Path("c.zip").write_text("old")
        said = self.capture("--kernel", "add", "--launch", "2", *self.subject(TWO_KERNELS), status=1)
        self.assertIn("nothing was captured: the program made 2 launches, 1 of them of add", said)
        self.assertEqual(Path("c.zip").read_text(), "old")

    def test_a_slip_is_refused_before_the_program_runs(self):
        command = self.subject(TWO_KERNELS)
        for words in (["-o", "k.cl"], ["-o", "absent/c.zip"], ["-o", "/dev/null"], ["-o", "."], ["-o", "-"], [],
                      ["-o", "c.zip", "--launch", "0"]):
            self.assertNotIn("sum", self.claro("capture", *words, *command, status=2))

    def test_a_launch_that_crashes_is_kept_without_results(self):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        said = self.capture(*self.subject("out[(long)i << 38] = 1;"), status=-signal.SIGSEGV)
        self.assertIn("without results", said)
        self.assertEqual(self.status_of_replay(status=1), "crashed")
        self.assertIn("kernel-out-of-bounds", self.claro("replay", "--check", "c.zip", status=1))

    def test_a_file_is_whole_or_absent(self):
        self.capture("--", SUBJECT, "large", "4")  # fills the kernel cache
        os.remove("c.zip")
        result = subprocess.run(["prlimit", "--fsize=2000000", CLARO, "capture", "-o", "c.zip", SUBJECT, "large", "4"],
                                capture_output=True, text=True, env=self.environment)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("File too large", result.stderr)
        self.assertEqual(list(self.folder.glob("c.zip*")), [])

    @unittest.skipIf(os.environ.get("SANITIZED"), "the sanitizer has memory of its own")
    def test_memory_stays_within_the_launchs_own(self):
        def peak_mib(*command):
            process = subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL,
                                       stderr=subprocess.DEVNULL)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            self.assertEqual(process.returncode, 0)
            return usage.ru_maxrss / 1024

        self.assertLess(peak_mib(CLARO, "capture", "-o", "c.zip", SUBJECT, "large", "128"), 128 + 40)
        self.assertLess(peak_mib(CLARO, "replay", "--runs", "1", "c.zip"), 128 + 40)


class Contents(Capturing):
    def test_each_kind_of_argument_is_kept_as_it_was(self):
        self.capture("--", SUBJECT, "objects")
        manifest = self.manifest()
        arguments = {each["name"]: each for each in manifest["arguments"]}
        memory = {name: manifest["memories"][each["memory"]] for name, each in arguments.items() if "memory" in each}
        self.assertEqual(arguments["same"]["memory"], arguments["whole"]["memory"])
        self.assertEqual((memory["part"]["parent"], memory["part"]["origin"]), (arguments["whole"]["memory"], 1024))
        self.assertEqual((arguments["further"]["memory"], arguments["further"]["offset"]),
                         (arguments["shared"]["memory"], 1024))
        self.assertEqual([memory[name]["kind"] for name in ("block", "shared", "device_only")],
                         ["image", "svm", "device_usm"])
        self.assertEqual([arguments[name]["kind"] for name in ("sampler", "absent", "setting", "scratch")],
                         ["sampler", "null", "value", "local"])
        self.assertEqual(self.status_of_replay(), "exact")
        self.register(pocl=POCL)  # which has no USM
        self.assertEqual(self.status_of_replay("--device", "portable"), "exact")

    def test_headers_are_kept_as_they_were_at_the_build(self):
        os.mkdir("my headers")
        Path("my headers/outer.h").write_text('#include "deleted.h"\n')
        Path("deleted.h").write_text("#define STEP 3\n")
        self.capture(*self.subject(f'#include <outer.h>\n{HEAD} out[i] = STEP; }}', '-I "my headers" -I .'))
        self.assertFalse(Path("deleted.h").exists())
        os.remove("my headers/outer.h")
        self.assertEqual(self.status_of_replay(), "exact")

    def test_a_linked_program_keeps_its_units(self):
        self.capture("--", SUBJECT, "linked")
        self.assertIn(b"float scale(float x);", self.members()["program/1.cl"])
        self.assertEqual(self.status_of_replay(), "exact")

    def test_spirv_keeps_its_constants(self):
        subprocess.run(["spirv-as", "--target-env", "spv1.0", "-o", "k.spv"], input=SPECIALIZED, text=True, check=True)
        self.capture("--", SUBJECT, "il", "k.spv")
        self.assertEqual(self.members()["memory/0.after"][:4], struct.pack("I", 5))
        self.assertEqual(self.status_of_replay(), "exact")

    def test_a_binary_is_traced_to_its_source_or_said_to_be_one(self):
        self.register(pocl=POCL)
        self.capture("--device", "claro", "--", SUBJECT, "own_binary", "k.bin")
        self.assertIn("program/0.cl", self.members())
        self.capture("--device", "claro", "--", SUBJECT, "binary", "k.bin")
        self.assertEqual(self.status_of_replay(), "exact")
        self.assertIn("came as a binary for", self.replay("--device", "portable", status=1)["devices"][0]["problem"])

    def test_caches_of_binaries_are_turned_off(self):
        caches_off = 'test "$PYOPENCL_NO_CACHE,$OPENCV_OPENCL_CACHE_ENABLE" = 1,0 && exec "$@"'
        self.capture("--", "sh", "-c", caches_off, "sh", SUBJECT, "own_binary", "k.bin")
        self.assertIn("program/0.cl", self.members())

    def test_what_cannot_be_captured_is_said(self):
        self.assertIn("'a' holds pointers", self.capture("--", SUBJECT, "pointers", status=1))
        self.assertFalse(Path("c.zip").exists())
        said = self.capture(*self.subject(f"global int calls;\n{HEAD} out[i] = calls; }}", "-cl-std=CL2.0"))
        self.assertIn("not captured: the value of the variable 'calls'", said)
        said = self.capture(*self.subject('#if __has_include("a.h")\n#endif\n' + HEAD + "}"))
        self.assertIn("not captured: which files exist", said)

    def test_a_variable_of_another_unit_is_said(self):
        gap = "not captured: the values of the program's variables"
        self.assertIn(gap, self.capture("--", SUBJECT, "linked_with", "global int n; int next(void) { return ++n; }"))
        self.assertNotIn(gap, self.capture("--", SUBJECT, "linked_with", "constant int n[] = {3, 4};"
                                           "int next(void) { return n[get_global_id(0)]; }"))


class BadFiles(Capturing):
    def setUp(self):
        super().setUp()
        self.capture(*self.subject("out[i] = in[i];"))
        self.whole = Path("c.zip").read_bytes()

    def refusal(self):
        said = self.claro("replay", "c.zip", status=1)
        self.assertRegex(said, r"^claro: c\.zip (is|was) .*\n$")
        Path("c.zip").write_bytes(self.whole)
        return said

    def test_one_that_is_cut_short_or_has_any_byte_changed(self):
        for place in [*range(0, len(self.whole), 397), 10, *range(len(self.whole) - 60, len(self.whole), 5)]:
            Path("c.zip").write_bytes(self.whole[:place])
            self.refusal()
            Path("c.zip").write_bytes(self.whole[:place] + bytes([self.whole[place] ^ 1]) + self.whole[place + 1:])
            self.refusal()

    def test_one_that_is_packed_again_or_is_of_a_later_version(self):
        self.repack(lambda manifest: None, seal=False)
        self.assertIn("altered or packed again", self.refusal())
        self.repack(lambda manifest: manifest.update(version=2, arguments=0), seal=False)
        self.assertIn("from a later Claro: its format has version 2", self.refusal())

    def test_one_that_contradicts_itself(self):
        for change, said in [(lambda it: it["arguments"][0].update(memory=9), "names a memory that is not there"),
                             (lambda it: it["memories"][0].update(bytes=1 << 40), "memory/0.before is not as"),
                             (lambda it: it["memories"][0].update(parent=0), "does not come after its parent"),
                             (lambda it: it["range"].update(local=[-1]), "range/local/0 is not a number"),
                             (lambda it: it.pop("kernel"), "lacks 'kernel'")]:
            self.repack(change)
            self.assertIn(said, self.refusal())

    def test_keys_and_members_that_are_not_known_are_passed_over(self):
        self.repack(lambda manifest: manifest.update(later=[1]), **{"../outside": b"x", f"{self.folder}/inside": b"x"})
        self.environment["TMPDIR"] = str(self.folder)
        before = set(self.folder.iterdir())
        self.assertEqual(self.status_of_replay(), "exact")
        self.assertEqual(set(self.folder.iterdir()), before)


if __name__ == "__main__":
    unittest.main()
