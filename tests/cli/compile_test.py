"""`claro compile` as a user runs it."""

import json
import os
import shutil
import unittest
from pathlib import Path

from machine import CLARO, POCL
from sources import CHILD_LAUNCH, Sources

SCALE = "kernel void scale(global float* x, float by) { x[get_global_id(0)] *= by; }\n"


class Compile(Sources):
    def setUp(self) -> None:
        super().setUp()
        self.write("scale.cl", SCALE)

    def test_binary_runs_without_compiling(self) -> None:
        self.assertIn("scale(__global float *x, float by)", self.compile("scale.cl").stdout)
        self.environment["CLARO_CACHE_DIR"] = str(self.folder / "cache")
        result = self.execute("/usr/bin/python3", "-c", """if True:
            import numpy, pyopencl as cl
            context = cl.Context(cl.get_platforms()[0].get_devices())
            queue, x = cl.CommandQueue(context), numpy.arange(1001, dtype=numpy.float32)
            program = cl.Program(context, context.devices, [open("scale.clbin", "rb").read()]).build()
            buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x)
            program.scale(queue, x.shape, None, buffer, numpy.float32(3))
            cl.enqueue_copy(queue, x, buffer)
            print(x[1000])""")
        self.assertEqual(result.stdout, "3000.0\n")
        self.assertEqual([path for path in (self.folder / "cache").rglob("*") if path.is_file()], [])

    def test_spirv(self) -> None:
        self.execute(os.environ["CC"], "--target=spirv64", "-O2", "-c", "scale.cl", "-o", "scale.spv")
        self.assertIn("scale(global float*, float)", self.compile("scale.spv", "-MD").stdout)
        self.assertTrue(Path("scale.clbin").exists())
        self.assertIn("scale.spv", Path("scale.d").read_text())
        self.assertRegex(self.compile("scale.spv", "--emit", "llvm", "-o", "-").stdout, r"fmul <\d+ x float>")
        self.assertIn("needs OpenCL C", self.compile("scale.spv", "--wrappers", status=2).stderr)
        Path("scale.spv").write_bytes(Path("scale.spv").read_bytes()[:-4])
        self.assertIn("is cut short", self.compile("scale.spv", status=1).stderr)

    def test_listings(self) -> None:
        def listing(*words: str) -> str:
            return self.compile("scale.cl", "-o", "-", *words).stdout
        self.assertRegex(listing("--emit", "llvm"), r"fmul <\d+ x float>")
        self.assertIn("fmul float", listing("--emit=llvm", "-O0"))
        self.assertEqual(listing("--emit=llvm", "-O0", "-O2"), listing("--emit=llvm"))
        self.assertRegex(listing("--emit", "asm", "--target", "x86-64-v4"), r"vmulps.*zmm")
        self.assertRegex(listing("--emit", "asm", "--target", "x86-64"), r"\tmulps.*xmm")

    def test_the_assembly_of_several_kernels_is_one_module(self) -> None:
        self.write("k.cl", """constant int add[] = {3, 5, 7, 1};
            #define BODY t[get_local_id(0)] = *x; barrier(CLK_LOCAL_MEM_FENCE); \\
                         x[get_global_id(0)] = sin(t[1]) + add[(int)*x]; printf("add %f", *x);
            kernel void first(global float* x, local float* t) { BODY }
            kernel void second(global float* x) { local float t[64]; BODY }""")
        self.compile("k.cl", "--emit", "asm")
        self.execute(os.environ["CC"], "-c", "k.s")
        self.compile("k.cl", "--emit", "asm", "--target", "sm_90")
        ptx = Path("k.s").read_text()
        self.assertEqual([ptx.count(part) for part in (".version", ".entry first(", ".entry second(")], [1, 1, 1])
        if shutil.which("ptxas"):
            self.execute("ptxas", "-arch", "sm_90", "k.s")

    def test_only_its_own_files_are_replaced_unasked(self) -> None:
        for words, names in (("", "scale.clbin"), ("--wrappers -o out", "out.c out.h"), ("-ll -s", "scale.ll scale.s"),
                             ("--wrappers -o named.c", "named.c named.h"), ("-MD", "scale.d")):
            for name in names.split():
                with self.subTest(name):
                    self.write(name, "mine: \\\n yours\n")
                    before = {path: path.read_bytes() for path in self.folder.iterdir()}
                    self.assertIn(name, self.compile("scale.cl", *words.split(), status=2).stderr)
                    self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)
                    Path(name).unlink()
            for _ in range(2):
                self.compile("scale.cl", *words.split())
        shutil.copy("/bin/true", "app")
        self.assertIn("is a program", self.compile("scale.cl", "-o", "app", status=2).stderr)
        self.assertIn("two outputs", self.compile("scale.cl", "-o", "both.s", "-s", status=2).stderr)
        self.write("named.bin", "anything")
        self.compile("scale.cl", "-o", "named.bin")

    def test_a_check_takes_the_version_that_a_build_would(self) -> None:
        self.write("new.cl", "kernel void k(global int* x) { *x = work_group_reduce_add(*x); }\n"
                             "#if __OPENCL_C_VERSION__ < 200\n#error too old\n#endif")
        self.assertIn("builds with -cl-std=CL3.0", self.compile("new.cl", "--for", "claro", status=1).stderr)
        self.compile("new.cl", "--for", "claro", "-cl-std=CL3.0")
        self.assertIn("with -cl-std=CL3.0.", self.compile("new.cl", "--for", "claro", "--wrappers").stdout)
        self.write("old.cl", "kernel void k(void) {}\n#if __OPENCL_C_VERSION__ > 120\n#error too new\n#endif")
        self.compile("old.cl", "--for", "claro")
        self.write("k.clcpp", "kernel void k(global int* x) { *x = static_cast<int>(1.5f); }")
        self.assertNotIn("-cl-std=CL3.0", self.compile("k.clcpp", "--for", "claro", "--wrappers").stdout)

    def test_cloc_options(self) -> None:
        self.write("k.cl", "kernel void k(global int* x) { *x = A + B + __OPENCL_C_VERSION__; }")
        self.compile("-ll", "-s", "-g", "-opt", "2", "-clopts", "-DA=1000 -D B=30 -cl-std=CL2.0", "-oout.bin", "k.cl")
        self.assertTrue(Path("out.bin").read_bytes().startswith(b"CLAROBIN"))
        self.assertIn("1230", Path("out.ll").read_text())
        self.assertIn("1230", Path("out.s").read_text())

    def test_includes_macros_and_dependencies(self) -> None:
        self.write("src/k.cl", '#include "near.h"\n#include <far.h>\n'
                               "kernel void k(global int* x) { *x = NEAR + FAR + sizeof(TEXT) + C; }")
        self.write("src/near.h", "#define NEAR 7000")
        self.write("my $ headers/far.h", "#define FAR 300")
        words = ("src/k.cl", "-Imy $ headers", '-DTEXT="a b"', "-D", "C='a'")
        self.assertIn("7401", self.compile(*words, "--emit", "llvm", "-o", "-").stdout)
        self.compile(*words, "-MD", "-MP")
        rule = "k.clbin: \\\n  src/k.cl \\\n  src/near.h \\\n  my\\ $$\\ headers/far.h\n"
        self.assertEqual(Path("k.d").read_text(), rule + "\nsrc/near.h:\n\nmy\\ $$\\ headers/far.h:\n")
        self.assertEqual(self.compile(*words, "-M", "-MT", "all").stdout, rule.replace("k.clbin", "all"))

    def test_errors_name_the_file(self) -> None:
        for body in ("int x = nothing;", "missing();"):
            self.write("bad.cl", "void missing(void);\nkernel void k() { %s }" % body)
            self.assertRegex(self.compile("bad.cl", status=1).stderr, r"^bad.cl:2:\d+: error: ")
        self.assertFalse(Path("bad.clbin").exists())

    def test_mistakes(self) -> None:
        for words, status, message in (
                ("", 2, "name the file"), ("scale.cl b.cl", 2, "second file"), ("scale.cl -o", 2, "needs a value"),
                ("scale.cl --emit ptx", 2, "binary, llvm or asm"), ("scale.cl -frobnicate", 2, "'-frobnicate'"),
                ("scale.cl -cl-std=CL9", 2, "no language version"), ("scale.cl --target z80", 2, "x86-64-v3"),
                ("scale.cl --for nobody", 2, "no device matches"), ("scale.cl -o ./scale.cl", 2, "overwrite"),
                ("none.cl", 1, "No such file"), (".", 1, "not a regular file"),
                ("scale.cl -o no/x", 1, "cannot write")):
            with self.subTest(words):
                self.assertIn(message, self.compile(*words.split(), status=status).stderr)
        self.assertEqual(Path("scale.cl").read_text(), SCALE)

    def test_needs_no_loader(self) -> None:
        self.write("libOpenCL.so.1", "not a library")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder)
        self.assertIn("scale.cl builds for", self.compile("scale.cl", "--for", "claro", "-o", "out").stdout)
        findings = json.loads(self.execute(CLARO, "doctor", "--json", status=1).stdout)["findings"]
        self.assertIn("loader-missing", [finding["id"] for finding in findings])

    def test_needs_and_resources(self) -> None:
        self.write("k.cl", """
            global int total;
            int get(const int* p) { return *p; }
            float half_of(float x) { return x * 0.3; }
            kernel void plain(global float* x) { int i = 1; vstore4(vload4(get(&i), x), 0, x); }
            __attribute__((reqd_work_group_size(8, 4, 1))) kernel void rich(global int* x) {
              local int tile[100];
              tile[x[0]] = total;
              printf("%d", work_group_reduce_add(get(tile)) + (int)half_of(x[1]));
            }""")
        plain, rich = json.loads(self.compile("k.cl", "--json").stdout)["kernels"]
        self.assertEqual((plain["needs"], plain["uses_printf"], plain["local_bytes"]), ([], False, 0))
        self.assertEqual(rich["needs"], ["__opencl_c_generic_address_space",
                                         "__opencl_c_program_scope_global_variables",
                                         "__opencl_c_work_group_collective_functions", "cl_khr_fp64"])
        self.assertEqual((rich["required_group_size"], rich["uses_printf"]), ([8, 4, 1], True))
        self.assertGreaterEqual(rich["local_bytes"], 400)

    def test_a_missing_feature_is_an_error_at_its_line(self) -> None:
        self.register(only=POCL)
        self.write("child.cl", CHILD_LAUNCH)
        for version in ("CL2.0", "CL3.0"):
            errors = self.compile("child.cl", "--for", "portable", "-cl-std=" + version, status=1).stderr
            self.assertRegex(errors, r"^child.cl:7:3: error: 'enqueue_kernel' needs __opencl_c_device_enqueue, which ")

    def test_the_devices_own_macros_and_limits_count(self) -> None:
        self.register(only=POCL)
        self.write("k.cl", """kernel void k(write_only image2d_t picture) {
            #ifdef __opencl_c_pipes
              is_valid_reserve_id(CLK_NULL_RESERVE_ID);
            #endif
              write_imagef(picture, (int2)0, (float4)1);
            }""")
        self.assertIn("needs: __opencl_c_images\n", self.compile("k.cl", "--for", "portable").stdout)
        self.write("k.cl", "kernel void k(global int* x) { local int big[1 << 27]; big[*x] = 1; *x = big[1]; }")
        self.assertIn("k.cl:1:13: error: kernel 'k' needs 536870912 bytes of local memory",
                      self.compile("k.cl", "--for", "portable", status=1).stderr)
        self.assertFalse(Path("k.clbin").exists())


if __name__ == "__main__":
    unittest.main()
