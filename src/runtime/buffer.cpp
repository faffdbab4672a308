#include "runtime/buffer.h"

#include <pthread.h>

#include <set>
#include <unordered_set>

#include "runtime/image.h"
#include "runtime/shadow_updates.h"
#include "support/arch/cache_line.h"
#include "support/waiting.h"

namespace claro::runtime {
namespace {

/// Kernel arguments arrive as untyped bytes and do not keep their buffers alive, so they are looked up here.
struct LiveBuffers {
  std::unordered_set<cl_mem> handles;
  std::set<std::pair<uint64_t, Buffer*>> by_address;
  uint64_t last_serial = 0;
};

alignas(arch::kCacheLineBytes) constinit SpinLock live_buffers_lock;

/// Needs `live_buffers_lock`.
LiveBuffers& live_buffers() {
  static LiveBuffers& live = *new LiveBuffers;
  return live;
}

[[gnu::constructor]] void watch_forks() {
  const auto unlock = [] { live_buffers_lock.unlock(); };
  pthread_atfork([] { live_buffers_lock.lock(); }, unlock, unlock);
}

}  // namespace

Ref<Buffer> WeakBuffer::lock() const {
  Ref<Buffer> buffer = Buffer::find(handle);
  if (buffer && buffer->weak().serial != serial) return {};
  return buffer;
}

Buffer::Buffer(Context& context, cl_mem_flags flags, const AllocationRequest& request,
               std::vector<cl_mem_properties> properties)
    : context_(context),
      flags_(flags),
      size_(request.bytes),
      host_storage_(request.host_storage),
      storage_(std::in_place, context.memories(), request),
      properties_(std::move(properties)) {
  if (abi::checks_in_force() != abi::Checks::none) shadow = make_shadow(*this, request);
  join_live_buffers();
}

Buffer::Buffer(Buffer& parent, cl_mem_flags flags, const cl_buffer_region& region,
               std::vector<cl_mem_properties> properties)
    : shadow(parent.shadow),
      context_(parent.context_),
      parent_(parent),
      flags_(flags),
      size_(region.size),
      origin_(region.origin),
      host_storage_(parent.host_storage_ ? parent.host_storage_ + region.origin : nullptr),
      properties_(std::move(properties)) {
  join_live_buffers();
}

Buffer::~Buffer() {
  {
    const std::scoped_lock lock(live_buffers_lock);
    live_buffers().handles.erase(handle());
    for (const uint64_t address : public_addresses_) live_buffers().by_address.erase({address, this});
  }
  context().host_writes.drop(*this);
  destructor_callbacks.run(handle());
}

void Buffer::join_live_buffers() {
  const std::scoped_lock lock(live_buffers_lock);
  LiveBuffers& live = live_buffers();
  serial_ = ++live.last_serial;
  live.handles.insert(handle());
}

Ref<Buffer> Buffer::find(cl_mem handle) {
  const std::scoped_lock lock(live_buffers_lock);
  if (!live_buffers().handles.contains(handle)) return {};
  auto* buffer = static_cast<Buffer*>(handle);
  return Ref<Buffer>::adopt(buffer->try_retain() ? buffer : nullptr);
}

uint64_t Buffer::publish_address(const Device& device) {
  if (parent_) return parent_->publish_address(device) + origin_;
  Allocation& allocation = storage().on(device);
  if (!has_public_address_.exchange(true) && !storage().has_replicas()) {
    // No command need name the buffer before a kernel writes to it. The read waits until a GPU has cleared it.
    storage().clear_blanks(device);
    if (std::byte first{}; !device.uses_host_memory()) allocation.read(0, {&first, 1});
  }
  const std::scoped_lock lock(live_buffers_lock);
  if (std::ranges::count(public_addresses_, allocation.address()) == 0)
    public_addresses_.push_back(allocation.address());
  live_buffers().by_address.emplace(allocation.address(), this);
  return allocation.address();
}

Buffer::Place Buffer::at_address(uint64_t address) {
  const std::scoped_lock lock(live_buffers_lock);
  const auto& all = live_buffers().by_address;
  const auto after = all.lower_bound({address + 1, nullptr});
  if (after == all.begin()) return {};
  const auto [start, buffer] = *std::prev(after);
  if (address - start >= buffer->size() || !buffer->try_retain()) return {};
  return {Ref<Buffer>::adopt(buffer), address - start};
}

Mapping Buffer::map(Mapping mapping) {
  std::byte* view = storage().on(*mapping.device).host_view();
  if (mapping.device->uses_host_memory()) {
    storage().expose(view);
    // Programs write there without waiting for the command, and may read or leave what they have invalidated.
    storage().clear_blanks(*mapping.device);
  }
  mapping.pointer = view + origin_ + mapping.offset;
  mappings.open(mapping);
  return mapping;
}

}  // namespace claro::runtime
