#pragma once

// What the layer knows of the application's objects. Looking one up takes no lock, and an address costs an allocation
// only the first time that an object has it.

#include <atomic>
#include <functional>
#include <vector>

#include "layer/call.h"
#include "layer/explain/lazy.h"
#include "layer/findings.h"
#include "layer/handle_map.h"
#include "rules/kernel.h"

namespace claro::layer {

struct Object;

/// A kernel's parameter as it is declared.
struct Parameter {
  std::string name, type_name;
  rules::ArgumentKind kind{};
  cl_kernel_arg_access_qualifier access = 0;
};

struct SetArgument {
  bool set = false;
  bool takes_any_value = false;    ///< so there is no need to see whether it is given a host pointer
  FindingId refusal = kNoFinding;  ///< of the last attempt to set it
  size_t local_bytes = 0;
  const Object* memory = nullptr;  ///< the memory object whose handle the value equals
  uint32_t generation = 0;         ///< of `memory`, at that time
  uintptr_t address = 0;           ///< if it was set to a pointer

  [[nodiscard]] bool dangles() const;
};

struct KernelState {
  std::vector<SetArgument> arguments;  ///< unguarded, since clSetKernelArg is not thread-safe either
  Lazy<std::vector<Parameter>> parameters;
  Lazy<std::optional<size_t>> true_group_limit;
  Lazy<std::optional<std::string>> grouping_obstacle;
  Lazy<bool> asks_for_default_queue;
  std::atomic<const char*> lasting_name = nullptr;  ///< from its first launch
};

struct CommandBufferState {
  std::atomic<cl_command_queue> queue = nullptr;  ///< the first, if it has several
  std::atomic<bool> is_finalized = false;
};

/// The last object that had an address. The record outlives it, which is how a use after release is noticed.
struct Object {
  const void* handle = nullptr;
  std::atomic<ObjectType> type{};
  std::atomic<int32_t> references = 0;   ///< the application's
  std::atomic<uint32_t> generation = 0;  ///< counts the objects that have had this address
  /// The driver hands it to the application without a reference, by query or callback, so a use proves nothing.
  std::atomic<bool> lent = false;
  std::atomic<FindingId> failed_build = kNoFinding;

  const CallInfo* maker = nullptr;
  CallSite site;
  uint32_t fork_depth = 0;                    ///< of the process that made it
  std::atomic<cl_program> program = nullptr;  ///< of a kernel
  std::unique_ptr<KernelState> kernel;
  CommandBufferState command_buffer;

  template <class Maker>
  [[nodiscard]] bool is_from() const {
    return maker == &Maker::kInfo;
  }
  [[nodiscard]] bool released() const { return references.load(std::memory_order_relaxed) <= 0; }
  /// False if the application may rightly have the handle again, without the layer having seen how.
  [[nodiscard]] bool release_is_final() const;
};

inline bool SetArgument::dangles() const {
  return memory && (memory->released() || memory->generation.load(std::memory_order_relaxed) != generation);
}

namespace objects {

extern HandleMap<Object, 18> all;

inline Object* find(const void* handle) { return all.find(handle); }

inline Object* find(const void* handle, ObjectType type) {
  Object* object = find(handle);
  return object && object->type.load(std::memory_order_relaxed) == type ? object : nullptr;
}

inline bool is_live(const void* handle, ObjectType type) {
  const Object* object = find(handle, type);
  return object && !object->released();
}

inline KernelState* kernel_state(cl_kernel kernel) {
  const Object* object = find(kernel, ObjectType::kernel);
  return object ? object->kernel.get() : nullptr;
}

/// Records a handle that `maker` has returned with a reference. Null if there is no memory for that.
Object* add(const void* handle, ObjectType type, const CallInfo& maker) noexcept;

/// Those that this process has made and not released.
void for_each_held(const std::function<void(const Object&)>& visit);

/// The application has called an unknown extension function that makes objects or sets arguments behind the layer's
/// back. From then on a released address may be a live object again.
extern std::atomic<bool> incomplete;

/// For each type, the last failure of a call that was to return a handle of it.
std::atomic<FindingId>& failed_creation(ObjectType type);

/// How many platforms the application has asked for the handles of.
extern std::atomic<cl_uint> platforms_taken;

}  // namespace objects

/// Of the arguments of clEnqueueCommandBufferKHR. Null if they name none.
inline cl_command_queue queue_of_replay(cl_uint count, const cl_command_queue* queues, cl_command_buffer_khr buffer) {
  if (count > 0 && queues) return *queues;
  const Object* object = objects::find(buffer, ObjectType::command_buffer);
  return object ? object->command_buffer.queue.load() : nullptr;
}

}  // namespace claro::layer
