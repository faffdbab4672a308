#include "api/spirv_support.h"

#include "abi/spirv_module.h"
#include "api/platform.h"
#include "support/text.h"

namespace claro::api {

std::vector<cl_name_version> spirv_versions() {
  std::vector<cl_name_version> versions;
  for (uint32_t minor = 0; minor <= abi::kNewestSpirvMinor; ++minor)
    versions.push_back(name_version("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
  return versions;
}

std::string spirv_version_names() {
  std::vector<std::string> names;
  for (const cl_name_version& each : spirv_versions())
    names.push_back(cat(each.name, '_', CL_VERSION_MAJOR(each.version), '.', CL_VERSION_MINOR(each.version)));
  return join(names, " ");
}

std::span<const char* const> spirv_instruction_sets() {
  static constexpr const char* kSets[] = {"OpenCL.std", "OpenCL.DebugInfo.100", "NonSemantic.Shader.DebugInfo.100"};
  return kSets;
}

std::span<const char* const> spirv_extensions() {
  static constexpr const char* kExtensions[] = {"SPV_EXT_shader_atomic_float_add",
                                                "SPV_EXT_shader_atomic_float_min_max",
                                                "SPV_INTEL_fp_fast_math_mode",
                                                "SPV_INTEL_subgroups",
                                                "SPV_KHR_bit_instructions",
                                                "SPV_KHR_expect_assume",
                                                "SPV_KHR_integer_dot_product",
                                                "SPV_KHR_linkonce_odr",
                                                "SPV_KHR_no_integer_wrap_decoration",
                                                "SPV_KHR_non_semantic_info",
                                                "SPV_KHR_subgroup_rotate",
                                                "SPV_KHR_uniform_group_instructions"};
  return kExtensions;
}

std::vector<cl_uint> spirv_capabilities() {
  using enum spv::Capability;
  std::vector<cl_uint> numbers;
  // clang-format off
  for (const spv::Capability capability : {
           Addresses, Kernel, Linkage, GenericPointer, Vector16, UniformDecoration, ExpectAssumeKHR,
           Int8, Int16, Int64, Float16, Float16Buffer, Float64, FPFastMathModeINTEL,
           BitInstructions, DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked, DotProductInputAll,
           Int64Atomics, AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
           ImageBasic, ImageReadWrite, Image1D, ImageBuffer, Sampled1D, SampledBuffer, LiteralSampler,
           Pipes, DeviceEnqueue, SubgroupDispatch,
           Groups, GroupUniformArithmeticKHR, GroupNonUniform, GroupNonUniformVote, GroupNonUniformBallot,
           GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformArithmetic, GroupNonUniformClustered,
           GroupNonUniformRotateKHR, SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, SubgroupImageBlockIOINTEL})
    numbers.push_back(static_cast<cl_uint>(capability));
  // clang-format on
  return numbers;
}

}  // namespace claro::api
