// Kernels give the same from OpenCL C and from Clang's SPIR-V of it.

#include <algorithm>
#include <random>

#include "spirv/fixture.h"

namespace claro::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Not;

constexpr const char* kLanguage = "-cl-std=CL2.0";

struct Twins : Spirv, testing::WithParamInterface<const char*> {
  [[nodiscard]] Program through_spirv(std::string_view source) const {
    return built(compile_to_spirv(source, std::string(kLanguage) + ' ' + GetParam()));
  }
};

TEST_P(Twins, GiveTheSameBits) {
  const std::string source = sample("twins.cl");
  const Program direct = build(source, kLanguage), translated = through_spirv(source);
  std::vector<cl_uint> words(1024);
  std::ranges::generate(words, std::mt19937(words.size()));
  const auto in = buffer(words);
  std::istringstream names(info_text(clGetProgramInfo, direct.get(), CL_PROGRAM_KERNEL_NAMES));
  for (std::string name; std::getline(names, name, ';');) {
    const auto expected = buffer<cl_uint>(64), actual = buffer<cl_uint>(64);
    run(kernel(direct, name), {{64}, {64}}, expected, in);
    run(kernel(translated, name), {{64}, {64}}, actual, in);
    EXPECT_THAT(read(expected), Not(Each(0))) << name;
    EXPECT_EQ(read(actual), read(expected)) << name;
  }
}

TEST_P(Twins, ReadAndWriteImages) {
  const Program images = through_spirv(sample("handles.cl"));
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 2};
  const Owned<cl_mem> image = create(clCreateImage, context(), CL_MEM_READ_WRITE, &format, &shape, nullptr);
  const cl_sampler_properties modes[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE,
                                         CL_ADDRESS_CLAMP_TO_EDGE, 0};
  cl_sampler sampler = clCreateSamplerWithProperties(context(), modes, nullptr);
  const auto out = buffer<float>(4);
  run(kernel(images, "paint"), {{4, 2}}, image);
  run(kernel(images, "look"), {{1}}, image, sampler, out);
  check(clReleaseSampler(sampler));
  EXPECT_THAT(read(out), ElementsAre(13, 11.5, 3, 24));
}

TEST_P(Twins, PassPacketsThroughPipes) {
  const Program pipes = through_spirv(sample("handles.cl"));
  const Owned<cl_mem> pipe = create(clCreatePipe, context(), 0, sizeof(cl_int), 8, nullptr);
  const auto out = buffer<cl_int>(5);
  run(kernel(pipes, "put"), {{4}, {4}}, pipe);
  run(kernel(pipes, "take"), {{1}}, pipe, out);
  EXPECT_THAT(read(out), ElementsAre(804, 0, 3, 6, 9));
}

TEST_P(Twins, Print) {
  const Program printing = through_spirv(sample("handles.cl"));
  testing::internal::CaptureStdout();
  run(kernel(printing, "say"), {{1}}, 7);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7 is 3.5 1,7\n");
}

INSTANTIATE_TEST_SUITE_P(, Twins, testing::Values("-O0", "-O2"), [](const auto& test) { return test.param + 1; });

}  // namespace
}  // namespace claro::test
