#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/context.h"
#include "runtime/storage.h"

namespace claro::runtime {

class Buffer;
class Image;
class Shadow;

/// Names a buffer without keeping it alive, as a kernel's argument does.
struct WeakBuffer {
  cl_mem handle = nullptr;
  uint64_t serial = 0;  ///< tells it from a later buffer at the same address

  /// Null once the buffer is gone.
  [[nodiscard]] Ref<Buffer> lock() const;
};

struct PipeShape {
  cl_uint packet_bytes, capacity;
};

/// A sub-buffer is a view of its parent's storage.
class Buffer final : public Object<_cl_mem, Kind::buffer> {
 public:
  /// Throws OutOfMemory.
  Buffer(Context& context, cl_mem_flags flags, const AllocationRequest& request,
         std::vector<cl_mem_properties> properties);
  Buffer(Buffer& parent, cl_mem_flags flags, const cl_buffer_region& region,
         std::vector<cl_mem_properties> properties = {});
  ~Buffer() override;

  /// The live buffer that `handle` names, or null. Any value is safe, since it is never dereferenced.
  static Ref<Buffer> find(cl_mem handle);
  [[nodiscard]] WeakBuffer weak() const { return {handle(), serial_}; }

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] cl_mem_flags flags() const { return flags_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::span<const cl_mem_properties> properties() const { return properties_; }
  [[nodiscard]] Buffer* parent() const { return parent_.get(); }
  /// The buffer that owns the storage, and where this one starts in it.
  [[nodiscard]] const Buffer& root() const { return parent_ ? *parent_ : *this; }
  [[nodiscard]] size_t origin() const { return origin_; }
  /// Null without CL_MEM_USE_HOST_PTR.
  [[nodiscard]] std::byte* host_storage() const { return host_storage_; }

  [[nodiscard]] Storage& storage() const { return *root().storage_; }
  /// It may allocate, and throw OutOfMemory.
  [[nodiscard]] uint64_t address_on(const Device& device) const { return storage().on(device).address() + origin_; }

  /// As `address_on`, for the application, which may then give kernels the address in place of the buffer.
  uint64_t publish_address(const Device& device);
  [[nodiscard]] bool has_public_address() const { return root().has_public_address_.load(std::memory_order_relaxed); }
  struct Place;
  /// The buffer, and no sub-buffer, whose published bytes hold `address`. Its `buffer` is null if there is none.
  static Place at_address(uint64_t address);

  /// Records `mapping`, and returns it with its pointer.
  Mapping map(Mapping mapping);

  Mappings mappings;
  DestructorCallbacks<cl_mem> destructor_callbacks;
  std::optional<PipeShape> pipe;   ///< set, before the application sees the object, if it is a pipe
  std::unique_ptr<Image> image;    ///< likewise
  std::shared_ptr<Shadow> shadow;  ///< the root's; null unless kernels are checked

 private:
  void join_live_buffers();

  Ref<Context> context_;
  Ref<Buffer> parent_;
  cl_mem_flags flags_;
  size_t size_, origin_ = 0;
  uint64_t serial_ = 0;
  std::byte* host_storage_;
  mutable std::optional<Storage> storage_;  ///< empty in a view
  std::vector<cl_mem_properties> properties_;
  std::atomic<bool> has_public_address_ = false;
  std::vector<uint64_t> public_addresses_;  ///< guarded by the lock of the live buffers
};

struct Buffer::Place {
  Ref<Buffer> buffer;
  size_t offset = 0;
};

}  // namespace claro::runtime
