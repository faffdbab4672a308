#pragma once

// The search for the cause of one failed call. It gives the call's check its facts.

#include <deque>

#include "layer/explain/objects.h"
#include "layer/explain/vendor.h"
#include "rules/check/facts.h"

namespace claro::layer {

struct Explanation {
  rules::Failure failure;
  FindingId cause = kNoFinding;
  Kind kind = Kind::error;
  std::string build_log;
  bool beats_driver = false;  ///< it says more than Claro's driver can
};

/// It asks the driver only about handles that are known to be live.
class Inquiry final : public rules::Facts {
 public:
  explicit Inquiry(cl_int code) : status(code) {}

  /// Notes the rule at which the check has stopped.
  void stopped_at(rules::Failure failure);
  /// Notes what the status must mean, if it is that rule's code.
  void presume(Explanation explanation);

  /// A broken rule that has the driver's code; or else the first at all, since drivers differ in their codes.
  [[nodiscard]] std::optional<Explanation> conclusion() const { return matching_ ? matching_ : first_; }
  /// The check has stopped at a handle that may be valid, although the layer does not know it.
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }

  const Dispatch& api() override { return vendor; }
  bool is_live(const void* handle, ObjectType type) override;
  rules::HandleFacts identify(const void* handle) override { return layer::identify(handle); }
  cl_context context_of(const void* handle, ObjectType type) override { return layer::context_of(handle, type); }
  rules::QueueFacts queue(cl_command_queue handle) override;
  rules::CommandBufferFacts command_buffer(cl_command_buffer_khr handle) override;
  rules::MemoryFacts memory(cl_mem handle) override;
  std::optional<rules::MemoryFacts> find_memory(cl_mem value) override;
  std::optional<rules::SvmPlace> find_svm(cl_context context, const void* pointer) override;
  rules::RebuildFacts program(cl_program handle, rules::BuildStep step) override;
  rules::BuildFacts build(cl_program handle, cl_device_id device) override;
  std::string_view kernel_name(cl_kernel kernel) override { return names_.emplace_back(layer::kernel_name(kernel)); }
  size_t argument_count(cl_kernel kernel) override;
  rules::ArgumentFacts argument(cl_kernel kernel, cl_uint index) override;
  std::optional<cl_uint> first_unset_argument(cl_kernel kernel) override;
  std::optional<rules::LaunchFacts> launch_limits(cl_kernel kernel, cl_device_id device, uint64_t group_items) override;
  std::optional<cl_int> refusal() override { return status; }
  bool passes_over(const rules::Failure& failure) override;

  const cl_int status;

 private:
  std::optional<Explanation> matching_, first_;
  FindingId cause_ = kNoFinding;  ///< the earlier failure behind the last fact that was amiss
  bool is_in_doubt_ = false;
  cl_command_queue held_queue_ = nullptr;  ///< by the call's command buffer
  std::deque<std::string> names_;
};

}  // namespace claro::layer
