#pragma once

#include <CL/cl_icd.h>

#include "cli/inspect/protocol.h"
#include "rules/call_failed.h"

namespace claro::cli::inspect {

/// The bytes that a clGet*Info function gives for `subject`. Throws rules::CallFailed.
Bytes read_info(std::string_view call, auto function, auto... subject) {
  constexpr size_t kLongestAnswer = 1 << 24;
  size_t size = 0;
  rules::require_success(call, function ? function(subject..., 0, nullptr, &size) : CL_INVALID_OPERATION);
  rules::require_success(call, size <= kLongestAnswer ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
  Bytes bytes(size, '\0');
  if (size > 0) rules::require_success(call, function(subject..., size, bytes.data(), nullptr));
  return bytes;
}

/// Builds and launches on one device, for the rest of the worker's life. A failure is a rules::CallFailed or a Reply.
class DeviceProbe {
 public:
  DeviceProbe(const cl_icd_dispatch& api, cl_device_id device);

  void build(const Build& request) const;
  Bytes kernel_info(cl_kernel_work_group_info property);
  void launch(const Launch& request);

 private:
  [[nodiscard]] cl_program built(const std::string& source, const std::string& options) const;
  cl_kernel kernel();

  const cl_icd_dispatch& api_;
  cl_device_id device_;
  cl_context context_;
  cl_command_queue queue_;
  cl_kernel kernel_ = nullptr;
};

}  // namespace claro::cli::inspect
