// Programs that are made from SPIR-V.

#include <CL/cl_ext.h>

#include <algorithm>

#include "rules/undeclared.h"
#include "spirv/fixture.h"

namespace claro::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
std::vector<T> info_list(auto get, auto... subject) {
  size_t bytes = 0;
  check(get(subject..., 0, nullptr, &bytes));
  std::vector<T> list(bytes / sizeof(T));
  check(get(subject..., bytes, list.data(), nullptr));
  return list;
}

const KernelText kSeven{"%r = OpCopyObject %uint %u7"};

TEST_F(Spirv, TheDeviceSaysWhatItTakes) {
  constexpr cl_device_info kInstructionSets = 0x12B9, kExtensions = 0x12BA, kCapabilities = 0x12BB;
  constexpr cl_uint kKernelCapability = 6;
  EXPECT_THAT(info_text(clGetDeviceInfo, device(), CL_DEVICE_IL_VERSION), HasSubstr("SPIR-V_1.0 SPIR-V_1.1 "));
  const cl_name_version newest =
      info_list<cl_name_version>(clGetDeviceInfo, device(), CL_DEVICE_ILS_WITH_VERSION).back();
  EXPECT_STREQ(newest.name, "SPIR-V");
  EXPECT_EQ(newest.version, CL_MAKE_VERSION(1, 6, 0));
  EXPECT_THAT(info_list<const char*>(clGetDeviceInfo, device(), kInstructionSets),
              Contains(testing::StrEq("OpenCL.std")));
  EXPECT_THAT(info_list<const char*>(clGetDeviceInfo, device(), kExtensions),
              Contains(testing::StrEq("SPV_KHR_linkonce_odr")));
  EXPECT_THAT(info_list<cl_uint>(clGetDeviceInfo, device(), kCapabilities), Contains(kKernelCapability));
}

TEST_F(Spirv, TheHostReachesExportedVariablesThatNoKernelUses) {
  // The last decoration is HostAccessINTEL, with the name "n".
  const Program object = load(assemble_kernel({.body = "%r = OpCopyObject %uint %u7",
                                               .declarations = R"(
      %to_shared = OpTypePointer CrossWorkgroup %uint
      %to_pointer = OpTypePointer CrossWorkgroup %to_shared
      %count = OpVariable %to_shared CrossWorkgroup %u3
      %limit = OpVariable %to_shared CrossWorkgroup %u9
      %entry = OpVariable %to_pointer CrossWorkgroup %limit)",
                                               .annotations = R"(
      OpDecorate %limit Constant
      OpDecorate %entry Constant
      OpDecorate %entry LinkageAttributes "entry" Export
      OpDecorate %count !6188 !3 !0x6e)"}));
  check(clCompileProgram(object, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  cl_program input = object;
  const Program linked = create(clLinkProgram, context(), 0, nullptr, "", 1, &input, nullptr, nullptr);
  const auto read_variable = reinterpret_cast<clEnqueueReadGlobalVariableINTEL_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clEnqueueReadGlobalVariableINTEL"));
  cl_uint count = 0, limit = 0;
  const void* entry = nullptr;
  check(read_variable(queue(), linked, "n", CL_TRUE, sizeof count, 0, &count, 0, nullptr, nullptr));
  check(read_variable(queue(), linked, "entry", CL_TRUE, sizeof entry, 0, static_cast<void*>(&entry), 0, nullptr,
                      nullptr));
  check(clEnqueueSVMMemcpy(queue(), CL_TRUE, &limit, entry, sizeof limit, 0, nullptr, nullptr));
  EXPECT_EQ(count, 3);
  EXPECT_EQ(limit, 9);
}

TEST_F(Spirv, TheModeSubgroupSizeIsHonoured) {
  for (cl_uint size = is_gpu() ? 32 : 8; size <= 32; size *= 2) {
    const std::string mode = "OpExecutionMode %k SubgroupSize " + std::to_string(size);
    const KernelText count{.body = "%r = OpGroupIAdd %uint %sub_group Reduce %u1", .annotations = mode};
    EXPECT_THAT(results(built(assemble_kernel(count)), 64), testing::Each(size));
  }
}

TEST_F(Spirv, TheExtensionsCallMakesAProgramThatKeepsItsModule) {
  const auto create_with_il = reinterpret_cast<clCreateProgramWithILKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clCreateProgramWithILKHR"));
  ASSERT_NE(create_with_il, nullptr);
  const std::string module = assemble_kernel(kSeven);
  const Program made = create(create_with_il, context(), module.data(), module.size());
  rebuild(made, "-g -cl-opt-disable");
  EXPECT_THAT(results(made), ElementsAre(7));
  EXPECT_THAT(info_list<char>(clGetProgramInfo, made.get(), CL_PROGRAM_IL), testing::ElementsAreArray(module));
  EXPECT_EQ(info_text(clGetProgramInfo, made.get(), CL_PROGRAM_SOURCE), "");
  EXPECT_THAT(info_list<char>(clGetProgramInfo, program("int x;").get(), CL_PROGRAM_IL), ElementsAre());
}

TEST_F(Spirv, WordsMayHaveEitherByteOrder) {
  std::string module = assemble_kernel(kSeven);
  for (auto word = module.begin(); word != module.end(); word += 4) std::reverse(word, word + 4);
  EXPECT_THAT(results(built(module)), ElementsAre(7));
}

TEST_F(Spirv, EachBuildTakesTheConstantsAsTheyThenAre) {
  const Program made = load(assemble_kernel({R"(%r = OpSelect %uint %chosen %sum %u0)",
                                             R"(%chosen = OpSpecConstantTrue %bool
                                                %small = OpSpecConstant %uchar 1
                                                %large = OpSpecConstant %ulong 0
                                                %high = OpSpecConstantOp %ulong ShiftRightLogical %large %u32
                                                %left = OpSpecConstantOp %uint UConvert %high
                                                %right = OpSpecConstantOp %uint UConvert %small
                                                %sum = OpSpecConstantOp %uint IAdd %left %right)",
                                             R"(OpDecorate %chosen SpecId 0
                                                OpDecorate %small SpecId 11
                                                OpDecorate %large SpecId 4294967295)"}));
  const auto after_setting = [&](cl_uint id, auto value) {
    check(clSetProgramSpecializationConstant(made, id, sizeof value, &value));
    rebuild(made);
    return results(made).front();
  };
  rebuild(made);
  EXPECT_THAT(results(made), ElementsAre(1));
  EXPECT_EQ(after_setting(11, cl_uchar{200}), 200);
  EXPECT_EQ(after_setting(UINT32_MAX, cl_ulong{5} << 32), 205);
  EXPECT_EQ(after_setting(0, cl_uchar{0}), 0);
  EXPECT_EQ(after_setting(0, cl_uchar{2}), 205);
  EXPECT_EQ(clSetProgramSpecializationConstant(made, 11, 1, nullptr), CL_INVALID_VALUE);
}

TEST_F(Spirv, ObjectsLinkWithEachOtherAndWithOpenClC) {
  const auto shared = [](const std::string& linkage) {
    return assemble(R"(OpCapability Kernel
                       OpMemoryModel Physical64 OpenCL
                       OpDecorate %five LinkageAttributes "five" )" +
                    linkage + R"(
                       %uint = OpTypeInt 32 0
                       %u5 = OpConstant %uint 5
                       %type = OpTypeFunction %uint
                       %five = OpFunction %uint None %type
                       %start = OpLabel
                       OpReturnValue %u5
                       OpFunctionEnd)");
  };
  const Program once = load(shared("LinkOnceODR")), again = load(shared("LinkOnceODR")), plain = load(shared("Export"));
  const Program caller =
      load(compile_to_spirv("uint ten(void); kernel void k(global uint* out) { *out = ten(); }", "-O2"));
  const Program source = program("uint five(void); uint ten(void) { return 2 * five(); }");
  for (cl_program each : {once.get(), again.get(), plain.get(), caller.get(), source.get()})
    check(clCompileProgram(each, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  const auto link = [&](const std::vector<cl_program>& inputs, cl_int expected) {
    cl_int status = CL_SUCCESS;
    Program linked(clLinkProgram(context(), 0, nullptr, "", inputs.size(), inputs.data(), nullptr, nullptr, &status));
    EXPECT_EQ(status, expected) << build_log(linked);
    return linked;
  };
  EXPECT_THAT(results(link({caller, once, again, source}, CL_SUCCESS)), ElementsAre(10));
  EXPECT_THAT(build_log(link({caller, source}, CL_LINK_PROGRAM_FAILURE)),
              HasSubstr("'five' is called but not defined"));
  EXPECT_THAT(build_log(link({caller, plain, plain, source}, CL_LINK_PROGRAM_FAILURE)), HasSubstr("more than one"));
}

TEST_F(Spirv, KernelsDescribeThemselves) {
  const Program made = built(assemble(R"(
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpEntryPoint Kernel %k "noted"
    OpExecutionMode %k LocalSize 8 2 1
    %note = OpString "kernel_arg_type.noted.real4*,Pair<int, int>,image2d_t,uint,"
    OpName %data "data"
    OpName %pair "struct.Pair"
    OpDecorate %data FuncParamAttr NoWrite
    OpDecorate %data FuncParamAttr NoAlias
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %float4 = OpTypeVector %float 4
    %pointer = OpTypePointer CrossWorkgroup %float4
    %pair = OpTypeStruct %uint %uint
    %image = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
    %type = OpTypeFunction %void %pointer %pair %image %uint
    %k = OpFunction %void None %type
    %data = OpFunctionParameter %pointer
    %by_value = OpFunctionParameter %pair
    %picture = OpFunctionParameter %image
    %count = OpFunctionParameter %uint
    %start = OpLabel
    OpReturn
    OpFunctionEnd)"));
  const Kernel plain = kernel(made, "k"), noted = kernel(made, "noted");
  const auto types = [](cl_kernel of) {
    std::vector<std::string> names;
    for (const cl_uint index : {0, 1, 2, 3})
      names.push_back(info_text(clGetKernelArgInfo, of, index, CL_KERNEL_ARG_TYPE_NAME));
    return names;
  };
  EXPECT_THAT(types(plain), ElementsAre("float4*", "struct Pair", "image2d_t", "int"));
  EXPECT_THAT(types(noted), ElementsAre("real4*", "Pair<int, int>", "image2d_t", "uint"));
  EXPECT_EQ(info_text(clGetKernelArgInfo, plain.get(), 0, CL_KERNEL_ARG_NAME), "data");
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, plain.get(), 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, plain.get(), 2, CL_KERNEL_ARG_ACCESS_QUALIFIER),
            CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
  EXPECT_EQ(info_text(clGetKernelInfo, plain.get(), CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(8,2,1)");
  const cl_uint2 pair{};
  EXPECT_EQ(clSetKernelArg(plain, 1, sizeof pair, &pair), CL_SUCCESS);
}

}  // namespace
}  // namespace claro::test
