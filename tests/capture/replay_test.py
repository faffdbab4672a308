"""`claro replay`."""

import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from capturing import HEAD, SUBJECT, Capturing
from machine import CLARO, POCL

STORED = Path(__file__).parent.parent / "stored"


class Replay(Capturing):
    def test_version_1_still_runs(self):
        shutil.copy(STORED / "version-1.capture.zip", "c.zip")
        self.assertEqual(self.status_of_replay(), "exact")

    def test_on_every_device(self):
        self.capture(*self.subject('out[i] = in[i] * 3; if (i == 9) printf("nine\\n");'))
        self.register_quirk("spoil-each")
        results = {each["platform"]: each for each in self.replay("--all", status=1)["devices"]}
        self.assertEqual({name: each["status"] for name, each in results.items()},
                         {"Claro": "exact", "Quirk": "different"})
        self.assertGreater(results["Claro"]["seconds"], 0)
        self.assertEqual(self.claro("replay", "c.zip").count("nine\n"), 1)

    def test_with_another_source_or_other_options(self):
        self.capture(*self.subject("out[i] = in[i] * N;", "-D N=2"))
        Path("edited.cl").write_text(f"{HEAD} out[i] = in[i] + in[i]; }}")
        self.assertEqual(self.status_of_replay("--source", "edited.cl"), "exact")
        self.assertEqual(self.status_of_replay("--options", "-DN=2.0f -cl-opt-disable"), "exact")
        self.assertEqual(self.status_of_replay("-D", "N=2.0001f", status=1), "different")
        self.assertEqual(self.status_of_replay("-D", "N=2.0001f", "--tolerance", "1e-4"), "rounding")
        self.assertEqual(self.replay("--global", "250", status=1)["devices"][0]["difference"]["count"], 6)
        self.assertIn("undeclared identifier", self.replay("--options", "-w", status=1)["devices"][0]["build_log"])
        for words in ("--local 8x8", "--source absent.cl", "--device nothing", "--tolerance x", "--tune --all"):
            self.claro("replay", "c.zip", *words.split(), status=2)

    def test_options_of_another_vendor_are_left_out(self):
        self.capture(*self.subject("out[i] = N;", '-cl-nv-verbose -D "N=(2)" -fbin-llvmir'))
        self.register(pocl=POCL)
        self.assertEqual(self.status_of_replay("--device", "portable"), "exact")

    def test_a_kernel_that_hangs(self):
        self.capture(*self.subject("while (((volatile global float*)out)[i] > LIMIT) {}", "-DLIMIT=2"))
        self.assertEqual(self.status_of_replay("-DLIMIT=0", "--timeout", "1", status=1), "timed_out")
        self.assertIn("killed at its --timeout",
                      self.claro("replay", "c.zip", "-DLIMIT=0", "--check", "--timeout", "1", status=124))
        os.mkdir("temporary")
        with subprocess.Popen([CLARO, "replay", "c.zip", "-DLIMIT=0"], stdout=subprocess.PIPE,
                              env={**self.environment, "TMPDIR": "temporary"}) as process:
            assert process.stdout and process.stdout.readline() and os.listdir("temporary")
            process.terminate()
        self.assertEqual((process.returncode, os.listdir("temporary")), (-signal.SIGTERM, []))

    def test_results_that_rounding_could_hide_anything_in_do_not_pass(self):
        self.capture(*self.subject("float x = in[i]; for (int n = 0; n < 99; ++n) x = STEP; out[i] = x;",
                                   "-DSTEP=3.9f*x*(1-x)"))
        self.assertEqual(self.status_of_replay("-DSTEP=3.9f*(x-x*x)", status=1), "sensitive")

    def test_no_type_hides_a_difference(self):
        for declaration, statement, element in [
                ("union { float f; int i; }", "out->i = N", "out[0].i"),
                ("union { float f[2]; double d; }", "out->f[0] = N", "out[0][0]"),
                ("union { struct { char a; long b; } s; int i[2]; }", "out->i[1] = N", "out[0][4]"),
                ("struct { char c; uint a : 4, b : 20; }", "out->b = N << 12", "out[0].b[1]"),
                ("union { float4 v; float s[4]; }", "out->s[1] = N", "out[0].v.s1"),
                ("struct { long a; char n; char more[]; }", "out->more[0] = N", "the bytes of out[9]"),
                ("float", "vstore8((float8)as_float(100 * N), 0, out)", "out[0]")]:
            self.capture(*self.subject(f"typedef {declaration} T; kernel void k(global T* out, global float* in) "
                                       f"{{ if (get_global_id(0) == 0) {statement}; }}", "-DN=1"))
            found = self.replay("-DN=1.0000001f" if "double" in declaration else "-DN=2", status=1)
            self.assertEqual(found["devices"][0]["difference"]["element"], element)

    def test_a_nan_is_not_rounding_under_any_options(self):
        self.capture(*self.subject("((global int*)out)[i] = BITS;", "-cl-fast-relaxed-math -DBITS=0x3f800000"))
        self.assertEqual(self.status_of_replay("-DBITS=0x7fc00000", status=1), "different")

    def test_under_the_debugger(self):
        self.capture(*self.subject("out[i] = in[i];"))
        said = subprocess.run([CLARO, "replay", "--debug", "c.zip"], input="break k\nrun\ndelete\ncontinue\n",
                              capture_output=True, text=True, env=self.environment).stdout
        self.assertRegex(said, r"(?s)Breakpoint 1, .*same results")


class Tune(Capturing):
    def test_only_right_results_are_kept(self):
        body = "out[i] = STEP == 2 ? 0 : in[i] + (get_local_size(0) == 32);"
        self.capture(*self.subject(body, "-DSTEP=1", local=64))
        candidates = self.replay("--tune", "-D", "STEP=1,2,4,oops")["candidates"]
        right = [each for each in candidates if each["status"] == "exact"]
        self.assertEqual({(each["macros"][0], *each["local"]) for each in right if each["local"]},
                         {(f"STEP={step}", local) for step in (1, 4) for local in (16, 64, 128, 256)})
        self.assertEqual(candidates[0]["seconds"], min(each["seconds"] for each in right))
        self.assertEqual([each["macros"] for each in candidates if each["status"] == "not_built"], [["STEP=oops"]])
        self.assertIn("best: --local 16 -D STEP=4",
                      self.claro("replay", "c.zip", "--tune", "--local", "16,32", "-DSTEP=4"))

    def test_a_group_that_overruns_an_array_does_not_win(self):
        self.capture(*self.subject("local float t[64]; int l = get_local_id(0); t[l] = in[i]; "
                                   "barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[l];", local=64))
        self.assertIn("0 of 1 candidate", self.claro("replay", "c.zip", "--tune", "--local", "128", status=1))


class EmitC(Capturing):
    def program(self, *words):
        self.claro("replay", "c.zip", "--emit-c", "bug.c", *words)
        self.execute(os.environ["CC"], "-std=c99", "-Wall", "-Wextra", "-Werror", "bug.c", "-o", "bug", "-lOpenCL")
        return "./bug"

    def test_each_kind_of_argument_and_program(self):
        for scenario in ("linked", "objects"):
            self.capture("--", SUBJECT, scenario)
            self.assertIn("the results are as expected", self.execute(self.program()).stdout)
        self.assertEqual(Path("bug.c").stat().st_mode & 0o777, 0o600)
        os.remove("claro.icd")
        self.register(pocl=POCL)
        self.assertIn("Portable", self.execute("./bug").stdout)

    def test_it_fails_on_the_faulty_driver_with_the_results_of_a_sound_one(self):
        self.register_quirk("spoil-each")
        self.capture("--device", "quirk", *self.subject('out[i] = i; /* "??/ \\0 é */'))
        program = self.program("--device", "claro")
        self.assertIn("out[41] is 0.300000012, and should be 41", self.execute(program, status=1).stdout)
        self.execute(program, "Claro")

    def test_a_large_number_does_not_hide_the_fault(self):
        self.register_quirk("spoil-each")
        self.capture("--device", "quirk", *self.subject("out[i] = i == 0 ? 1e9f : 1;"))
        self.assertIn("out[41] is 0.3", self.execute(self.program("--device", "claro"), status=1).stdout)

    def test_it_replaces_no_source_of_the_users(self):
        self.capture(*self.subject("out[i] = i;"))
        for path in ("k.cl", "c.zip"):
            self.claro("replay", "c.zip", "--emit-c", path, status=2)


if __name__ == "__main__":
    unittest.main()
