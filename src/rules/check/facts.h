#pragma once

// What a check may know of a call's objects. Claro's driver answers before the call, from its own objects. The layer
// answers after another driver has refused the call, from that driver's queries and from what it has seen.

#include "rules/api_calls.h"
#include "rules/ask.h"
#include "rules/kernel.h"
#include "rules/launch.h"
#include "rules/memory.h"
#include "rules/program.h"

namespace claro::rules {

struct QueueFacts {
  cl_context context;
  cl_device_id device;
  cl_command_queue_properties flags;
};

struct MemoryFacts : BufferFacts {
  ObjectType kind;  ///< memory, image or pipe
  cl_context context;
};

struct SvmPlace {
  size_t offset, bytes_left;  ///< in the allocation
};

struct CommandBufferFacts {
  cl_command_queue queue;  ///< it counts as live, since the command buffer holds it
  bool is_finalized;
  std::optional<cl_uint> last_sync_point;  ///< if they are known to count from 1
};

struct BuildFacts {
  cl_build_status status;
  cl_program_binary_type type;
};

/// Handles must be live, unless it says otherwise. Text lasts until the check ends.
class Facts {
 public:
  /// For what any driver's queries tell, and no call in a hurry needs.
  virtual const Dispatch& api() = 0;

  /// Of any handle. Every cl_mem has the type `memory`.
  virtual bool is_live(const void* handle, ObjectType type) = 0;
  /// Of any handle.
  virtual HandleFacts identify(const void* handle) = 0;
  /// Null if unknown.
  virtual cl_context context_of(const void* handle, ObjectType type) = 0;

  virtual QueueFacts queue(cl_command_queue handle) = 0;
  virtual CommandBufferFacts command_buffer(cl_command_buffer_khr handle) = 0;

  virtual MemoryFacts memory(cl_mem handle) = 0;
  /// Of any value, which is not touched. Empty unless it is a live memory object.
  virtual std::optional<MemoryFacts> find_memory(cl_mem value) = 0;
  /// Empty unless `pointer` is in one of the context's SVM or USM allocations.
  virtual std::optional<SvmPlace> find_svm(cl_context context, const void* pointer) = 0;

  virtual RebuildFacts program(cl_program handle, BuildStep step) = 0;
  /// `device` need not be one of the program's.
  virtual BuildFacts build(cl_program handle, cl_device_id device) = 0;

  virtual std::string_view kernel_name(cl_kernel kernel) = 0;
  virtual size_t argument_count(cl_kernel kernel) = 0;
  virtual ArgumentFacts argument(cl_kernel kernel, cl_uint index) = 0;
  virtual std::optional<cl_uint> first_unset_argument(cl_kernel kernel) = 0;
  /// Without the range. Empty if the kernel is not built for `device`.
  /// The kernel's group limit may be too low, as long as it is at least `group_items`.
  virtual std::optional<LaunchFacts> launch_limits(cl_kernel kernel, cl_device_id device, uint64_t group_items) = 0;

  /// The status of a call that has failed. Some rules are only found to be broken by trying the call; a check names
  /// those from this, and Claro's driver where it tries.
  virtual std::optional<cl_int> refusal() { return std::nullopt; }
  /// Whether to look for another broken rule, which might fit the refusal better.
  virtual bool passes_over(const Failure&) { return false; }

 protected:
  ~Facts() = default;
};

/// Checks that every launch pays for take this, so that the driver's answers are inlined.
template <class T>
concept AnyFacts = std::derived_from<T, Facts>;

}  // namespace claro::rules
