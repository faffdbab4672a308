#include "cli/inspect/device_probe.h"

#include <memory>

#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cli::inspect {
namespace {

using rules::create, rules::require_success;

// The last work-item tells the others the group's size through the last word of local memory, so the result is right
// only if they really ran as one group.
constexpr const char* kProbeSource = R"(
__kernel void probe(__global uint* out, __local uint* words, uint last_word) {
  uint id = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
  uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  if (id == size - 1) words[last_word] = size;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = words[last_word] + id;
})";

}  // namespace

DeviceProbe::DeviceProbe(const cl_icd_dispatch& api, cl_device_id device)
    : api_(api),
      device_(device),
      context_(create("clCreateContext", api.clCreateContext, nullptr, 1U, &device, nullptr, nullptr)),
      queue_(create("clCreateCommandQueue", api.clCreateCommandQueue, context_, device, 0U)) {}

cl_program DeviceProbe::built(const std::string& source, const std::string& options) const {
  const char* text = source.c_str();
  cl_program program =
      create("clCreateProgramWithSource", api_.clCreateProgramWithSource, context_, 1U, &text, nullptr);
  const cl_int status = api_.clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;
  const Bytes log =
      read_info("clGetProgramBuildInfo", api_.clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG);
  api_.clReleaseProgram(program);
  throw Reply{Outcome::refused, cat("clBuildProgram returned ", code_name(status), '\n', log.c_str())};
}

void DeviceProbe::build(const Build& request) const { api_.clReleaseProgram(built(request.source, request.options)); }

cl_kernel DeviceProbe::kernel() {
  if (!kernel_) kernel_ = create("clCreateKernel", api_.clCreateKernel, built(kProbeSource, ""), "probe");
  return kernel_;
}

Bytes DeviceProbe::kernel_info(cl_kernel_work_group_info property) {
  return read_info("clGetKernelWorkGroupInfo", api_.clGetKernelWorkGroupInfo, kernel(), device_, property);
}

void DeviceProbe::launch(const Launch& request) {
  std::vector<cl_uint> results(volume(request.group));
  const size_t bytes = results.size() * sizeof(cl_uint);
  cl_mem buffer = create("clCreateBuffer", api_.clCreateBuffer, context_, cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes,
                         results.data());
  const std::unique_ptr<_cl_mem, decltype(api_.clReleaseMemObject)> owner(buffer, api_.clReleaseMemObject);
  const cl_uint last_word = request.local_bytes / sizeof(cl_uint) - 1;
  require_success("clSetKernelArg", api_.clSetKernelArg(kernel(), 0, sizeof(cl_mem), &buffer));
  require_success("clSetKernelArg", api_.clSetKernelArg(kernel(), 1, request.local_bytes, nullptr));
  require_success("clSetKernelArg", api_.clSetKernelArg(kernel(), 2, sizeof last_word, &last_word));
  const size_t* sizes = request.group.data();
  require_success("clEnqueueNDRangeKernel",
                  api_.clEnqueueNDRangeKernel(queue_, kernel(), 3, nullptr, sizes, sizes, 0, nullptr, nullptr));
  require_success("clEnqueueReadBuffer",
                  api_.clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, bytes, results.data(), 0, nullptr, nullptr));
  for (size_t id = 0; id < results.size(); ++id)
    if (results[id] != results.size() + id)
      throw Reply{Outcome::wrong_result, cat("the launch was accepted, but work-item ", id, " wrote ", results[id],
                                             " instead of ", results.size() + id)};
}

}  // namespace claro::cli::inspect
