// Whether what a device advertises compiles.

#include "cli/doctor/driver.h"
#include "cli/inspect/facts.h"
#include "support/text.h"

namespace claro::cli::doctor {
namespace {

using namespace inspect;

/// A kernel that needs the feature. `out` is a global pointer to int.
struct Use {
  std::string_view feature, body, parameters;
  bool needs_version_2 = false;

  [[nodiscard]] bool is_extension() const { return feature.starts_with("cl_"); }
};

constexpr Use kUses[] = {
    {"cl_khr_fp64", "*out = sqrt((double)*out);"},
    {"cl_khr_fp16", "half h = (half)*out; *out = fabs(h * h);"},
    {"cl_khr_byte_addressable_store", "((global char*)out)[1] = 1;"},
    {"cl_khr_global_int32_base_atomics", "atom_add(out, 1);"},
    {"cl_khr_global_int32_extended_atomics", "atom_max(out, 1);"},
    {"cl_khr_local_int32_base_atomics", "*out = atom_add(shared, 1);", ", local int* shared"},
    {"cl_khr_local_int32_extended_atomics", "*out = atom_max(shared, 1);", ", local int* shared"},
    {"cl_khr_int64_base_atomics", "atom_add((global long*)out, 1L);"},
    {"cl_khr_int64_extended_atomics", "atom_max((global long*)out, 1L);"},
    {"cl_khr_3d_image_writes", "write_imagef(image, (int4)0, (float4)0);", ", write_only image3d_t image"},
    {"cl_khr_subgroups", "*out = sub_group_reduce_add(*out);", "", true},
    {"cl_khr_subgroup_shuffle", "*out = sub_group_shuffle(*out, 0U);", "", true},
    {"cl_khr_subgroup_ballot", "*out = sub_group_ballot(*out).x;", "", true},
    {"__opencl_c_fp64", "*out = sqrt((double)*out);"},
    {"__opencl_c_int64", "*out = clz((long)*out);"},
    {"__opencl_c_images", "*out = read_imagei(image, (int2)0).x;", ", read_only image2d_t image"},
    {"__opencl_c_read_write_images", "write_imagei(image, (int2)0, read_imagei(image, (int2)1));",
     ", read_write image2d_t image"},
    {"__opencl_c_3d_image_writes", "write_imagef(image, (int4)0, (float4)0);", ", write_only image3d_t image"},
    {"__opencl_c_generic_address_space", "int* any = out; *to_global(any) = 1;"},
    {"__opencl_c_program_scope_global_variables", "static global int count; *out = ++count;"},
    {"__opencl_c_atomic_order_acq_rel",
     "atomic_fetch_add_explicit((global atomic_int*)out, 1, memory_order_acq_rel, memory_scope_work_group);"},
    {"__opencl_c_atomic_order_seq_cst",
     "atomic_fetch_add_explicit((global atomic_int*)out, 1, memory_order_seq_cst, memory_scope_work_group);"},
    {"__opencl_c_atomic_scope_device",
     "atomic_fetch_add_explicit((global atomic_int*)out, 1, memory_order_relaxed, memory_scope_device);"},
    {"__opencl_c_subgroups", "*out = sub_group_reduce_add(*out);"},
    {"__opencl_c_work_group_collective_functions", "*out = work_group_reduce_add(*out);"},
    {"__opencl_c_pipes", "int item = 0; read_pipe(items, &item); *out = item;", ", read_only pipe int items"},
    {"__opencl_c_device_enqueue",
     "enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ *out = 1; });"},
};

std::string source_of(const Use& use) {
  return cat(use.is_extension() ? cat("#pragma OPENCL EXTENSION ", use.feature, " : enable\n") : "", "kernel void use_",
             &use - kUses, "(global int* out", use.parameters, ") { ", use.body, " }\n");
}

/// The code's name and the first error of the log.
std::string gist_of(const std::string& failure) {
  const size_t log = failure.find('\n'), error = failure.find("error", log);
  if (error == std::string::npos) return failure.substr(0, 300);
  return cat(failure.substr(0, log), "; ", failure.substr(error, failure.find('\n', error) - error));
}

}  // namespace

void check_features(DriverProcess& driver, const Address& device, const std::string& label, Findings& findings) {
  const std::set<std::string> advertised = read_advertised(driver, device);
  const std::string version = read_version(driver, device);
  for (const bool modern : {false, true}) {
    if (modern && version < "2.0") break;
    const char* options = !modern ? "" : version >= "3.0" ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    std::vector<const Use*> uses;
    std::string all;
    for (const Use& use : kUses) {
      if (!advertised.contains(std::string(use.feature)) || modern != (use.needs_version_2 || !use.is_extension()))
        continue;
      uses.push_back(&use);
      all += source_of(use);
    }
    // One build clears a sound driver.
    if (uses.empty() || driver.ask(Build{device, all, options})) continue;
    for (const Use* use : uses)
      if (const Reply reply = driver.ask(Build{device, source_of(*use), options}); reply.outcome == Outcome::refused)
        findings.push_back({Severity::error, "feature-does-not-compile", label,
                            cat("it advertises ", use->feature, ", but `", use->body, "` fails: ", gist_of(reply.text)),
                            cat("treat ", use->feature, " as absent on this device, or update the driver")});
  }
}

}  // namespace claro::cli::doctor
