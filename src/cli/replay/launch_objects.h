#pragma once

// The memory and samplers of a launch, made again on a device.

#include "capture/transfer.h"

namespace claro::cli::replay {

struct OpenDevice {
  const rules::Dispatch& api;
  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
};

/// Each is what it was when captured, if the device has that. If not, USM becomes SVM, and SVM a buffer; and a
/// sub-buffer or an image that overlaps no other argument gets storage of its own. Throws std::runtime_error.
class LaunchObjects {
 public:
  LaunchObjects(const OpenDevice& device, const capture::Launch& launch);

  [[nodiscard]] std::span<const capture::Placement> placements() const { return placements_; }
  void set_arguments(cl_kernel kernel, cl_command_queue device_queue);

 private:
  capture::Placement make(size_t index);
  cl_mem make_object(const capture::Memory& memory, cl_mem parent);
  void* make_usm(const capture::Memory& memory);
  void* make_svm(const capture::Memory& memory);
  cl_int set_memory(cl_kernel kernel, cl_uint index, const capture::Argument& argument);
  cl_mem make_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_region region);

  /// Returns `handle`.
  template <class Handle>
  Handle own(Handle handle, auto release) {
    owned_.emplace_back(handle, [release](void* made) { release(static_cast<Handle>(made)); });
    return handle;
  }

  const OpenDevice& device_;
  const rules::Dispatch& api_;
  const capture::Launch& launch_;
  capture::Transfers transfers_;
  std::vector<capture::Placement> placements_;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace claro::cli::replay
