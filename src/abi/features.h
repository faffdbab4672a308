#pragma once

// What a device offers to OpenCL C. The same rows answer the device's queries and tell the compiler what to define.

#include <CL/cl.h>

#include <array>
#include <string_view>

namespace claro::abi {

struct Feature {
  std::string_view name;
  cl_uint major_version = is_extension() ? 1 : 3;

  /// As opposed to an optional feature of OpenCL C 3.0.
  [[nodiscard]] constexpr bool is_extension() const { return name.starts_with("cl_"); }
  [[nodiscard]] constexpr cl_version version() const { return CL_MAKE_VERSION(major_version, 0, 0); }
};

/// Every device has these.
inline constexpr auto kCommonFeatures = std::to_array<Feature>({
    {"cl_khr_3d_image_writes"},
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_depth_images"},
    {"cl_khr_device_uuid"},
    {"cl_khr_extended_bit_ops"},
    {"cl_khr_fp16"},
    {"cl_khr_fp64"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_khr_image2d_from_buffer"},
    {"cl_khr_int64_base_atomics"},
    {"cl_khr_int64_extended_atomics"},
    {"cl_khr_integer_dot_product", 2},
    {"cl_khr_srgb_image_writes"},
    {"cl_khr_subgroup_ballot"},
    {"cl_khr_subgroup_extended_types"},
    {"cl_khr_subgroup_non_uniform_vote"},
    {"cl_khr_subgroup_shuffle"},
    {"cl_khr_subgroup_shuffle_relative"},
    {"cl_khr_suggested_local_work_size"},
    {"__opencl_c_atomic_order_acq_rel"},
    {"__opencl_c_atomic_order_seq_cst"},
    {"__opencl_c_atomic_scope_device"},
    {"__opencl_c_atomic_scope_all_devices"},
    {"__opencl_c_generic_address_space"},
    {"__opencl_c_program_scope_global_variables"},
    {"__opencl_c_work_group_collective_functions"},
    {"__opencl_c_subgroups"},
    {"__opencl_c_images"},
    {"__opencl_c_read_write_images"},
    {"__opencl_c_3d_image_writes"},
    {"__opencl_c_pipes"},
    {"__opencl_c_device_enqueue"},
    {"__opencl_c_fp64"},
    {"__opencl_c_int64"},
    {"__opencl_c_integer_dot_product_input_4x8bit"},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed"},
});

inline constexpr auto kLanguageVersions =
    std::to_array<cl_version>({CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0), CL_MAKE_VERSION(1, 2, 0),
                               CL_MAKE_VERSION(2, 0, 0), CL_MAKE_VERSION(3, 0, 0)});

}  // namespace claro::abi
