// Source that the specification forbids and other drivers take.

#include <gmock/gmock.h>

#include <numeric>
#include <set>
#include <sstream>

#include "common/build_errors.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

using testing::HasSubstr, testing::Not;

/// The kernel's body has `out`, `in`, `i` and `x == in[i] == i`, and must leave x + 1 in `out[i]`. The lines that
/// deserve a warning, and only those, end in `//!`.
struct Form {
  std::string name, declarations, body, options;

  [[nodiscard]] std::string source() const {
    return declarations +
           "\nkernel void k(global int* out, global const int* in) {\nint i = get_global_id(0), x = in[i];\n" + body +
           "\n}\n";
  }
};

void PrintTo(const Form& form, std::ostream* out) { *out << form.name; }

const std::string kNewer = "-cl-std=CL3.0";

// clang-format off
const Form kForms[] = {
    {"ConstTable", "const int t[2] = {1, 1}; //!\nstatic const int n = 2; //!", "int a[n]; a[1] = t[x % n]; out[i] = x + a[1];"},
    {"StaticTables", "int f(int j) {\nstatic const int t[] = {1, 1}; //!\nstatic constant int u[] = {0, 0}; //!\nreturn t[j] + u[j]; }",
     "out[i] = x + f(x & 1);"},
    {"TableInOldVersion", "static const float t[] = {1, 1}; //!", "out[i] = x + t[x & 1];", "-cl-std=CL1.1"},
    {"Variables", "int slots[64], one = 1; //!\nglobal double half_one = 0.5; //!", "slots[i] = x; out[i] = slots[i] + 2 * one * half_one;"},
    {"TableAsPlainPointer", "const int t[] = {1, 1}; //!\nint at(const int* p, int j) { return p[j]; }", "out[i] = x + at(t, x & 1); //!"},
    {"TableAsConstantPointer", "const int t[] = {1, 1}; //!\nint at(constant int* p, int j) { return p[j]; }", "out[i] = x + at(t, x & 1); //!"},
    {"Sampler", "sampler_t s = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST; //!\nfloat f(image2d_t m, sampler_t own) { return read_imagef(m, s, (int2)0).x; }",
     "out[i] = x + 1;"},
    {"PlainPointers", "constant int c[] = {1, 1};\nint get(const int* p) { return *p; }",
     "local int l[32]; int own = 1; l[i % 32] = 1;\nint a = get(in + i); //!\nint b = get(l + i % 32); //!\n"
     "int d = get(c + x % 2); //!\nout[i] = a + b * d * get(&own);"},
    {"PlainPointersUnderAnOption", "void set(int* p, int v) { *p = v; }", "set(out + i, x + 1); //!", "-cl-std=CL1.1"},
    {"Casts", "", "const char* bytes = (const char*)in; //!\n*(global int*)(int*)(out + i) = *(int*)(bytes + 4 * i) + 1; //!"},
    {"PointerInStruct", "typedef struct { const int* p; } View;\nint at(View* v, int j) { return v->p[j]; }",
     "View v = {in}; //!\nout[i] = at(&v, i) + 1;"},
    {"OnePointerForManySpaces", "constant int c[] = {1};",
     "int own = 1; const int* p = &own;\nif (x % 3 == 1) p = c; //!\nif (x % 3 == 2) p = in + 1; //!\nout[i] = x + *p;"},
    {"ArrayParameters", "int first(const int a[4]) { return a[0]; }\nint pass(const int* p) { return first(p); }\n"
     "int own(private int* p) { return *p; }\nint through(int* p) { return own(p); }",
     "int one = 1;\nout[i] = first(in + i) * through(&one) + pass(&one); //!"},
    {"ArrayParameterInNewerVersion", "int first(const int a[], int b[][2]) { return a[0] + b[0][1]; }",
     "int m[1][2] = {{0, 1}}; const int* p = in + i;\nout[i] = first(p, m); //!", kNewer},
    {"BuiltInsOnPlainPointers", "void add(int* to, const int* from) {\natomic_add(to, vload2(0, from).y + 1); //!\natom_dec(to); //!\n}\n"
     "void wide(long* to) {\natom_add(to, 1); //!\n}",
     "out[i] = x; float whole; fract(0.5f, &whole);\nadd(out + i, in); //!"},
    {"PlainPointerForNamedOne", "int at(global const int* p) { return *p; }",
     "const int* p = in + i; //!\nout[i] = at(p) + 1; //!"},
    {"ConstantInNewerVersion", "constant int c[] = {1, 1};\nint at(const int* p, int j) { return p[j]; }",
     "out[i] = x + at(c, x & 1) * vload2(0, c).x; //!", "-cl-std=CL2.0"},
    {"OverloadForPlainPointer", "__attribute__((overloadable)) int f(const int* p) { return *p; }\n"
     "__attribute__((overloadable)) int f(float v) { return v; }", "out[i] = f(in + i) + f(1.0f); //!"},
    {"NewerBuiltIns", "", "out[i] = get_global_linear_id() + work_group_reduce_add(1) - 32 + ctz(2); //!\n"
     "work_group_barrier(CLK_LOCAL_MEM_FENCE); //!"},
    {"NewerAtomics", "", "out[i] = x;\nglobal atomic_int* a = (global atomic_int*)out; //!\n"
     "atomic_fetch_add_explicit(a + i, 1, memory_order_relaxed, memory_scope_device); //!"},
    {"NamesAndMacrosStay",
     "#if __OPENCL_C_VERSION__ != 120 || defined(__opencl_c_generic_address_space) || defined(__cplusplus) || \\\n"
     "defined(cl_amd_media_ops) || defined(__SIZEOF_INT128__)\n#error\n#endif\nint ctz(int v) { return 1; }\n"
     "int first(int a[]) { return *a; }\nint pass(int* p) { return first(p); }",
     "int pipe = ctz(8), generic = pass(&pipe);\nout[i] = get_global_linear_id() + generic; //!\n__int128 w = amd_bfm(0u, 0u); //!\n"
     "#if defined(__opencl_c_subgroups) || defined(cl_amd_media_ops2)\n#error\n#endif"},
    {"OwnTypesStay", "typedef struct { int v; } queue_t;\nconst queue_t memory_order = {1}; //!\nint v(const queue_t* q) { return q->v; }",
     "out[i] = x + v(&memory_order); //!"},
    {"LocalInHelper", "int next(int v) {\nlocal int t[32], unused; //!\nconstant int one[] = {1}; //!\nint l = get_local_id(0);\n"
     "t[31 - l] = v; barrier(CLK_LOCAL_MEM_FENCE); return t[31 - l] + *one; }", "out[i] = next(x);"},
    {"LocalInInnerScope", "", "for (int j = 0;; ++j) {\nlocal int t[32]; //!\nif (j) break;\nt[i % 32] = x;\n"
     "barrier(CLK_LOCAL_MEM_FENCE); out[i] = (t[i % 32 ^ 1] ^ 1) + 1; }"},
    {"WideAtomics", "", "local long t[32]; local long* p = t + i % 32; *p = 0xffffffff;\natomic_add(p, 1); //!\n"
     "atomic_max(p, 5L); //!\natomic_cmpxchg(p, 1L << 32, (x + 1L) << 32); //!\nout[i] = 0; atomic_add(out + i, *p >> 32);"},
    {"Int128", "", "unsigned __int128 p = (unsigned __int128)((ulong)(x + 1) << 40) * (1ul << 60); //!\n"
     "__int128_t q = -(__int128_t)p / ((__int128_t)in[2] << 70) + p % in[2]; //!\n"
     "out[i] = (p >> (98 + in[2])) * ((__uint128_t)(double)-q == p >> 71); //!"},
    {"Typeof", "#define ONE(v) ((typeof(v))1)", "typeof(x) r = x; //!\nout[i] = r + ONE(x); //!"},
    {"EmptyAsm", "", "float f = 1; char c = 0; int4 v = 0; int y; global int* p = out + i;\nasm volatile(\"\" ::: \"memory\"); //!\n"
     "__asm__(\"\" : \"+r\"(x), \"+f\"(f), \"+r\"(c), \"+r\"(p), \"+v\"(v)); //!\nasm(\" \" : \"=r\"(y) : \"0\"(x), \"r\"(i)); //!\n"
     "asm(\"\" : \"+m\"(y), \"+rm\"(c)); //!\n*p = y + f + c + v.w;"},
    {"EmptyAsmKeepsRounding", "", "float big = 1e9f * in[1], sum = big + 1;\nasm(\"\" : \"+f\"(sum)); //!\nout[i] = x + 1 + (int)(sum - big);",
     "-cl-fast-relaxed-math"},
    {"AmdMedia", "", "out[i] = amd_bitalign(0u, (uint)(x + 1) << 4, 4u); //!"},
    {"LongDouble", "#define OVERLOAD __attribute__((overloadable))\nOVERLOAD int f(double v) { return 0; }\n"
     "OVERLOAD int f(long double v) { return sqrt(v) * fmax(v, 0.5); } //!", "out[i] = x + f(1.0L) + f(1.0);"},
    {"DoubleLiterals", "", "float4 v = (float4)x * 0.5; //!\nout[i] = 2 * v.x + clamp(x + 1.0f, 0.0, 1.0); //!"},
    {"SmallThings", "struct Bits { uint low : 4, high : 4; }; //!",
     "register int r = 1; //!\nstruct Bits b = {1, 2};\nhalf h = b.low; //!\nout[i] = x + r * h;"},
};

/// Valid programs that resemble those.
const Form kValid[] = {
    {"Names", "int ctz(uint v) { return 1; }\nvoid work_group_barrier(int* pipe) { ++*pipe; }\nuint amd_bfe(uint v) { return v; }",
     "int generic = x, typeof = ctz(8); work_group_barrier(&generic); out[i] = amd_bfe(generic) * typeof;"},
    {"OwnWideAtomic", "long atomic_add(local long* p, long v) { return 1; }", "local long t; out[i] = x + atomic_add(&t, 5);"},
    {"NarrowAtomics", "", "out[i] = 0; atomic_add(out + i, get_global_id(0)); atomic_inc((global uint*)out + i);"},
    {"PlainNamesake", "int max(int a, int b) { return sizeof(0.1) / 8; }", "out[i] = x + max(x, 2.0f);"},
};
// clang-format on

std::set<int> lines_with(const std::string& text, const std::string& mark, auto number_of) {
  std::set<int> numbers;
  std::istringstream lines(text);
  int count = 0;
  for (std::string line; ++count, std::getline(lines, line);)
    if (line.find(mark) != std::string::npos) numbers.insert(number_of(line, count));
  return numbers;
}

std::set<int> reported_lines(const std::string& log) {
  return lines_with(log, "[-Wportability]",
                    [](const std::string& line, int) { return std::stoi(line.substr(line.find(':') + 1)); });
}

struct LooseSource : testing::Test, Session {
  void expect_result(cl_program built) {
    std::vector<cl_int> values(64);
    std::iota(values.begin(), values.end(), 0);
    const auto in = buffer(values), out = buffer<cl_int>(values.size());
    run(kernel(built, "k"), {{64}, {32}}, out, in);
    std::iota(values.begin(), values.end(), 1);
    EXPECT_EQ(read(out), values);
  }

  Program linked(const std::string& first, const std::string& second, const char* options = "") {
    const Program objects[] = {program(first), program(second)};
    for (const Program& object : objects)
      check(clCompileProgram(object, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr));
    const cl_program inputs[] = {objects[0], objects[1]};
    return create(clLinkProgram, context(), 0, nullptr, "", 2, inputs, nullptr, nullptr);
  }
};

struct EachForm : LooseSource, testing::WithParamInterface<Form> {};
INSTANTIATE_TEST_SUITE_P(, EachForm, testing::ValuesIn(kForms), [](const auto& each) { return each.param.name; });

TEST_P(EachForm, RunsWarnsAndIsRefusedByWerror) {
  const std::string source = GetParam().source(), options = GetParam().options;
  const std::set<int> marked = lines_with(source, "//!", [](const std::string&, int line) { return line; });
  const Program built = build(source, options);
  expect_result(built);
  EXPECT_EQ(reported_lines(build_log(built)), marked) << build_log(built);
  EXPECT_THAT(build_log(built), Not(HasSubstr("error")));
  EXPECT_EQ(reported_lines(errors_of(*this, source, options + " -Werror")), marked);
  EXPECT_EQ(build_log(build(source, options + " -w")), "");
}

TEST_F(LooseSource, ValidProgramsHaveAnEmptyLog) {
  for (const Form& form : kValid) {
    SCOPED_TRACE(form.name);
    const Program built = build(form.source(), "-Werror");
    EXPECT_EQ(build_log(built), "");
    expect_result(built);
  }
}

TEST_F(LooseSource, AKernelMayTakeASize) {
  const Program built = build("kernel void k(global ulong* out, const size_t n) { *out = n; }");
  EXPECT_THAT(build_log(built), HasSubstr("use 'ulong'"));
  const auto out = buffer<cl_ulong>(1);
  run(kernel(built, "k"), {{1}}, out, cl_ulong{1} << 40);
  EXPECT_EQ(read(out)[0], cl_ulong{1} << 40);
}

TEST_F(LooseSource, NewerBuiltInsLeaveGroupsUniform) {
  const Kernel newer = kernel("kernel void k() { work_group_barrier(CLK_LOCAL_MEM_FENCE); }", "k");
  EXPECT_EQ(enqueue(newer, {{10}, {4}}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(LooseSource, OnlyTheRealErrorsAreShown) {
  std::string source = "int get(const int* p) { return *p; }\nkernel void k(global int* out) {\n";
  for (int line = 0; line < 30; ++line) source += "*out += get(out);\n";
  const std::string log = errors_of(*this, source + "mistake; }");
  EXPECT_THAT(log, testing::StartsWith("<source>:33:1: error: use of undeclared identifier 'mistake'"));
  EXPECT_THAT(errors_of(*this, "kernel void k(global int* g) { local int* l = g; }"),
              HasSubstr("changes address space"));
  EXPECT_THAT(errors_of(*this, "kernel void k(global float* g) { atomic_add(g, (float2)1); }"),
              Not(HasSubstr("generic")));
  EXPECT_THAT(errors_of(*this, "kernel void k(global double* g) { *g = ((float4)1 * 0.1).x; }"),
              HasSubstr("greater rank"));
}

TEST_F(LooseSource, OnlyOneObjectNeedsToBeLoose) {
  const std::string helper = "int second(int* p, global int* g) { *p = 5; *g = 1; return *p; }";
  const std::string prototype = "int second(int* p, global int* g);";
  expect_result(linked(helper, Form{"", prototype, "out[i] = x + second(out + i, out + x);"}.source()));
  expect_result(linked(helper + "\nint loose(global int* g) { return second(g, g); }",
                       Form{"", prototype, "int a; out[i] = x + second(&a, out + i) - 4;"}.source()));
}

TEST_F(LooseSource, RecursionWarnsAtItsCall) {
  if (is_gpu()) GTEST_SKIP();
  const std::string source =
      Form{"", "int count(int n) {\nreturn n ? count(n - 1) + 1 : 1; }", "out[i] = count(x);"}.source();
  EXPECT_EQ(reported_lines(build_log(build(source))), std::set{2});
  EXPECT_THAT(errors_of(*this, source, "-Werror"), HasSubstr("write it as a loop"));
  EXPECT_EQ(build_log(build(source, "-Werror -Wno-portability")), "");
  EXPECT_EQ(build_log(linked(source, "", "-w")), "");
  EXPECT_THROW(linked(source, "", "-Werror"), OpenClError);
}

TEST_F(LooseSource, OtherCompilersOptionsAreTaken) {
  const std::string source = Form{"", "", "out[i] = x + __FAST_RELAXED_MATH__;"}.source();
  const Program built = build(source, "-fno-strict-aliasing -ffast-math -O5 -fno-bin-source -mllvm -any");
  EXPECT_THAT(build_log(built), HasSubstr("warning: option '-fno-strict-aliasing'"));
  expect_result(built);
  EXPECT_THAT(errors_of(*this, source, "-ffast-math -Werror"), HasSubstr("error: option '-ffast-math'"));
}

TEST_F(LooseSource, AmdMediaFunctions) {
  const std::pair<const char*, const char*> expectations[] = {
      {"amd_bitalign(0x12345678u, 0x9abcdef0u, 36u)", "0x89abcdef"},
      {"amd_bitalign((uint3)1, (uint3)2, (uint3)32).z", "2"},
      {"amd_bytealign(0x12345678u, 0x9abcdef0u, 7u)", "0x3456789a"},
      {"amd_pack((float4)(1.9f, 2, 255, 260))", "0x04ff0201"},
      {"amd_unpack0(0x04030201u) + 10 * amd_unpack1(0x04030201u)", "21"},
      {"amd_unpack2(0xff030201u) + 10 * amd_unpack3((uint2)0xff030201u).y", "2553"},
      {"amd_lerp(0xff010100u, 0xff020200u, 0x01010001u)", "0xff020100"},
      {"amd_sad(0x01ff0005u, 0x03000002u, 10u)", "270"},
      {"amd_sadhi(0x01ff0005u, 0x03000002u, 10u)", "260 * 65536 + 10"},
      {"amd_sad4((uint4)(1, 2, 3, 0x400), (uint4)0, 5u)", "15"},
      {"amd_msad(0x01ff0005u, 0x03000002u, 10u)", "15"},
      {"amd_sadw(0x00010300u, 0x01000001u, 1u)", "255 + 767 + 1"},
      {"amd_sadd(3u, 0xf0000000u, 4u)", "0xf0000001"},
      {"amd_qsad(0x07060504030201ul, 0u, 0x0001000200030004ul)", "0x0017001400110000 + 14"},
      {"amd_mqsad(0x07060504030201ul, 1u, 0xfffful)", "0x000300020001ffff"},
      {"amd_bfm(36u, 8u)", "0xf00"},
      {"amd_bfe(0xabcd1234u, 12u, 8u)", "0xd1"},
      {"amd_bfe(0xabcd1234u, 28u, 8u) + amd_bfe(7u, 0u, 32u)", "0xa"},
      {"amd_bfe(0x0f00, 8u, 4u) + amd_bfe(INT_MIN, 28u, 8u)", "-9"},
      {"amd_min3(1, -2, 3) + 10 * amd_max3(1, -2, 3) + 100 * amd_median3(1, -2, 3)", "128"},
      {"amd_median3(1u, 0xffffffffu, 3u) + amd_median3((float2)5, (float2)0.5f, (float2)2).x", "5"}};
  std::string source = "kernel void k(global int* out) {\n";
  for (const auto& [call, value] : expectations) source += std::string("*out++ = ") + call + " == " + value + ";\n";
  const auto out = buffer<cl_int>(std::size(expectations));
  run(kernel(source + "}", "k"), {{1}}, out);
  const std::vector<cl_int> holds = read(out);
  for (size_t index = 0; index < holds.size(); ++index) EXPECT_TRUE(holds[index]) << expectations[index].first;
}

}  // namespace
}  // namespace claro::test
