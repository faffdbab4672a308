#include <cstring>

#include "spirv/fixture.h"

namespace claro::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct BadSpirv : Spirv {
  /// What the context's callback is told.
  std::string refusal(std::string_view module) {
    cl_int status = CL_SUCCESS;
    EXPECT_EQ(clCreateProgramWithIL(context(), module.data(), module.size(), &status), nullptr);
    EXPECT_EQ(status, CL_INVALID_VALUE);
    return take_messages();
  }

  [[nodiscard]] std::string failure(const KernelText& text) const {
    const Program made = load(assemble_kernel(text));
    EXPECT_EQ(clBuildProgram(made, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    return build_log(made);
  }

  const std::string sound = assemble_kernel({"%r = OpIAdd %uint %i %u1"});
};

std::string with_word(std::string module, size_t index, uint32_t word) {
  std::memcpy(&module[index * sizeof word], &word, sizeof word);
  return module;
}

TEST_F(BadSpirv, WhatIsNoModuleForOpenClIsRefused) {
  EXPECT_THAT(refusal("kernel void k() {}"), HasSubstr("is not SPIR-V"));
  EXPECT_THAT(refusal(with_word(sound, 1, 0x10700)), HasSubstr("is SPIR-V 1.7"));
  EXPECT_THAT(refusal(with_word(sound, 3, UINT32_MAX)), HasSubstr("claims 4294967295 ids"));
  EXPECT_THAT(refusal(with_word(sound, 5, 17)), HasSubstr("at word 5 has a length of 0"));
  EXPECT_THAT(refusal(assemble("OpMemoryModel Physical32 OpenCL")), HasSubstr("32-bit"));
  EXPECT_THAT(refusal(assemble("OpMemoryModel Logical GLSL450")), HasSubstr("Vulkan"));
}

TEST_F(BadSpirv, NoPartOfAModuleGivesItsKernel) {
  for (size_t length = 1; length < sound.size(); ++length) {
    cl_int status = CL_SUCCESS;
    const Program made(clCreateProgramWithIL(context(), sound.data(), length, &status));
    if (status == CL_INVALID_VALUE) continue;
    ASSERT_EQ(status, CL_SUCCESS);
    if (clBuildProgram(made, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS)
      EXPECT_EQ(info<size_t>(clGetProgramInfo, made.get(), CL_PROGRAM_NUM_KERNELS), 0) << length;
    else
      EXPECT_THAT(build_log(made), HasSubstr("OpEntryPoint")) << length;
  }
}

TEST_F(BadSpirv, TheLogNamesTheInstructionAndItsFault) {
  struct Case {
    KernelText text;
    const char *instruction, *fault;
  };
  // clang-format off
  const Case cases[] = {
      {{"%r = OpIAdd %uint %i %id"}, "OpIAdd at word", "has the wrong type"},
      {{"%r = OpIAdd %uint %i %nowhere"}, "OpIAdd", "is no value that is defined"},
      {{"%r = OpFAdd %uint %i %i"}, "OpFAdd", "should be a real number"},
      {{"%r = OpCompositeExtract %uint %ids 3"}, "OpCompositeExtract", "index 3 is out of range"},
      {{"%r = OpExtInst %uint %std sin %i"}, "OpExtInst", "no such function as sin(unsigned int)"},
      {{"%r = OpFunctionCall %uint %k"}, "OpFunctionCall", "0 arguments"},
      {{"%r = OpDPdx %uint %i"}, "OpDPdx", "does not support"},
      {{"%r = OpCopyObject %uint %i\n OpNop\n !0x00011f3f"}, "opcode 7999", "does not support"},
      {{"OpBranch %i"}, "OpBranch", "is no label"},
      {{"%next = OpLabel"}, "OpLabel", "does not end in a branch"},
      {{"OpBranch %next\n %next = OpLabel\n %r = OpPhi %uint %i %next"}, "OpPhi", "no value for one of the blocks"},
      {{R"(OpSwitch %i %after 1 %some
           %some = OpLabel
           %r = OpNot %uint %i
           OpBranch %after
           %after = OpLabel)"}, "OpStore", "not defined on every path"},
      {{"", "%row = OpTypeArray %uint %l1000000\n %vast = OpTypeArray %row %l1000000"}, "OpTypeArray", "more than"},
      {{"%all = OpLoad %row %out", "%row = OpTypeArray %uint %l100000000"}, "OpLoad", "too many for one value"},
      {{"", "", "OpEntryPoint GLCompute %k \"main\""}, "OpEntryPoint", "shader"},
      {{"%r = OpNot %uint %i", "", "OpExecutionMode %k LocalSize 0 1 1"}, "OpExecutionMode", "no size of a group"},
  };
  // clang-format on
  for (const Case& each : cases)
    EXPECT_THAT(failure(each.text), AllOf(HasSubstr(each.instruction), HasSubstr(each.fault)));
}

}  // namespace
}  // namespace claro::test
