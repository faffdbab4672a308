#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>

#include "abi/cpu_kernel.h"
#include "abi/image.h"
#include "compiler/ask_compiler.h"
#include "support/channel.h"
#include "support/child_process.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using abi::ArgumentKind;
using abi::ProgramKind;
using testing::HasSubstr;

constexpr const char* kFill = "kernel void fill(global int* out) { *out = 1; }\n";

void expect_failure(const abi::Answer& answer, const std::string& text) {
  EXPECT_FALSE(answer.succeeded);
  EXPECT_THAT(answer.log, HasSubstr(text));
}

void expect_clean(const abi::Answer& answer) {
  EXPECT_TRUE(answer.succeeded);
  EXPECT_EQ(answer.log, "");
}

TEST(Source, MayBeInAnyCommonForm) {
  expect_clean(build(cat("\xef\xbb\xbf#pragma once\n// caf\xe9\r\n#define ONE \\\r\n 1\r\n/* \xff */", kFill, '\0')));
  expect_clean(build(""));
}

TEST(Source, BadOptionsAreNamed) { expect_failure(build(kFill, "-cl-bogus"), "option '-cl-bogus'"); }

TEST(Source, EmbeddedHeadersIncludeEachOtherAndTheFirstOfANameWins) {
  expect_clean(ask({abi::CompileJob{
      .target = kTarget,
      .source = "#include <lib/a.h>\nconstant int sum = B + C;",
      .headers = {{"lib/a.h", "#include \"b.h\"\n#include \"c.h\"\n"},
                  {"lib/b.h", "#define B 1"},
                  {"c.h", "#define C 2"},
                  {"c.h", "#error second"}},
  }}));
}

TEST(Source, FilesFoundAndMissedAreDependencies) {
  const std::string folder = cat(testing::TempDir(), "claro includes ", getpid()), text = "#define VALUE 7\n";
  std::filesystem::create_directory(folder);
  std::ofstream(folder + "/value.h") << text;
  const abi::Answer answer =
      build("#include <value.h>\n#if __has_include(<sub/extra.h>)\n#endif\nconstant int value = VALUE;",
            cat("-I \"", folder, "/missing\" -I \"", folder, '"'));
  std::filesystem::remove_all(folder);

  expect_clean(answer);
  EXPECT_TRUE(answer.cacheable);
  std::map<std::string, std::optional<Digest>> files;
  for (const abi::FileDependency& file : answer.dependencies) files[file.path] = file.contents;
  EXPECT_EQ(files.at(folder + "/value.h"), digest_of(text));
  EXPECT_EQ(files.at(folder + "/missing/value.h"), std::nullopt);
  EXPECT_EQ(files.at(folder + "/sub/extra.h"), std::nullopt);
  EXPECT_TRUE(build(kFill).dependencies.empty());
}

TEST(Source, TheClockPreventsCaching) {
  EXPECT_FALSE(build("constant char when[] = WHEN;", "-DWHEN=__TIME__").cacheable);
  EXPECT_TRUE(build("// __TIME__\n").cacheable);
}

TEST(KernelInfo, ArgumentsHaveTheirNaturalAlignment) {
  const abi::Answer answer = build(R"(
      typedef struct { char tag; double value; } Pair;
      kernel void k(char c, float3 v, short s, Pair pair, global const int* restrict in, constant float* table,
                    local volatile uint* scratch) {})");
  const abi::KernelInfo& kernel = answer.info.kernels.at(0);
  std::vector<std::string> slots;
  slots.reserve(kernel.arguments.size());
  for (const abi::ArgumentInfo& argument : kernel.arguments)
    slots.push_back(cat(argument.type_name, ' ', argument.name, ' ', argument.offset, '+', argument.size));
  EXPECT_EQ(join(slots, ", "),
            "char c 0+1, float3 v 16+16, short s 32+2, Pair pair 40+16, int* in 56+8, float* table 64+8, "
            "uint* scratch 72+8");
  EXPECT_EQ(kernel.argument_bytes, 80U);
  const auto& arguments = kernel.arguments;
  EXPECT_EQ(arguments[3].kind, ArgumentKind::value);
  EXPECT_TRUE(arguments[4].kind == ArgumentKind::global_pointer && arguments[4].is_const && arguments[4].is_restrict);
  EXPECT_TRUE(arguments[5].kind == ArgumentKind::constant_pointer && !arguments[5].is_restrict);
  EXPECT_TRUE(arguments[6].kind == ArgumentKind::local_pointer && arguments[6].is_volatile && !arguments[6].is_const);
}

TEST(KernelInfo, FactsFollowTheCallGraph) {
  const abi::Answer answer = build(R"(
      void report(int i) { int history[100]; history[i] = i; printf("%d", history[0]); }
      size_t lane(void) { return get_local_id(0); }
      kernel void plain(global int* out) { report(get_global_id(0) + get_global_size(0)); }
      kernel void asks(global int* out) { *out = lane(); }
      kernel void tiled(global int* out) { local char flags[3]; local long4 tile[2]; *out = flags[0] + tile[1].x; }
      __attribute__((vec_type_hint(uint4), reqd_work_group_size(8, 4, 2)))
      kernel void outer(global int* out) { local short one; *out = one; tiled(out); })");
  ASSERT_EQ(answer.info.kernels.size(), 4U) << answer.log;
  const auto& kernels = answer.info.kernels;
  EXPECT_TRUE(kernels[0].uses_printf && !kernels[0].observes_groups && kernels[0].private_bytes >= 400);
  EXPECT_TRUE(!kernels[1].uses_printf && kernels[1].observes_groups && kernels[1].private_bytes < 400);
  EXPECT_EQ(kernels[1].local_bytes, 0U);
  EXPECT_EQ(kernels[2].local_bytes, 67U);
  EXPECT_EQ(kernels[3].local_bytes, 69U);
  EXPECT_EQ(kernels[3].attributes, "reqd_work_group_size(8,4,2) vec_type_hint(uint4)");
  EXPECT_EQ(kernels[3].required_group_size, (std::array<uint32_t, 3>{8, 4, 2}));
}

TEST(KernelInfo, GroupsAreUniformUnlessTheLanguageAllowsOtherwise) {
  const auto is_uniform = [](const char* options) {
    return build(kFill, options).info.kernels.at(0).uniform_groups_only;
  };
  EXPECT_TRUE(is_uniform(""));
  EXPECT_FALSE(is_uniform("-cl-std=CL3.0"));
  EXPECT_TRUE(is_uniform("-cl-std=CL3.0 -cl-uniform-work-group-size"));
}

Bytes object(const std::string& source) {
  return ask({abi::CompileJob{.target = kTarget, .source = source, .output = ProgramKind::object}}).bitcode;
}

abi::Answer link(const std::vector<Bytes>& inputs, ProgramKind output = ProgramKind::executable) {
  return ask({abi::LinkJob{.target = kTarget, .inputs = inputs, .output = output}});
}

TEST(Link, JoinsObjectsAndLibraries) {
  const std::string shared = "inline int one(void) { return 1; } kernel void fill(global int*); int twice(int);\n";
  const abi::Answer library =
      link({object(shared + "int twice(int x) { return 2 * x * one(); }"), object(kFill)}, ProgramKind::library);
  const abi::Answer program =
      link({object(shared + "kernel void k(global int* o) { fill(o); *o += twice(one()); }"), library.bitcode});
  expect_clean(program);
  EXPECT_EQ(program.info.kernels.size(), 2U);
  EXPECT_EQ(link({program.bitcode}).info.kernels.size(), 2U);
}

TEST(Link, NamesWhatDoesNotFit) {
  const Bytes caller = object("int twice(int);\nkernel void k(global int* o) { *o = twice(1); }");
  expect_failure(link({caller}), "<source>:2:37: error: function 'twice' is called but not defined");
  expect_failure(link({caller, caller}), "'k' is defined in more than one");
  expect_failure(link({caller, object("float twice(float x) { return x; }")}),
                 "does not match the definition of 'twice'");
}

TEST(Link, KeepsWhatOnlyAnotherInputNeeds) {
  const Bytes kernel =
      object("int outer(void); int inner(void) { return 1; } kernel void k(global int* o) { *o = outer(); }");
  const Bytes helpers = object(
      "int inner(void), absent(void); int outer(void) { return inner(); } int unused(void) { return absent(); }");
  expect_clean(link({kernel, helpers}));
  expect_clean(link({helpers, kernel}));
  expect_failure(link({kernel, helpers, object("int unused(void) { return 0; }")}),
                 "'unused' is defined in more than one");
}

TEST(Link, DamagedBitcodeIsAnError) {
  const Bytes intact = object(kFill);
  for (const Bytes& damaged : {Bytes(), Bytes("not bitcode"), intact.substr(0, intact.size() / 8 * 4)})
    expect_failure(link({intact, damaged}), "bitcode is damaged");
}

TEST(NativeCode, ComesOnRequest) {
  const abi::CodeKey key{kTarget.name, "fill", encode(abi::CpuVariant{})};
  const std::string three = cat(kFill, "kernel void second() {} kernel void third() {}");
  const abi::Answer large = build(three);
  EXPECT_TRUE(large.code.empty());
  const abi::Answer requested = ask({abi::CodeJob{large.bitcode, key}});
  expect_clean(requested);
  EXPECT_FALSE(decode<abi::CpuCode>(requested.code.at(0).code).value().image.empty());
  expect_failure(ask({abi::CodeJob{large.bitcode, {key.target, "fourth", key.variant}}}), "no kernel named 'fourth'");
  EXPECT_THAT(build(three, "-claro-remarks").log, HasSubstr("third"));
}

TEST(NativeCode, ForKnownImagesHasVectorAccessesAndNoOtherFormat) {
  const abi::Answer program = ask({abi::CompileJob{.target = {"x86-64-v3", {"__opencl_c_images"}}, .source = R"(
    float4 pixel(image2d_t in, sampler_t how, int2 at) { return read_imagef(in, how, at); }
    kernel void k(image2d_t in, write_only image2d_t out, sampler_t how) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(out, at, pixel(in, how, at));
    })"}});
  const auto listing = [&](const abi::Specialization& known) {
    const abi::CodeKey key{"x86-64-v3", "k", encode(abi::CpuVariant{.max_width = 8}), known};
    return ask({abi::CodeJob{program.bitcode, key, abi::Listing::llvm}}).listing;
  };
  const auto floats = std::bit_cast<uint32_t>(abi::PixelFormat{1, 4, abi::ChannelEncoding::floating});
  const std::string general = listing({}), special = listing({{{0, floats}, {1, floats}}, {{2, 0x10}}});
  EXPECT_THAT(general, HasSubstr("<8 x half>"));
  EXPECT_THAT(special,
              testing::AllOf(HasSubstr("masked.load"), HasSubstr("store <8 x "), testing::Not(HasSubstr("x half>"))));
  EXPECT_LT(special.size(), general.size() / 4);
}

/// Defines MANY, which stands for 2^doublings copies of `text`.
std::string doubling_macro(const std::string& text, int doublings) {
  std::string source = cat("#define M0 ", text, '\n');
  for (int level = 1; level <= doublings; ++level)
    source += cat("#define M", level, " M", level - 1, " M", level - 1, '\n');
  return cat(source, "#define MANY M", doublings, '\n');
}

abi::Job endless_job(const abi::JobLimits& limits) {
  return {abi::CompileJob{.target = kTarget, .source = doubling_macro("", 60) + "MANY"}, limits};
}

TEST(Trouble, CrashesAreAnswered) {
  expect_failure(build("#pragma clang __debug crash\n"), "the compiler crashed");
  expect_failure(build("#pragma clang __debug llvm_fatal_error\n"), "internal error");
  expect_failure(build(doubling_macro("~", 22) + "constant int x = MANY 1;"), "nested too deeply");
}

TEST(Trouble, LongExpressionsFitTheStack) {
  expect_clean(build(doubling_macro("+ x", 15) + "kernel void k(global uint* out, uint x) { *out = 0 MANY; }"));
}

TEST(Trouble, LimitsAreAnswered) {
  expect_failure(ask(endless_job({.seconds = 1})), "ran out of time; its limit is 1 s");
  const abi::CompileJob huge{.target = kTarget, .source = doubling_macro("1,", 28) + "constant int t[] = {MANY};"};
  expect_failure(ask({huge, {.memory_bytes = 16 << 20}}), "ran out of memory; its limit is 16 MiB");
}

TEST(Trouble, AHugeTableIsRefusedBeforeItTakesMemory) {
  for (const char* table :
       {"constant int t[1 << 28] = {1};", "constant int t[1 << 27] = {[0 ...(1 << 27) - 1] = 1};",
        "kernel void k() { constant struct { int a[1 << 28]; } t __attribute__((aligned(8))) = {}; }"})
    expect_failure(ask({abi::CompileJob{.target = kTarget, .source = table}, {.memory_bytes = 64 << 20}}),
                   "over the limit of 64 MiB");
}

TEST(Trouble, AHugeUnrollCountLeavesTheLoop) {
  for (const char* head :
       {"#pragma unroll 100000000\nfor (int i = 0; i < n; i++)", "#pragma unroll\nfor (int i = 0; i < 900000; i++)"}) {
    const std::string source = cat("kernel void k(global float* x, int n) {\n", head, " *x = *x * *x + i; }");
    expect_clean(ask({abi::CodeJob{build(source).bitcode, {kTarget.name, "k", encode(abi::CpuVariant{})}},
                      {.memory_bytes = 64 << 20}}));
  }
}

TEST(Trouble, AnAbandonedCompilerEnds) {
  ChildProcess compiler(CLARO_COMPILER);
  send_message(compiler.socket(), encode(endless_job({})));
  shutdown(compiler.socket(), SHUT_RDWR);
  siginfo_t end{};
  ASSERT_EQ(waitid(P_ALL, 0, &end, WEXITED | WNOWAIT), 0);
  EXPECT_EQ(end.si_code, CLD_EXITED);
}

}  // namespace
}  // namespace claro::compiler
