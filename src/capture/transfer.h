#pragma once

// Moves a launch's memory between a device and a snapshot, through any driver.

#include <memory>

#include "capture/snapshot.h"
#include "rules/api_calls.h"
#include "rules/call_failed.h"

namespace claro::capture {

template <class Handle>
using Held = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Where a memory is on a device.
struct Placement {
  enum class Way : uint8_t { object, svm, usm };

  Way way = Way::object;
  void* handle = nullptr;  ///< a cl_mem, or the start of an allocation
};

/// Each function returns when its copies have ended, and throws rules::CallFailed or what a Snapshot throws.
class Transfers {
 public:
  Transfers(const rules::Dispatch& api, cl_command_queue queue);

  /// `placements` has one for each of the launch's memories.
  void download(const Launch& launch, std::span<const Placement> placements, Snapshot& to) const;
  void upload(const Launch& launch, std::span<const Placement> placements, Snapshot& from) const;

  /// An extension function of the queue's platform. Null if it has none of that name.
  template <class Which>
  [[nodiscard]] auto extension() const {
    return reinterpret_cast<Which::Function>(
        api_.clGetExtensionFunctionAddressForPlatform(platform_, std::string(Which::kInfo.name).c_str()));
  }

 private:
  struct Piece;

  void copy_allocation(Placement::Way way, void* to, const void* from, size_t bytes) const;
  void read_hidden(const Memory& memory, cl_mem object, const Piece& piece, char* to) const;
  void read(const Memory& memory, const Placement& placement, const Piece& piece, char* to) const;
  void write(const Memory& memory, const Placement& placement, const Piece& piece, const char* from) const;

  const rules::Dispatch& api_;
  cl_command_queue queue_;
  cl_platform_id platform_;
};

/// What clCreateImage needs to make one like it, apart from its parent.
cl_image_desc descriptor_of(const Image& image);

}  // namespace claro::capture
