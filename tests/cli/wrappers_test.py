"""Programs that call kernels through the code of `claro compile --wrappers`."""

import json
import os
import unittest
from pathlib import Path

from machine import CLARO, POCL
from sources import CHILD_LAUNCH, Sources

STRICT = ("-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror")
C = (os.environ["CC"], "-std=c99", *STRICT)
CXX = (os.environ["CXX"], "-std=c++11", "-xc++", *STRICT)


class Wrappers(Sources):
    def build(self, body: str, compiler: tuple[str, ...] = C, **kernels: str) -> None:
        for name, text in kernels.items():
            self.write(f"{name}.cl", text)
            self.compile("--wrappers", f"{name}.cl")
        includes = "".join(f'#include "{name}.cl.h"\n' for name in kernels)
        self.write("main.c", "#include <stdio.h>\n#include <unistd.h>\n%sint main(void) {\n%s\n}\n" % (includes, body))
        self.execute(*compiler, "main.c", *(f"{name}.cl.c" for name in kernels), "-lOpenCL", "-o", "main")

    def test_kernels_that_enqueue_and_print(self) -> None:
        self.build("""static uint64_t ids[1000];
            puts("before");
            if (parent(claro_1d(1), ids, 1000)) return 1;
            for (uint64_t i = 0; i < 1000; i++) if (ids[i] != i) return 2;
            puts("right");""", child=CHILD_LAUNCH)
        self.assertEqual(self.execute("./main").stdout, "before\nchild 999\nright\n")
        self.register(only=POCL)
        self.assertIn("kernel 'parent' needs device-side enqueue", self.execute("./main", status=1).stderr)

    def test_a_queue_argument_is_the_default_queue(self) -> None:
        self.build("return k(claro_1d(1), 7);", k="""kernel void k(queue_t queue, int n) {
            enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2), ^{ printf("%d", n); }); }""")
        self.assertEqual(self.execute("./main").stdout, "77")

    def test_images_and_samplers(self) -> None:
        self.build("""const cl_image_format format = {CL_R, CL_FLOAT};
            static cl_image_desc shape;
            float pixels[] = {1, 3, 10, 30};
            shape.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, shape.image_width = shape.image_array_size = 2;
            claro_image in = claro_create_image(&format, &shape, NULL);
            claro_image out = claro_create_image(&format, &shape, pixels);
            claro_sampler how = claro_create_sampler(false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR);
            if (claro_write_image(in, pixels) || k(claro_1d(2), in, out, how) || claro_read_image(out, pixels))
              return 1;
            claro_free_image(in), claro_free_image(out), claro_free_sampler(how);
            printf("%g %g %g %g", pixels[0], pixels[1], pixels[2], pixels[3]);""", (*C, "-include", "CL/cl.h",
                   "-DCL_TARGET_OPENCL_VERSION=300"),
                   k="""kernel void k(image1d_array_t in, write_only image1d_array_t out, sampler_t how) {
            write_imagef(out, (int2)(0, get_global_id(0)), read_imagef(in, how, (float2)(1, get_global_id(0)))); }""")
        self.assertEqual(self.execute("./main").stdout, "2 3 20 30")

    def test_layouts_and_awkward_names(self) -> None:
        source = """
            typedef struct __attribute__((packed)) { char tag; long wide; } Packed;
            struct node { global struct node* next; int value; };
            typedef struct {
              char class;
              int far __attribute__((aligned(32)));
              float3 place;
              Packed packed[2][3];
              union { int whole; uchar parts[4]; };
              struct { short errno; } inner;
              enum { OFF, ON } state;
            } read;
            kernel void new(read this, global read* template, global const float (*range)[2], uint2 claro_arguments) {
              *template = this;
              template->far += this.packed[1][2].wide + this.parts[1] + this.place.z + range[1][1] + claro_arguments.y;
            }
            kernel void write(global struct node* list) { list->value = list->next->value; }
            kernel void new_(void) { printf("new_\\n"); }"""
        body = """static read_ in, out;
            const float table[2][2] = {{0, 0}, {0, 4000}};
            const cl_uint2 pair = {{0, 50000}};
            node last = {NULL, 7}, first = {&last, 0};
            in.class_ = 'c', in.inner.errno_ = 9, in.packed[1][2].wide = 1, in.whole = 20 << 8, in.place.s[2] = 300;
            if (new_(claro_1d(1), in, &out, table, pair) || write_(claro_1d(1), &first) || new__(claro_1d(1))) return 1;
            printf("%c %d %d %d", out.class_, out.inner.errno_, out.far, first.value);"""
        for compiler in (C, CXX):
            self.build(body, compiler, k=source)
            self.assertEqual(self.execute("./main").stdout, "new_\nc 9 54321 7")
        self.assertIn("lays this type out differently",
                      self.execute(*C, "-fpack-struct", "-fsyntax-only", "main.c", status=1).stderr)

    def test_two_files_share_a_device_of_any_vendor(self) -> None:
        self.write("pair.h", "#pragma once\ntypedef struct { int a, b; } Pair;")
        self.build("""Pair* pairs = claro_alloc(8 * sizeof(Pair)), on_stack[8];
            if (make(claro_1d(8), pairs) || mirror(claro_grouped(claro_1d(8), claro_1d(4)), pairs, 4)) return 1;
            printf("%d %d", pairs[5].a, pairs[5].b);
            claro_free(pairs);
            return make(claro_1d(8), on_stack) ? 3 : 0;""",
                   first='''#include "pair.h" /* a\n comment */\n#include "pair.h"
                       __attribute__((reqd_work_group_size(2, 1, 1)))
                       kernel void make(global Pair* p) { p[get_global_id(0)].a = get_group_id(0) * 10 + __LINE__; }''',
                   second='''#include "pair.h"
                       kernel void mirror(global Pair* p, local Pair* tile) {
                         tile[get_local_id(0)] = p[get_global_id(0)];
                         barrier(CLK_LOCAL_MEM_FENCE);
                         p[get_global_id(0)].b = tile[3 - get_local_id(0)].a;
                       }''')
        Path("pair.h").unlink()
        self.assertEqual(self.execute("./main").stdout, "25 35")
        self.register(only=POCL)
        result = self.execute("./main", status=3)
        self.assertEqual(result.stdout, "25 35")
        self.assertIn("argument 'p' of kernel 'make' is ordinary memory", result.stderr)

    def test_the_host_may_include_the_header_of_its_types(self) -> None:
        types = "typedef struct { float x, v; } Ball;\nstruct node { int value; };\nenum Pace { SLOW, FAST };\n"
        both = "#ifdef __OPENCL_VERSION__\ntypedef uint count;\n#endif\n"
        guarded = "#ifndef TYPES_H\n#define TYPES_H\n%s#endif\n"
        theirs, ours = '#include "types.h"\n', '#include "out/k.h"\n'
        self.write("k.cl", theirs + """typedef struct { Ball balls[2]; } Pair;
            kernel void roll(global Pair* p, Ball Ball, global struct node* node) {
              p->balls[1].x = Ball.v + node->value; }""")
        main = """int main(void) { Pair p = {{{0, 0}, {0, 0}}}; const Ball b = {0, 40}; struct node n = {2};
            return roll(claro_1d(1), &p, b, &n) || p.balls[1].x != 42; }\n"""
        own_use = "static inline float speed(Ball b) { return b.v; }\n"
        Path("out").mkdir()
        for header, starts in ((types, [ours, theirs + ours]), ("#pragma once\n" + both + types, [ours, theirs + ours]),
                               (guarded % (both + types), [ours, theirs + ours]),
                               (guarded % types, [ours, theirs + ours, ours + theirs]),
                               ("#pragma once\n" + types, [ours, theirs + ours, ours + theirs])):
            self.write("types.h", header)
            self.compile("--wrappers", "k.cl", "-o", "out/k")
            for start in starts:
                self.write("main.c", start + main)
                for compiler in (C, CXX):
                    with self.subTest(header=header, start=start, compiler=compiler[0]):
                        self.execute(*compiler, "-fsyntax-only", "main.c")
        self.write("main.c", theirs + own_use + ours + "float f(Pair p) { return speed(p.balls[0]); }\n" + main)
        self.execute(*C, "main.c", "out/k.c", "-lOpenCL", "-o", "main")
        self.execute("./main")
        self.write("types.h", "#pragma once\n" + types.replace("x, v", "v, x"))
        self.assertIn("lays this type out differently", self.execute(*C, "-c", "main.c", status=1).stderr)

    def test_ordinary_memory_where_a_gpu_comes_first(self) -> None:
        self.build("""float x[1000] = {1, 2, 3}, *block = claro_alloc(sizeof(float));
            *block = 10;
            if (scale(claro_1d(1000), x, 2) || add(claro_1d(1), x, block) || count(claro_1d(1), x)) return 1;
            if (count(claro_1d(1), block)) return 2;
            printf("%g %g %g", x[0], x[2], *block);""", k="""global int calls;
            kernel void scale(global float* x, float by) { x[get_global_id(0)] *= by; }
            kernel void add(global float* x, global float* y) { *x += *y; }
            kernel void count(global float* x) { *x += ++calls; }""")
        self.environment["LD_LIBRARY_PATH"] = os.environ["MOCK_CUDA"]
        self.environment.pop("CUDA_VISIBLE_DEVICES", None)
        self.assertIn("Mock GPU", self.execute(CLARO, "info", "-l").stdout)
        self.assertEqual(self.execute("./main").stdout, "13 6 12")
        self.assertIn("ordinary memory", self.execute(CLARO, "run", "--device", "gpu", "--", "./main", status=1).stderr)

    def test_a_call_moves_only_the_blocks_that_its_kernel_may_reach(self) -> None:
        self.register(only=POCL)
        bodies = ("for (global long* p = x; p < x + 1; ++p) *p = ((global int*)x)[1]", "**(global long* global*)x = 1",
                  "*(global long*)*x = 1", "*((global Link*)x)->next = 1",
                  "global long* p; *(private long*)&p = *x; *p = 1")
        source = "typedef struct { global long* next; } Link;\n" + "".join(
            f"kernel void k{number}(global long* x) {{ {body}; }}\n" for number, body in enumerate(bodies))
        self.build("""int64_t *small = claro_alloc(4096), *large = claro_alloc(1 << 20);
            *small = (intptr_t)large;
            const claro_range one = claro_1d(1);
            return k1(one, small) || k2(one, small) || k3(one, small) || k4(one, small) || k0(one, small) ||
                   k0(one, small + 1) || *large != 1;""", k=source)
        self.execute(CLARO, "trace", "--", "./main")
        transfers = json.loads(self.execute(CLARO, "report", "--json", "claro-trace.json").stdout)["transfers"]
        self.assertEqual([row["bytes"] for row in transfers if row["name"] == "SVMUnmap"], [6 * 4096 + (4 << 20)])

    def test_pipes(self) -> None:
        self.build("""claro_pipe numbers = claro_create_pipe(sizeof(int), 4);
            if (put(claro_1d(1), numbers, 42) || take(claro_1d(1), numbers)) return 1;
            claro_free_pipe(numbers);""", k="""
            kernel void put(write_only pipe int out, int value) { write_pipe(out, &value); }
            kernel void take(read_only pipe int in) { int value; read_pipe(in, &value); printf("%d", value); }""")
        self.assertEqual(self.execute("./main").stdout, "42")

    def test_failures_are_put_in_words(self) -> None:
        self.build("""claro_on_error(NULL);
            const int code = k(claro_grouped(claro_1d(1 << 20), claro_1d(1 << 20)));
            printf("%d %s", code, claro_error());""", k="kernel void k(void) {}")
        result = self.execute("./main")
        self.assertRegex(result.stdout, r"^-5[45] k: .*1048576")
        self.assertEqual(result.stderr, "")
        (self.folder / "only.icd").unlink()
        self.assertIn("there is no OpenCL device", self.execute("./main").stdout)

    def test_types_that_opencl_c_only_reserves(self) -> None:
        self.build("""cl_ulong2 sum = {{1, 20}}, more = {{300, 4000}};
            Flags flags = {1};
            return k(claro_1d(1), &sum, more, &flags) || printf("%d %d", (int)sum.s[0], (int)sum.s[1]) < 0;""", k="""
            #pragma OPENCL EXTENSION __cl_clang_bitfields : enable
            typedef struct { uint on : 1, : 31; } Flags;
            kernel void k(global long long* sum, long long more, global Flags* flags) { *sum += more + flags->on; }""")
        self.assertEqual(self.execute("./main").stdout, "302 4020")

    def test_bit_fields_lie_where_the_device_has_them(self) -> None:
        self.write("shared.h", "#pragma once\ntypedef struct { unsigned low : 3, high : 9; } Shared;")
        source = """
            #pragma OPENCL EXTENSION __cl_clang_bitfields : enable
            #include "shared.h"
            typedef struct {
              char tag;
              uint a : 3, : 2;
              int b : 7, : 0;
              bool class : 1;
              ulong wide : 40, : 20, : 64;
              short after;
              union { uint few : 4; uint all; };
              struct __attribute__((packed)) { uchar c : 5; uint across : 31; } tight;
              long : 64;
            } Bits;
            kernel void k(global const Bits* from, Shared shared, global Bits* out) {
              const Bits in = *from;
              printf("%c %d %d %d %ld %d %d %d %d %d,", in.tag, in.a, in.b, in.class, (long)in.wide, in.after, in.few,
                     in.tight.c, in.tight.across, shared.high);
              out[1].a = 2, out[1].b = -64;
            }"""
        body = """static Bits in, out[2];
            const Shared shared = {1, 300};
            in.tag = 't', in.a = 5, in.b = -3, in.class_ = 1, in.wide = 1ul << 39, in.after = 77, in.all = 0x19;
            in.tight.c = 21, in.tight.across = 1234567890;
            return k(claro_1d(1), &in, shared, out) || printf(" %d %d", out[1].a, out[1].b) < 0;"""
        for compiler in (C, CXX):
            self.build(body, compiler, k=source)
            self.assertEqual(self.execute("./main").stdout, "t 5 -3 1 549755813888 77 9 21 1234567890 300, 2 -64")

    def test_a_destructor_may_call_a_kernel(self) -> None:
        self.build("static struct Late { ~Late() { k(claro_1d(1), 2); } } late; return k(claro_1d(1), 1);", CXX,
                   k='kernel void k(int n) { printf("%d", n); }')
        self.assertEqual(self.execute("./main").stdout, "12")

    def test_cmake_function_follows_headers(self) -> None:
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.25)
            project(User CXX)
            find_package(Claro REQUIRED)
            add_executable(user user.cpp)
            claro_add_kernels(user k.cl PREFIX gpu_ OPTIONS -DTENS=4)""")
        self.write("k.cl", '#include "ones.h"\nkernel void k(void) { printf("%d%d", TENS, ONES); }')
        self.write("user.cpp", '#include "k.cl.h"\nint main() { return gpu_k(claro_1d(1)); }')
        self.execute(os.environ["CMAKE"], "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={Path(CLARO).parent.parent}")
        for ones in (2, 3):
            self.write("ones.h", f"#define ONES {ones}")
            self.execute(os.environ["CMAKE"], "--build", "build")
            self.assertEqual(self.execute("build/user").stdout, f"4{ones}")

    def test_example(self) -> None:
        result = self.execute(CLARO, "run", "--", os.environ["BOUNCE"])
        self.assertIn("from 10 m: 3 bounces in 8 s\nfrom 100 m: 1 bounces", result.stdout)
        self.assertNotIn("never released", result.stderr)


if __name__ == "__main__":
    unittest.main()
