#include "compiler/frontend/optional_builtins.h"

namespace claro::compiler {
namespace {

struct Family {
  std::string_view feature;
  std::vector<std::string_view> prefixes;
};

/// The first that matches counts.
const Family kFamilies[] = {
    {"__opencl_c_device_enqueue",
     {"enqueue_", "get_default_queue", "get_kernel_", "ndrange_", "create_user_event", "set_user_event_status",
      "retain_event", "release_event", "is_valid_event", "capture_event_profiling_info"}},
    {"__opencl_c_pipes",
     {"read_pipe", "write_pipe", "reserve_", "commit_", "get_pipe_", "is_valid_reserve_id", "work_group_reserve_",
      "work_group_commit_"}},
    {"__opencl_c_work_group_collective_functions",
     {"work_group_all", "work_group_any", "work_group_broadcast", "work_group_reduce_", "work_group_scan_"}},
    {"cl_khr_subgroup_shuffle_relative", {"sub_group_shuffle_up", "sub_group_shuffle_down"}},
    {"cl_khr_subgroup_shuffle", {"sub_group_shuffle"}},
    {"cl_khr_subgroup_ballot",
     {"sub_group_ballot", "sub_group_inverse_ballot", "sub_group_broadcast_first", "sub_group_non_uniform_broadcast",
      "get_sub_group_eq_", "get_sub_group_ge_", "get_sub_group_gt_", "get_sub_group_le_", "get_sub_group_lt_"}},
    {"cl_khr_subgroup_non_uniform_vote", {"sub_group_elect", "sub_group_non_uniform_a"}},
    {"__opencl_c_subgroups",
     {"sub_group_", "get_sub_group_", "get_max_sub_group_size", "get_num_sub_groups", "get_enqueued_num_sub_groups",
      "memory_scope_sub_group"}},
    {"cl_khr_extended_bit_ops", {"bitfield_", "bit_reverse"}},
    {"cl_khr_integer_dot_product", {"dot_acc_sat", "dot_4x8packed_"}},
    {"__opencl_c_generic_address_space", {"to_global", "to_local", "to_private", "get_fence"}},
    {"__opencl_c_atomic_order_acq_rel", {"memory_order_acq", "memory_order_release"}},
    {"__opencl_c_atomic_order_seq_cst", {"memory_order_seq_cst"}},
    {"__opencl_c_atomic_scope_device", {"memory_scope_device"}},
    {"__opencl_c_atomic_scope_all_devices", {"memory_scope_all_"}},
    {"__opencl_c_images", {"read_image", "write_image", "get_image_"}},
};

/// Unless they end in "_explicit", these are sequentially consistent across the device.
constexpr std::string_view kC11Atomics[] = {"atomic_load",   "atomic_store", "atomic_exchange",
                                            "atomic_fetch_", "atomic_flag_", "atomic_compare_exchange_"};

}  // namespace

std::vector<std::string_view> features_of_builtin(std::string_view name) {
  for (const Family& family : kFamilies)
    for (const std::string_view prefix : family.prefixes)
      if (name.starts_with(prefix)) return {family.feature};
  for (const std::string_view prefix : kC11Atomics)
    if (name.starts_with(prefix) && !name.ends_with("_explicit"))
      return {"__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device"};
  return {};
}

}  // namespace claro::compiler
