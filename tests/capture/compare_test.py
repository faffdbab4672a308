"""`claro run --compare`, `--nan` and `--capture`."""

import json
import unittest
from pathlib import Path

from capturing import HEAD, SUBJECT, Capturing
from machine import POCL


class Running(Capturing):
    def run_for(self, *words, status=0):
        """The results of the findings, and the whole report."""
        self.said = self.claro("run", "--json", "run.json", *words, status=status)
        self.report = json.loads(Path("run.json").read_text())
        self.findings = [each for each in self.report["findings"] if each["kind"] == "bad_result"]
        return [each["result"] for each in self.findings]


class Compare(Running):
    def test_one_spoilt_element_in_a_thousand_launches(self):
        self.register_quirk("spoil-once")
        command = self.subject("out[i] = sin(out[i]) + in[i];", rounds=1000)
        alone = self.execute("env", f"OCL_ICD_VENDORS={self.folder}/quirk.icd", *command[1:]).stdout
        [result] = self.run_for("--device", "quirk", "--compare", "claro", "--capture", "c.zip", *command, status=1)
        self.assertEqual((result["launch"], result["kernel"], result["at_fault"]), (617, "k", "device"))
        self.assertLessEqual({"element": "out[41]", "type": "float", "expected": "0.3", "count": 1}.items(),
                             result["difference"].items())
        self.assertEqual(Path(self.findings[0]["caller"]["file"]).name, "subject.cpp")
        self.assertIn(alone, self.said)
        self.assertEqual(self.manifest()["launch"], 617)
        self.assertEqual(self.replay(status=1)["devices"][0]["difference"]["index"], 41)

    def test_a_second_device_that_is_always_wrong_is_blamed(self):
        self.register_quirk("spoil-each")
        source = """typedef struct { int id; float3 at; } Ball;
                    kernel void k(global Ball* balls, global float* in) { balls[0].id = 1; }"""
        [result] = self.run_for("--device", "claro", "--compare", "quirk", *self.subject(source.replace(
            "int id;", "int id, size[2];")), status=1)
        self.assertEqual((result["at_fault"], result["difference"]["element"]), ("second_device", "balls[5].size[0]"))
        # The same bytes are padding in this one.
        self.assertEqual(self.run_for("--device", "claro", "--compare", "quirk", *self.subject(source)), [])

    def test_a_kernel_with_a_bug_is_blamed(self):
        self.register(pocl=POCL)
        body = "local float t[64]; int l = get_local_id(0); t[l] = in[i];\n  out[i] = t[(l + 1) % 64];"
        [result] = self.run_for("--device", "claro", "--compare", "portable", *self.subject(body, local=64), status=1)
        self.assertEqual(result["at_fault"], "kernel")
        self.assertRegex(self.said, r"--check finds a fault at <source>:\d .*\[kernel-local-")

    def test_rounding_is_no_finding_even_where_sums_cancel(self):
        self.register(pocl=POCL)
        source = """
            #define KERNEL(name, value) kernel void name(global float* out, global const float* in) { \\
              const int i = get_global_id(0); const float x = in[i], y = i * 0.01f; out[i] = value; }
            KERNEL(plain, pow(x, 1.7f) + exp(x))
            KERNEL(of_inputs, tan(x) * cos(x) - sin(x) + 1e-4f)
            KERNEL(of_ids, (tan(y) * cos(y) - sin(y) + 1e-4f) * 0.3f)
            KERNEL(loose, native_sin(x) + half_log(x))
            float series(float y) { float s = 0; for (int n = 1; n < 50; ++n) s += sin(n * y) / n; return s; }
            KERNEL(of_many, (series(2.07f + y / 32) - 0.5f) * 0.3f)"""
        command = ["--device", "portable", "--compare", "claro", *self.subject(source)]
        self.assertEqual((self.run_for(*command), self.report["unchecked"]), ([], []))
        self.assertIn("compared 5 of 5 launches; rounding alone differs in", self.said)
        found = {each["kernel"] for each in self.run_for("--tolerance", "64ulp", *command, status=1)}
        self.assertLessEqual({"of_inputs", "of_ids"}, found)
        self.assertNotIn("plain", found)

    def test_what_is_not_compared_is_said(self):
        for scenario, said, compared in [("pointers", "'a' holds pointers", "0 of 1"),
                                         ("gated", "user event", "1 of 2")]:
            self.assertEqual(self.run_for("--compare", "claro", "--", SUBJECT, scenario), [])
            self.assertIn(said, self.report["unchecked"][0])
            self.assertIn(f"compared {compared} launch", self.said)
        self.register_quirk("kernel-limit")
        self.run_for("--device", "claro", "--compare", "quirk", *self.subject("out[i] = 1;", local=256))
        self.assertIn("refuses it: clEnqueueNDRangeKernel returned CL_INVALID_WORK_GROUP_SIZE", self.said)

    def test_a_slip_is_refused_before_the_program_runs(self):
        for words, said in [("--compare nothing", "no device matches 'nothing'"),
                            ("--capture c.zip", "needs --compare"),
                            ("--compare claro --tolerance 3x", "no tolerance"), ("--tolerance 1", "requires")]:
            self.assertIn(said, self.claro("run", *words.split(), *self.subject("out[i] = 1;"), status=2))


class NonFinite(Running):
    def test_the_launch_the_line_and_the_work_item_on_any_driver(self):
        self.register(pocl=POCL)
        command = self.subject("out[i] += 1;\n  if (i == 77) out[i + 256] = 2 * sqrt(4 - out[i]);", rounds=6)
        for device in ("claro", "portable"):
            [result] = self.run_for("--device", device, "--nan", "--capture", "c.zip", *command, status=1)
            self.assertEqual([result[key] for key in ("launch", "element", "value", "count")],
                             [4, "out[333]", "NaN", 1])
            self.assertEqual(result["origin"], {"file": "<source>", "line": 4, "operation": "sqrt", "work_item": [77]})
            self.assertEqual(self.manifest()["launch"], 4)

    def test_one_that_is_passed_on_is_not_made(self):
        source = """
            kernel void a(global float* out, global float* in) { in[5] = as_float(0x7f800000); }
            kernel void b(global float* out, global float* in) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; }
            kernel void c(global float4* out, global float* in) { out[200] = 3e38f * (float4)(1, 1, 2 + *in, 1); }"""
        results = self.run_for("--nan", *self.subject(source), status=1)
        self.assertEqual([(each["kernel"], each["element"]) for each in results],
                         [("a", "in[5]"), ("c", "out[200].s2")])
        self.assertEqual((results[0]["origin"], results[1]["origin"]["line"]), (None, 4))

    def test_an_infinity_that_reaches_no_result_is_no_finding(self):
        self.assertEqual(self.run_for("--nan", *self.subject("out[i] = 1 / (1 + exp(1000 * in[i]));")), [])
        self.assertIn("looked for NaNs and infinities in 1 of 1 launch", self.said)


class Check(Running):
    def test_the_launch_with_the_first_fault_is_kept(self):
        command = self.subject(f"{HEAD} if (++out[i] > 3) out[i] = in[1024]; }}", rounds=5)
        self.claro("run", "--check", "--capture", "c.zip", *command, status=1)
        self.assertEqual(self.manifest()["launch"], 3)
        self.assertIn("reads index 1024 of buffer 'in'", self.claro("replay", "--check", "c.zip", status=1))


if __name__ == "__main__":
    unittest.main()
