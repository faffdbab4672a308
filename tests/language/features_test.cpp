// What a device and its macros promise can be used, in every version of the language.

#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <array>
#include <map>

#include "common/build_errors.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

const std::string kSubGroups =
    "get_sub_group_size(); get_max_sub_group_size(); get_num_sub_groups(); get_enqueued_num_sub_groups();"
    "get_sub_group_id(); get_sub_group_local_id(); sub_group_barrier(CLK_LOCAL_MEM_FENCE); sub_group_all(i);"
    "sub_group_any(i); sub_group_broadcast(i, 0); sub_group_reduce_add(i); sub_group_scan_inclusive_min(i);"
    "sub_group_scan_exclusive_max(i);";
const std::string kScopedBarrier = "sub_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_sub_group);";

std::string base_atomics(const std::string& pointer) {
  return "{ " + pointer + "; atom_add(p, 1); atom_sub(p, 1); atom_xchg(p, 1); atom_inc(p); atom_dec(p);" +
         "atom_cmpxchg(p, 1, 2); }";
}
std::string extended_atomics(const std::string& pointer) {
  return "{ " + pointer + "; atom_min(p, 1); atom_max(p, 1); atom_and(p, 1); atom_or(p, 1); atom_xor(p, 1); }";
}

std::string real_atomic(const std::string& operation, const std::string& type, char pointer) {
  return "atomic_fetch_" + operation + "((" + type + "*)" + pointer + ", 1.0f);";
}

struct Use {
  std::string statements, parameter;
};

/// Every extension and feature that a device lists needs a row.
const std::map<std::string, Use> kUses = {
    {"cl_ext_buffer_device_address", {}},
    {"cl_ext_cxx_for_opencl", {}},
    {"cl_khr_3d_image_writes", {"write_imagef(image, (int4)0, (float4)0);", "write_only image3d_t image"}},
    {"cl_khr_byte_addressable_store", {"*(global char*)g = 1;"}},
    {"cl_khr_depth_images", {"read_imagef(image, s, (int2)0); get_image_dim(image);", "image2d_depth_t image"}},
    {"cl_khr_device_uuid", {}},
    {"cl_khr_expect_assume", {}},
    {"cl_khr_extended_bit_ops",
     {"bitfield_insert(i, i, 0, 1); bitfield_extract_signed(i, 0, 1); bitfield_extract_unsigned(i, 0, 1);"
      "bit_reverse(i);"}},
    {"cl_khr_fp16", {"half2 h = sin((half2)(half)i); convert_half(i); as_half((short)i);"}},
    {"cl_khr_fp64", {"double2 d = sin((double2)i); convert_double(i); vstore_half(d.x, 0, (global half*)g);"}},
    {"cl_khr_global_int32_base_atomics", {base_atomics("global int* p = g")}},
    {"cl_khr_global_int32_extended_atomics", {extended_atomics("global int* p = g")}},
    {"cl_khr_local_int32_base_atomics", {base_atomics("local int* p = l")}},
    {"cl_khr_local_int32_extended_atomics", {extended_atomics("local int* p = l")}},
    {"cl_khr_command_buffer", {}},
    {"cl_khr_il_program", {}},
    {"cl_khr_image2d_from_buffer", {}},
    {"cl_khr_int64_base_atomics", {base_atomics("global long* p = (global long*)g")}},
    {"cl_khr_int64_extended_atomics", {extended_atomics("local ulong* p = (local ulong*)l")}},
    {"cl_khr_integer_dot_product", {"dot((char4)1, (uchar4)1); dot_4x8packed_ss_int(i, i);"}},
    {"cl_ext_float_atomics", {}},
    {"cl_intel_device_attribute_query", {}},
    {"cl_intel_required_subgroup_size", {}},
    {"cl_intel_spirv_subgroups", {}},
    {"cl_intel_subgroups",
     {kSubGroups + "intel_sub_group_shuffle((float3)i, 0); intel_sub_group_shuffle_xor((long)i, 1);"
                   "intel_sub_group_shuffle_up((int16)i, (int16)i, 1); intel_sub_group_shuffle_down(1.0, 2.0, 1);"
                   "intel_sub_group_shuffle((double2)i, 0);"
                   "intel_sub_group_block_write4((global uint*)g, intel_sub_group_block_read4(image, (int2)0));",
      "image2d_t image"}},
    {"cl_intel_unified_shared_memory", {}},
    {"cl_khr_pci_bus_info", {}},
    {"cl_khr_spirv_linkonce_odr", {}},
    {"cl_khr_spirv_no_integer_wrap_decoration", {}},
    {"cl_khr_spirv_queries", {}},
    {"cl_khr_srgb_image_writes", {}},
    {"cl_khr_subgroups", {kSubGroups + kScopedBarrier}},
    {"cl_khr_subgroup_ballot",
     {kSubGroups +
      "uint4 b = sub_group_ballot(i); sub_group_non_uniform_broadcast(i, 0); sub_group_broadcast_first(i);"
      "sub_group_inverse_ballot(b); sub_group_ballot_bit_extract(b, 0); sub_group_ballot_bit_count(b);"
      "sub_group_ballot_inclusive_scan(b); sub_group_ballot_exclusive_scan(b); sub_group_ballot_find_lsb(b);"
      "sub_group_ballot_find_msb(b); get_sub_group_eq_mask(); get_sub_group_ge_mask(); get_sub_group_gt_mask();"
      "get_sub_group_le_mask(); get_sub_group_lt_mask();"}},
    {"cl_khr_subgroup_clustered_reduce",
     {"sub_group_clustered_reduce_mul((char)i, 4); sub_group_clustered_reduce_logical_xor(i, 2);"}},
    {"cl_khr_subgroup_non_uniform_arithmetic",
     {"sub_group_non_uniform_reduce_min(1.0); sub_group_non_uniform_scan_inclusive_or((long)i);"
      "sub_group_non_uniform_scan_exclusive_logical_and(i);"}},
    {"cl_khr_subgroup_rotate", {"sub_group_rotate(1.0f, i); sub_group_clustered_rotate((short)i, i, 4);"}},
    {"cl_khr_subgroup_extended_types",
     {kSubGroups + "sub_group_broadcast((char4)1, 0); sub_group_reduce_add((short)i);"}},
    {"cl_khr_subgroup_non_uniform_vote",
     {kSubGroups + "sub_group_elect(); sub_group_non_uniform_all(i); sub_group_non_uniform_any(i);"
                   "sub_group_non_uniform_all_equal(i);"}},
    {"cl_khr_subgroup_shuffle", {kSubGroups + "sub_group_shuffle(i, 0); sub_group_shuffle_xor(i, 1);"}},
    {"cl_khr_subgroup_shuffle_relative", {kSubGroups + "sub_group_shuffle_up(i, 1); sub_group_shuffle_down(i, 1);"}},
    {"cl_khr_suggested_local_work_size", {}},
    {"cl_nv_compiler_options", {}},
    {"cl_nv_device_attribute_query", {}},
    {"cl_nv_pragma_unroll", {"\n#pragma unroll 2\nwhile (i--) ++*g;"}},
    {"__opencl_c_atomic_order_acq_rel",
     {"atomic_fetch_add_explicit((global atomic_int*)g, 1, memory_order_acq_rel, memory_scope_work_group);"}},
    {"__opencl_c_atomic_order_seq_cst", {"atomic_work_item_fence(0, memory_order_seq_cst, memory_scope_work_group);"}},
    {"__opencl_c_atomic_scope_device", {"atomic_load_explicit((global atomic_int*)g, memory_order_relaxed);"}},
    {"__opencl_c_atomic_scope_all_devices", {"work_group_barrier(0, memory_scope_all_svm_devices);"}},
    {"__opencl_c_generic_address_space", {"int* p = g; to_global(p); to_local(p); to_private(p); get_fence(p);"}},
    {"__opencl_c_program_scope_global_variables", {"static global int count; ++count;"}},
    {"__opencl_c_work_group_collective_functions",
     {"work_group_all(i); work_group_broadcast(i, 0); work_group_reduce_add(i); work_group_scan_inclusive_min(i);"}},
    {"__opencl_c_subgroups", {kSubGroups + kScopedBarrier}},
    {"__opencl_c_images", {"read_imagef(image, s, (float2)0);", "image2d_t image"}},
    {"__opencl_c_read_write_images",
     {"write_imagef(image, (int2)0, read_imagef(image, (int2)1));", "read_write image2d_t image"}},
    {"__opencl_c_3d_image_writes", {"write_imagei(image, (int4)0, (int4)0);", "write_only image3d_t image"}},
    {"__opencl_c_pipes",
     {"read_pipe(p, &i); commit_read_pipe(p, work_group_reserve_read_pipe(p, 1)); get_pipe_num_packets(p);"
      "sub_group_commit_read_pipe(p, sub_group_reserve_read_pipe(p, 1));",
      "read_only pipe int p"}},
    {"__opencl_c_device_enqueue",
     {"enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{});"
      "release_event(create_user_event()); ndrange_t r = ndrange_1D(1); get_kernel_sub_group_count_for_ndrange(r, "
      "^{});"}},
    {"__opencl_c_ext_fp32_global_atomic_add", {real_atomic("add", "global atomic_float", 'g')}},
    {"__opencl_c_ext_fp32_global_atomic_min_max", {real_atomic("min", "global atomic_float", 'g')}},
    {"__opencl_c_ext_fp32_local_atomic_add", {real_atomic("add", "local atomic_float", 'l')}},
    {"__opencl_c_ext_fp32_local_atomic_min_max", {real_atomic("min", "local atomic_float", 'l')}},
    {"__opencl_c_ext_fp64_global_atomic_add", {real_atomic("add", "global atomic_double", 'g')}},
    {"__opencl_c_ext_fp64_global_atomic_min_max", {real_atomic("min", "global atomic_double", 'g')}},
    {"__opencl_c_ext_fp64_local_atomic_add", {real_atomic("add", "local atomic_double", 'l')}},
    {"__opencl_c_ext_fp64_local_atomic_min_max", {real_atomic("min", "local atomic_double", 'l')}},
    {"__opencl_c_fp64", {"sin((double)i);"}},
    {"__opencl_c_int64", {"mul_hi((long)i, (long)i);"}},
    {"__opencl_c_integer_dot_product_input_4x8bit", {"dot_acc_sat((uchar4)1, (uchar4)1, 1u);"}},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", {"dot_acc_sat_4x8packed_uu_uint(i, i, i);"}},
};

struct Features : testing::Test, Session {
  [[nodiscard]] std::vector<cl_name_version> listed(cl_device_info query) const {
    size_t bytes = 0;
    check(clGetDeviceInfo(device(), query, 0, nullptr, &bytes));
    std::vector<cl_name_version> rows(bytes / sizeof(cl_name_version));
    check(clGetDeviceInfo(device(), query, bytes, rows.data(), nullptr));
    return rows;
  }
};

std::string guarded_kernel(const std::string& name) {
  const Use& use = kUses.at(name);
  const std::string pragma = name.starts_with("cl_") ? "#pragma OPENCL EXTENSION " + name + " : enable\n" : "";
  return "#ifdef " + name + "\n" + pragma + "kernel void with_" + name +
         "(global int* g, local int* l, int i, sampler_t s" + (use.parameter.empty() ? "" : ", " + use.parameter) +
         ") {\n" + use.statements + "\n}\n#endif\n";
}

TEST_F(Features, WhereAMacroIsDefinedItsFunctionsCanBeCalled) {
  std::string source;
  size_t count = 0;
  for (const cl_device_info query : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES}) {
    for (const cl_name_version& feature : listed(query)) {
      ASSERT_TRUE(kUses.contains(feature.name)) << feature.name;
      source += guarded_kernel(feature.name);
      ++count;
    }
  }
  for (const std::string version :
       {"", "-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL2.0", "-cl-std=CL3.0", "-cl-std=CL3.1"}) {
    SCOPED_TRACE(version);
    const Program built = build(source, version + " -Werror -Wno-unused-value");
    const auto kernels = info<size_t>(clGetProgramInfo, built.get(), CL_PROGRAM_NUM_KERNELS);
    EXPECT_GE(kernels, version.starts_with("-cl-std=CL3") ? count : listed(CL_DEVICE_EXTENSIONS_WITH_VERSION).size());
  }
}

TEST_F(Features, EnablingAnAbsentExtensionStillWarns) {
  const Program built = build(
      "#pragma OPENCL EXTENSION cl_khr_subgroup_shuffle : enable\n"
      "#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable\n");
  EXPECT_THAT(build_log(built), testing::StartsWith("<source>:2:26: warning:"));
}

TEST_F(Features, TheVersionsThatBuildAreListed) {
  std::vector<cl_version> building, advertised;
  for (const auto& [major, minor] : {std::pair{1, 0}, {1, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}, {3, 0}, {3, 1}}) {
    const std::string option = "-cl-std=CL" + std::to_string(major) + "." + std::to_string(minor);
    if (clBuildProgram(program("kernel void k() {}"), 0, nullptr, option.c_str(), nullptr, nullptr) == CL_SUCCESS)
      building.push_back(CL_MAKE_VERSION(major, minor, 0));
  }
  for (const cl_name_version& row : listed(CL_DEVICE_OPENCL_C_ALL_VERSIONS)) advertised.push_back(row.version);
  EXPECT_EQ(advertised, building);
}

TEST_F(Features, OpenCl31HasItsMacrosAndEmptyLocalArguments) {
  EXPECT_THAT(info_text(clGetDeviceInfo, device(), CL_DEVICE_VERSION), testing::StartsWith("OpenCL 3.1 "));
  const auto out = buffer<cl_int>(4);
  run(kernel(R"(
    kernel void k(global int* out, local int* none, local int* some) {
      *some = 7;
      vstore4((int4)(__OPENCL_VERSION__, __OPENCL_C_VERSION__, CL_VERSION_3_1, work_group_reduce_add(*some)), 0, out);
    })",
             "k", "-cl-std=CL3.1 -Werror"),
      {{1}}, out, Local{0}, Local{4});
  EXPECT_THAT(read(out), testing::ElementsAre(310, 310, 310, 7));
}

TEST_F(Features, ARequiredSubGroupSizeIsHonouredOrRefused) {
  constexpr std::string_view kSource = R"(
    __attribute__((intel_reqd_sub_group_size(SIZE))) kernel void k(global int* out) {
      *out = work_group_reduce_add(sub_group_reduce_add(1)); })";
  for (cl_int size = is_gpu() ? 32 : 8; size <= 32; size *= 2) {
    const Kernel sized = kernel(kSource, "k", "-cl-std=CL3.0 -DSIZE=" + std::to_string(size));
    const size_t most = info<size_t>(clGetKernelWorkGroupInfo, sized.get(), device(), CL_KERNEL_WORK_GROUP_SIZE);
    const auto out = buffer<cl_int>(1);
    run(sized, {{most}, {most}}, out);
    EXPECT_EQ(read(out)[0], size * most);
    EXPECT_EQ(info<size_t>(clGetKernelSubGroupInfo, sized.get(), device(), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                           sizeof most, &most),
              size);
    EXPECT_EQ(info<size_t>(clGetKernelSubGroupInfo, sized.get(), device(), CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0,
                           nullptr),
              size);
    EXPECT_EQ(info_text(clGetKernelInfo, sized.get(), CL_KERNEL_ATTRIBUTES),
              "intel_reqd_sub_group_size(" + std::to_string(size) + ")");
  }

  using Sizes = std::array<size_t, 3>;
  EXPECT_EQ(info<Sizes>(clGetDeviceInfo, device(), CL_DEVICE_SUB_GROUP_SIZES_INTEL),
            is_gpu() ? Sizes{32} : (Sizes{8, 16, 32}));

  EXPECT_THAT(errors_of(*this, kSource, "-cl-std=CL3.0 -DSIZE=64"),
              testing::StartsWith("<source>:2: error: kernel 'k' has intel_reqd_sub_group_size(64)"));
}

}  // namespace
}  // namespace claro::test
