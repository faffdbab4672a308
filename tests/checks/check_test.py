"""`claro run --check`, and what `claro run` says of a crash without it."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CLARO, HERE = os.environ["CLARO"], Path(__file__).parent
LAUNCH = [sys.executable, str(HERE / "launch.py")]
VERSION_3, KEEP_CALLS = "-cl-std=CL3.0", " -claro-keep-calls"
WILD = "kernel void fine(global int* a) {} kernel void wild(global int* a) { a[(1L << 44) + get_global_id(0)] = 1; }"


def expectations(name):
    """For each kernel: the rule, the facts, and whether Oclgrind has the kind."""
    found, kernel = {}, None
    for number, line in enumerate((HERE / name).read_text().splitlines(), 1):
        if head := re.match(r"kernel void (\w+)", line):
            kernel = head[1]
        if comment := re.search(r"// ([a-z-]+) (\{.*\})( alone)?$", line):
            facts = {"line": number, "text": line.strip(), **json.loads(comment[2])}
            found[facts.pop("kernel", kernel)] = ("kernel-" + comment[1], facts, not comment[3])
    return found


def is_part_of(part, whole):
    if isinstance(part, dict):
        return all(is_part_of(value, whole[key]) for key, value in part.items())
    return part == whole


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def claro(self, flags, *words, status, **environment):
        path = self.folder / "report.json"
        result = subprocess.run([CLARO, "run", "--json", path, *flags, "--", *words], capture_output=True, text=True,
                                env={**os.environ, **environment}, timeout=100)
        self.assertEqual(result.returncode, status, result.stderr)
        self.out, self.err, self.report = result.stdout, result.stderr, json.loads(path.read_text())
        self.faults = [each for each in self.report["findings"] if each["kind"] == "kernel_fault"]

    def source(self, text):
        (self.folder / "own.cl").write_text(text)
        return self.folder / "own.cl"


class Finding(Case):
    def expect(self, expected):
        by_kernel = {}
        for each in self.faults:
            name = re.sub(r"^__(.*)_block_invoke.*", r"\1", each["call"])
            by_kernel.setdefault(name, []).append({"rule": each["rule"], "count": each["count"], **each["fault"]})
        self.assertEqual(sorted(by_kernel), sorted(expected))
        for kernel, (rule, facts, _) in expected.items():
            with self.subTest(kernel):
                self.assertEqual(len(by_kernel[kernel]), 1, by_kernel[kernel])
                fault = by_kernel[kernel][0]
                # Either side of a race may come first.
                sides = [fault, {**fault, **fault["other"], "other": fault}] if "race" in rule else [fault]
                self.assertTrue(any(is_part_of({"rule": rule, **facts}, side) for side in sides), fault)

    def test_each_bug_is_found_once_in_vector_and_scalar_code(self):
        for name, options in [("faulty.cl", ""), ("faulty_3_0.cl", VERSION_3)]:
            for width, calls in [("64", ""), ("1", ""), ("16", KEEP_CALLS)]:
                with self.subTest(name, width=width):
                    self.claro(["--check"], *LAUNCH, HERE / name, options + calls, status=1,
                               CLARO_VECTOR_WIDTH=width)
                    self.assertEqual(self.report["exit_status"], 0)
                    expected = expectations(name)
                    if calls:  # unwritten values are not followed into a function that stays a call
                        expected.pop("result_not_set", None)
                    self.expect(expected)

    def test_only_accesses_out_of_bounds_are_left_out(self):
        self.claro(["--check=races"], *LAUNCH, HERE / "faulty.cl", "", "write_past_end", "read_before_start",
                   "into_next_member", "reads_write_only", "reads_mapped", "misaligned_vector", status=1)
        results = json.loads(self.out)
        self.assertEqual(results["write_past_end"], [0] + [1] * 63)
        self.assertEqual(results["read_before_start"], [0, *range(63)])
        self.assertEqual(results["into_next_member"], [1, 1, 1, *range(3, 64)])
        self.assertEqual(results["reads_write_only"], list(range(64)))
        self.assertEqual(results["reads_mapped"], list(range(64)))
        self.assertEqual(results["misaligned_vector"], 2 * list(range(3, 67, 2)))
        self.assertIn("work-item 63 of group 3 writes index 64 of buffer 'a', which has 64 elements "
                      "(bytes 256 to 259 of 256) [kernel-out-of-bounds]", self.err)
        self.assertRegex(self.err, r"\n +15 \| a\[ID \+ 1\] = 1;")

    def test_sound_kernels_have_no_finding_and_their_results(self):
        for width, calls in [("64", ""), ("4", KEEP_CALLS), ("1", "")]:
            self.claro(["--check"], *LAUNCH, HERE / "sound.cl", VERSION_3 + calls, status=0,
                       CLARO_VECTOR_WIDTH=width)
            for kernel, result in json.loads(self.out).items():
                self.assertEqual(result, list(range(1, 65)), kernel)

    def test_spirv_is_named_by_the_lines_of_its_source(self):
        module = self.folder / "lines.spv"
        subprocess.run(["spirv-as", HERE.parent / "spirv/lines.spvasm", "-o", module], check=True)
        self.claro(["--check"], *LAUNCH, module, "", status=1)
        self.expect({name: ("kernel-out-of-bounds", {"file": file, "line": line, "text": text}, True)
                     for name, file, line, text in [("plain", "one.cl", 2, "a[64] = 1;"),
                                                    ("described", "two.cpp", 3, "a[70] = 1;")]})

    def test_a_kernel_too_large_to_inline_is_checked_in_its_calls(self):
        steps = "".join(f"x = x * 3 + p[(x + {i}) & 63];" for i in range(60))
        text = f"int f0(global int* p, int x) {{ {steps}\nreturn x + p[x < 0 ? 64 : 65]; }}\n"
        text += "".join(f"int f{n + 1}(global int* p, int x) {{ return f{n}(p, f{n}(p, x)); }}\n" for n in range(12))
        text += "kernel void k(global int* a, global int* b) { if (get_global_id(0) == 9) a[0] = f12(b, a[0]); }"
        self.claro(["--check"], *LAUNCH, self.source(text), "", status=1)
        facts = {"line": 2, "variable": "b", "work_item": [9], "count": 4096}
        self.expect({"k": ("kernel-out-of-bounds", facts, False)})

    def test_a_vast_kernel_gets_no_lanes(self):
        steps = "".join(f"a[b[{i}] + get_global_id(0)] += {i};" for i in range(500))
        compiler = Path(CLARO).parent.parent / "libexec/claro/claro-compiler"
        path = self.source(f"kernel void k(global int* a, global int* b) {{ {steps} }}")
        told = subprocess.run([compiler, path, "--check", "memory"], capture_output=True, text=True, check=True)
        self.assertIn("kernel 'k': scalar", told.stdout + told.stderr)

    def test_two_bugs_through_one_helper_are_two_findings(self):
        text = ("int at(global int* p, int i) { return p[i]; }\n"
                "int next(global int* p, int i) { return at(p, i + 1); }\n"
                "kernel void k(global int* a, global int* b) {\nint i = get_global_id(0);\n"
                "a[i] = at(b, i - 1);\na[i] += next(b, i);\n}")
        self.claro(["--check"], *LAUNCH, self.source(text), "", status=1)
        chains = [[(call["function"], call["line"]) for call in each["fault"]["calls"]] for each in self.faults]
        self.assertCountEqual(chains, [[("at", 5)], [("at", 2), ("next", 6)]])
        self.assertIn("in next, called at <source>:6: a[i] += next(b, i);", self.err)

    def test_a_finding_names_the_hosts_lines(self):
        program = self.folder / "two_launches"
        subprocess.run(["cc", "-g", HERE / "two_launches.c", "-o", program, "-lOpenCL"], check=True)
        self.claro(["--check"], program, status=1)
        lines = (HERE / "two_launches.c").read_text().splitlines()
        self.assertEqual([lines[each["caller"]["line"] - 1].split("// ")[1] for each in self.faults],
                         ["first launch", "second launch"])
        made = next(number for number, line in enumerate(lines, 1) if "in = clCreateBuffer" in line)
        self.assertIn(f"(two_launches.c:{made})", self.err)
        self.assertIn("no more than bytes 0 to 63 of its 256", self.faults[0]["what"])
        self.assertIn("give the size in bytes: 64 * 4", self.faults[0]["fix"])

    def test_stamps_of_earlier_launches_make_no_race(self):
        # So many work-items and sites use up the stamps several times.
        script = ("import numpy, pyopencl as cl; c = cl.create_some_context(False); q = cl.CommandQueue(c); "
                  "k = cl.Program(c, 'kernel void k(global int* a, int n) { int i = get_global_id(0); "
                  "if (i < 64) a[i ^ n] = i; barrier(CLK_GLOBAL_MEM_FENCE); }').build().k; b = cl.Buffer(c, 1, 256); "
                  "[k(q, (64,), (64,), b, numpy.int32(n % 64)) for n in range(9000)]; q.finish()")
        self.claro(["--check"], sys.executable, "-c", script, status=0)

    def test_a_large_buffer_of_bytes_keeps_a_small_log(self):
        script = """if True:
            import resource, numpy, pyopencl as cl
            c = cl.create_some_context(False); q = cl.CommandQueue(c); n = 2 ** 24 - 128
            k = cl.Program(c, "kernel void k(global uchar* a, int n) { for (int i = get_global_id(0); i < n; "
                              "i += 4097) a[i] += 1; if (n == 1) a[9000000] = get_global_id(0); }").build().k
            b = cl.Buffer(c, 1, n); cl.enqueue_fill_buffer(q, b, numpy.int8(1), 0, n).wait()
            before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            k(q, (4097,), None, b, numpy.int32(n)).wait()
            print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / n)
            k(q, (4097,), None, b, numpy.int32(1)).wait()"""
        self.claro(["--check"], sys.executable, "-c", script, status=1)
        self.assertLess(float(self.out), 2.5)
        self.expect({"k": ("kernel-global-race", {"index": 9000000}, False)})

    def test_logs_that_are_larger_than_their_buffers_do_not_pile_up(self):
        script = """if True:
            import numpy, pyopencl as cl
            c = cl.create_some_context(False); q = cl.CommandQueue(c); n = 2 ** 17
            k = cl.Program(c, "kernel void k(global uchar* a) { a[get_global_id(0) ^ 1] += 1; }").build().k
            first, *rest = [cl.Buffer(c, 33, hostbuf=numpy.ones(n, "b")) for _ in range(201)]
            k(q, (n,), None, first).wait()
            resident = lambda: int(open("/proc/self/statm").read().split()[1]) * 4096
            before = resident()
            for each in rest: k(q, (n,), None, each).wait()
            print((resident() - before) / n / len(rest))"""
        self.claro(["--check"], sys.executable, "-c", script, status=0)
        self.assertLess(float(self.out), 3)

    def test_more_output_than_every_device_keeps(self):
        text = 'kernel void k(int n) {{\nfor (int i = 0; i < {}; ++i) printf("%1023d\\n", i);\n}}'
        self.claro(["--check"], *LAUNCH, self.source(text.format(16)), "", status=0)
        self.claro(["--check"], *LAUNCH, self.source(text.format(17)), "", status=1)
        self.expect({"k": ("kernel-printf-overflow", {"line": 2, "work_item": None}, False)})

    def test_processes_share_a_finding(self):
        command = [*LAUNCH, str(HERE / "faulty.cl"), "", "write_past_end"]
        self.claro(["--check"], "sh", "-c", '"$@"; "$@"', "sh", *command, status=1)
        self.assertEqual([each["count"] for each in self.faults], [2])

    def test_it_says_what_it_left_unchecked(self):
        plain = ("import numpy, pyopencl as cl; c = cl.create_some_context(False); q = cl.CommandQueue(c); "
                 "k = cl.Program(c, 'kernel void k(global int* a) { *a = 1; }').build().k; a = numpy.zeros(4, 'i'); "
                 "k(q, (1,), None, cl.SVM(a)); q.finish()")
        self.claro(["--check"], sys.executable, "-c", plain, status=0)
        self.assertNotIn("no findings", self.err)
        self.assertIn("not checked: accesses through argument 'a' of kernel 'k'", self.err)
        self.assertEqual(len(self.report["unchecked"]), 1)
        self.claro(["--check"], *LAUNCH, self.source(WILD), "", "fine", status=0)
        self.assertEqual(self.report["unchecked"], [])

    def test_the_driver_alone_prints_a_finding(self):
        result = subprocess.run([*LAUNCH, HERE / "faulty.cl", "", "write_past_end"], capture_output=True, text=True,
                                env={**os.environ, "CLARO_CHECK": "memory"}, check=True)
        self.assertIn("kernel 'write_past_end', <source>:15 [kernel-out-of-bounds]", result.stderr)

    def test_a_fault_counts_in_a_process_that_the_layer_cannot_reach(self):
        unreached = ["env", "-u", "LD_AUDIT", "-u", "OPENCL_LAYERS", *LAUNCH, HERE / "faulty.cl", "", "write_past_end"]
        self.claro(["--check"], *unreached, status=1)
        self.assertEqual([(each["rule"], each["fault"]["line"]) for each in self.faults],
                         [("kernel-out-of-bounds", 15)])
        self.assertEqual(self.err.count("[kernel-out-of-bounds]"), 1)
        self.assertRegex(self.err, r"(?s)never attached.*1 fault in a kernel")

        self.claro(["--check"], "sh", "-c", f'{sys.executable} -c "import pyopencl; pyopencl.get_platforms()"; "$@"',
                   "sh", *unreached, status=1)
        self.assertNotIn("no findings", self.err)

        (self.folder / "known.txt").write_text("kernel-out-of-bounds kernel=write_past_end\n")
        for flags in [["--suppressions", self.folder / "known.txt"], ["--kernel", "other"]]:
            self.claro(["--check", *flags], *unreached, status=0)

    def test_the_device_passes_for_the_type_that_is_asked_for(self):
        ask = "import pyopencl as cl; p, = cl.get_platforms(); print(p.name, [d.type for d in p.get_devices({})])"
        for flags, asked, shown in [([], "8", [8]), ([], "", [4]), (["--device", "cpu"], "", [2]),
                                    (["--device", "gpu"], "2", [])]:
            self.claro(["--check", *flags], sys.executable, "-c", ask.format(asked), status=0,
                       OCL_ICD_VENDORS="libpocl.so.2")
            self.assertEqual(self.out, f"Claro {shown}\n")

    def test_wrong_usage(self):
        for words, cause in [(["--check=all"], "memory,races"), (["--check", "--device", "pocl"], "pass for")]:
            result = subprocess.run([CLARO, "run", *words, "--", "true"], capture_output=True, text=True)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)


class Limits(Case):
    ASK = ("import pyopencl as cl; d, = cl.get_platforms()[0].get_devices(); print(d.local_mem_size, "
           "d.max_work_group_size, d.max_work_item_sizes, d.max_constant_buffer_size, d.max_constant_args)")

    def profile(self, *devices):
        (self.folder / "cluster.json").write_text(json.dumps({"devices": [{"online": devices}]}))
        return str(self.folder / "cluster.json")

    def rules(self):
        return {each["rule"] for each in self.report["findings"] if each["kind"] == "error"}

    def test_a_file_gives_the_least_of_its_devices(self):
        path = self.profile({"CL_DEVICE_LOCAL_MEM_SIZE": 49152, "CL_DEVICE_MAX_WORK_ITEM_SIZES": [1024, 1024, 64]},
                            {"CL_DEVICE_LOCAL_MEM_SIZE": 65536, "CL_DEVICE_MAX_WORK_GROUP_SIZE": 256,
                             "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE": 65536, "CL_DEVICE_MAX_CONSTANT_ARGS": 9})
        self.claro(["--limits", path], sys.executable, "-c", self.ASK, status=0)
        self.assertEqual(self.out, "49152 256 [256, 256, 64] 65536 9\n")

    def test_a_launch_over_a_limit_is_refused(self):
        large = self.source("kernel void k(global int* a, constant int* in) { local int tile[100000]; "
                            "tile[a[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); a[get_global_id(0)] = tile[in[0]]; }")
        self.claro([], *LAUNCH, large, "", "all", status=0)
        for limits, rule in [("full", "launch-local-memory"),
                             ({"CL_DEVICE_MAX_WORK_GROUP_SIZE": 8}, "launch-item-limit"),
                             ({"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE": 128}, "launch-argument-limit")]:
            self.claro(["--limits", limits if limits == "full" else self.profile(limits)], *LAUNCH, large, "", status=1)
            self.assertEqual(self.rules(), {rule})

    @unittest.skipIf("SANITIZED" in os.environ, "other drivers do not run under the sanitizer")
    def test_a_selector_and_its_file_agree(self):
        pocl = {"OCL_ICD_VENDORS": "libpocl.so.2"}
        listed = subprocess.run([CLARO, "info", "--json", "--device", "portable"], capture_output=True, text=True,
                                env={**os.environ, **pocl}, check=True).stdout
        (self.folder / "pocl.json").write_text(listed)
        self.claro(["--limits", self.folder / "pocl.json"], sys.executable, "-c", self.ASK, status=0)
        by_file = self.out
        self.claro(["--limits", "portable"], sys.executable, "-c", self.ASK, status=0, **pocl)
        self.assertEqual(self.out, by_file)
        self.assertEqual(int(self.out.split()[-1]),
                         json.loads(listed)["devices"][0]["online"][0]["CL_DEVICE_MAX_CONSTANT_ARGS"])

    def test_a_bad_profile_is_named(self):
        (self.folder / "text.json").write_text("local = 4")
        for make, cause in [(lambda: self.folder / "absent.json", "cannot be read"),
                            (lambda: self.folder / "text.json", "is no list of devices"),
                            (lambda: self.profile({}), "has no device's limits"),
                            (lambda: self.profile({"CL_DEVICE_LOCAL_MEM_SIZE": -1}), "has -1 for a limit"),
                            (lambda: "no such device", "no such device")]:
            result = subprocess.run([CLARO, "run", "--limits", make(), "--", "true"], capture_output=True, text=True)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)


@unittest.skipIf("SANITIZED" in os.environ, "other drivers do not run under the sanitizer, and it takes the signals")
class Peers(Case):
    def test_oclgrind_names_the_same_lines(self):
        # It tells of a copy where that is waited for, or should have been, which is the finding's other line.
        expected = {name: facts.get("other", {}).get("line") if name in ("async_copy", "copy_not_awaited")
                    else facts["line"]
                    for name, (_, facts, is_shared) in expectations("faulty.cl").items() if is_shared}
        told = subprocess.run(["oclgrind", "--data-races", "--uninitialized", "--max-errors", "100000", *LAUNCH,
                               HERE / "faulty.cl", "-cl-opt-disable", *expected], capture_output=True, text=True).stderr
        lines = {}
        for message in told.split("\tKernel: ")[1:]:
            lines.setdefault(message.split()[0], set()).update(map(int, re.findall(r"At line (\d+)", message)))
        self.assertGreaterEqual(len(expected), 30)
        self.assertEqual({name: lines.get(name) for name, line in expected.items() if line not in lines.get(name, ())},
                         {})

    def test_each_call_that_oclgrind_faults_is_reported_at_its_line(self):
        program = self.folder / "api_mistakes"
        subprocess.run(["cc", "-g", HERE / "api_mistakes.c", "-o", program, "-lOpenCL"], check=True)
        told = subprocess.run(["oclgrind", "--check-api", program], capture_output=True, text=True, check=True).stderr
        faulted = {int(line) for line, text in re.findall(r"(?s)mistake (\d+)\n(.*?)done\n", told) if "Error:" in text}
        self.assertGreaterEqual(len(faulted), 110)
        self.claro([], program, status=0)
        rules = {each["caller"]["line"]: each["rule"] for each in self.report["findings"] if each["kind"] != "leak"}
        self.assertEqual(faulted - rules.keys(), set())
        self.assertNotIn("driver-refused", rules.values())

    def test_a_crash_names_its_kernel(self):
        for vendors in [os.environ["OCL_ICD_VENDORS"], "libpocl.so.2"]:
            self.claro([], *LAUNCH, self.source(WILD), "", "all", status=-signal.SIGSEGV, OCL_ICD_VENDORS=vendors,
                       POCL_CACHE_DIR=str(self.folder))
            self.assertIn("crashed in kernel 'wild'; run it with `claro run --check`", self.err)
            self.assertEqual([each["crashed_kernel"] for each in self.report["processes"]], ["wild"])

    def test_a_crash_of_the_host_is_not_laid_on_a_kernel_and_reaches_its_handler(self):
        script = ("import ctypes, faulthandler, runpy, sys; faulthandler.enable(); sys.argv.pop(0); "
                  "runpy.run_path(sys.argv[0]); ctypes.string_at(0)")
        self.claro([], sys.executable, "-c", script, LAUNCH[1], self.source(WILD), "", "fine", status=-signal.SIGSEGV)
        self.assertIn("Fatal Python error: Segmentation fault", self.err)
        self.assertNotIn("crashed in", self.err)


class Profiling(Case):
    def test_the_perf_map_names_each_kernel(self):
        process = subprocess.Popen([*LAUNCH, self.source(WILD), "", "fine"], stdout=subprocess.DEVNULL,
                                   env={**os.environ, "CLARO_PERF_MAP": "1"})
        self.assertEqual(process.wait(), 0)
        path = Path(f"/tmp/perf-{process.pid}.map")
        self.addCleanup(path.unlink)
        self.assertRegex(path.read_text(), r"(?m)^[0-9a-f]+000 [0-9a-f]+ fine$")


if __name__ == "__main__":
    unittest.main()
