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
        host_checks, *self.unchecked = self.report["unchecked"]
        self.assertIn("races between commands", host_checks)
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
        self.assertEqual((self.run_for(*command), self.unchecked), ([], []))
        self.assertIn("compared 5 of 5 launches; rounding alone differs in", self.said)
        found = {each["kernel"] for each in self.run_for("--tolerance", "64ulp", *command, status=1)}
        self.assertLessEqual({"of_inputs", "of_ids"}, found)
        self.assertNotIn("plain", found)

    def test_what_is_not_compared_is_said(self):
        for scenario, said, compared in [("pointers", "'a' holds pointers", "0 of 1"),
                                         ("gated", "user event", "1 of 2")]:
            self.assertEqual(self.run_for("--compare", "claro", "--", SUBJECT, scenario), [])
            self.assertIn(said, self.unchecked[0])
            self.assertIn(f"compared {compared} launch", self.said)
        self.register_quirk("kernel-limit")
        self.run_for("--device", "claro", "--compare", "quirk", *self.subject("out[i] = 1;", local=256))
        self.assertIn("refuses it: clEnqueueNDRangeKernel returned CL_INVALID_WORK_GROUP_SIZE", self.said)

    def test_what_a_capture_lacks_makes_no_finding(self):
        self.assertEqual(self.run_for("--compare", "claro", "--", SUBJECT, "tagged_pointer"), [])
        self.assertIn("clSetKernelExecInfo", self.unchecked[0])

    def test_the_program_gets_no_child_to_wait_for(self):
        self.run_for("--timeout", "60", "--compare", "claro", "--", SUBJECT, "reaping")
        self.assertIn("compared 1 of 1", self.said)

    def test_a_process_that_has_ended_leaves_no_copies(self):
        script = '"$@"; while find "$CLARO_RUN_FOLDER" -size +3k | grep -qE "before|after|second"; do sleep 0.01; done'
        self.run_for("--timeout", "60", "--compare", "claro", "--", "sh", "-c", script, "sh",
                     *self.subject("out[i] = 1;")[1:])
        self.assertIn("compared 1 of 1", self.said)

    def test_its_own_copies_are_no_races(self):
        self.run_for("--check", "--nan", "--", SUBJECT, "halves")
        self.assertEqual([each for each in self.report["findings"] if each["kind"] == "host_fault"], [])

    def test_a_slip_is_refused_before_the_program_runs(self):
        Path("known.txt").write_text("results-differ\n")
        for words, said in [("--compare nothing", "no device matches 'nothing'"),
                            ("--capture c.zip", "needs --compare"), ("--kernel k", "needs --check"),
                            ("--nan --capture c.zip --json ./c.zip", "the same file"),
                            ("--nan --capture known.txt --suppressions known.txt", "is an input"),
                            ("--compare claro --tolerance 3x", "no tolerance"), ("--tolerance 1", "requires")]:
            self.assertIn(said, self.claro("run", *words.split(), *self.subject("out[i] = 1;"), status=2))

    def test_a_slip_leaves_the_earlier_report(self):
        Path("run.json").write_text("earlier")
        for words in ("--compare nothing", "--capture c.zip", "--compare claro --tolerance 3x"):
            self.claro("run", "--json", "run.json", *words.split(), "--", "true", status=2)
            self.assertEqual(Path("run.json").read_text(), "earlier")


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


class Choice(Running):
    """Each of twelve kernels, which are launched from one place, stores a NaN of its own."""

    def kernels_found(self, *words, status=1):
        source = "".join(f"kernel void k{n}(global float* out, global float* in) {{ out[{n}] = NAN; }}\n"
                         for n in range(12))
        return {each["kernel"] for each in self.run_for("--nan", *words, *self.subject(source), status=status)}

    def test_of_kernels(self):
        self.assertEqual(self.kernels_found("--kernel", "k1*,k3"), {"k1", "k10", "k11", "k3"})
        self.assertEqual(self.unchecked, ["8 kernels that --kernel leaves out"])
        self.assertNotIn("no kernel that", self.said)
        self.assertEqual(self.kernels_found("--kernel", "k[23],k1?"), {"k2", "k3", "k10", "k11"})
        self.assertEqual(self.unchecked, ["8 kernels that --kernel leaves out"])
        self.assertEqual(self.kernels_found("--kernel", "absent", status=0), set())
        self.assertIn("no kernel that the program launched matches 'absent'", self.said)

    def test_by_suppressions(self):
        Path("known.txt").write_text("result-not-finite\n")
        self.kernels_found("--suppressions", "known.txt", "--capture", "c.zip", status=0)
        self.assertEqual((len(self.report["suppressed"]), Path("c.zip").exists()), (12, False))
        Path("known.txt").write_text("* kernel=k0\n* kernel=k1*\n")
        self.assertEqual(len(self.kernels_found("--suppressions", "known.txt", "--capture", "c.zip")), 8)
        self.assertNotIn(self.manifest()["kernel"], ("k0", "k1", "k10", "k11"))


class Check(Running):
    def test_a_suppressed_fault_is_not_the_one_that_is_kept(self):
        source = "".join(f"kernel void {name}(global float* out, global float* in) {{ in[1024] = 0; }}\n"
                         for name in ("a", "b"))
        for suppressed, kept in ("ab", "ba"):
            Path("known.txt").write_text(f"* kernel={suppressed}\n")
            self.run_for("--check", "--suppressions", "known.txt", "--capture", "c.zip", *self.subject(source),
                         status=1)
            self.assertEqual(self.manifest()["kernel"], kept)

    def test_kernels_are_chosen_as_for_the_other_tools(self):
        source = "".join(f"kernel void {name}(global float* out, global float* in) {{ in[1024] = 0; }}\n"
                         for name in "abc")
        self.claro("run", "--check", "--kernel", "[ac]", "--json", "run.json", *self.subject(source), status=1)
        findings = json.loads(Path("run.json").read_text())["findings"]
        self.assertEqual({each["fault"]["kernel"] for each in findings if each["fault"]}, {"a", "c"})

    def test_the_launch_with_the_first_fault_is_kept(self):
        command = self.subject(f"{HEAD} if (++out[i] > 3) out[i] = in[1024]; }}", rounds=5)
        self.claro("run", "--check", "--capture", "c.zip", *command, status=1)
        self.assertEqual(self.manifest()["launch"], 3)
        self.assertIn("reads index 1024 of buffer 'in'", self.claro("replay", "--check", "c.zip", status=1))


if __name__ == "__main__":
    unittest.main()
