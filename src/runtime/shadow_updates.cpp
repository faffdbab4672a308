#include "runtime/shadow_updates.h"

#include "runtime/shadow.h"

namespace claro::runtime {
namespace {

std::shared_ptr<Shadow> shadow_at(const void* pointer, const Context& context) {
  const auto place = context.shared_memory.find(pointer);
  return place ? place->shadow : nullptr;
}

struct Updates {
  const Context& context;
  const Device& device;

  [[nodiscard]] std::shared_ptr<Shadow> shadow_of(const Ref<Buffer>& buffer, const std::byte* otherwise) const {
    return buffer ? buffer->shadow : shadow_at(otherwise, context);
  }
  [[nodiscard]] size_t row_of(const MemoryBox& box, size_t row, size_t slice) const {
    const size_t start = box.buffer ? box.buffer->address_on(device) : reinterpret_cast<uintptr_t>(box.host);
    return start + box.offset + row * box.row_pitch + slice * box.slice_pitch;
  }
  void assume_written(const Buffer& buffer) const {
    const size_t start = buffer.address_on(device);
    buffer.shadow->assume_written({start, start + buffer.size()});
  }

  void write(const MemoryBox& to, const Size3& region, const MemoryBox* from) const {
    const std::shared_ptr<Shadow> target = shadow_of(to.buffer, to.host + (to.buffer ? 0 : to.offset));
    if (!target) return;
    const auto source = from ? shadow_of(from->buffer, from->host + (from->buffer ? 0 : from->offset)) : nullptr;
    for (size_t slice = 0; slice < region[2]; ++slice) {
      for (size_t row = 0; row < region[1]; ++row) {
        const size_t start = row_of(to, row, slice), other = source ? row_of(*from, row, slice) : 0;
        if (source && other < source->addresses().end && start < target->addresses().end)
          target->note_copy(*source, other, {start, start + region[0]});
        else
          target->note_write({start, start + region[0]});
      }
    }
  }

  void operator()(const Copy& work) const { write(work.to, work.region, &work.from); }
  void operator()(const Fill& work) const { write(work.target, work.region, nullptr); }
  void operator()(const Map& work) const {
    if (const auto shadow = shadow_of(work.buffer, work.mapping.pointer)) shadow->note_map(work.mapping);
  }
  void operator()(const Unmap& work) const {
    if (const auto shadow = shadow_of(work.buffer, work.mapping.pointer)) shadow->note_unmap(work.mapping);
  }
  void operator()(const HostCall& work) const {
    for (const Ref<Buffer>& buffer : work.buffers) assume_written(*buffer);
  }
  void operator()(const Launch& work) const {
    for (const Ref<Buffer>& buffer : work.buffers)
      if (buffer && !work.checking && !(buffer->flags() & CL_MEM_READ_ONLY)) assume_written(*buffer);
  }
  void operator()(const Migrate&) const {}
  void operator()(const Replay&) const {}
  void operator()(const NoWork&) const {}
};

}  // namespace

std::shared_ptr<Shadow> make_shadow(const Buffer& buffer, const AllocationRequest& request) {
  const size_t start = buffer.address_on(*buffer.context().memories().front());
  const ByteRange addresses{start, start + request.bytes};
  if (const auto underlying = shadow_at(request.host_storage, buffer.context())) underlying->assume_written(addresses);
  return std::make_shared<Shadow>(addresses, request.host_storage || request.contents, buffer.handle());
}

void update_shadows(const Work& work, const Context& context, const Device& device) {
  std::visit(Updates{context, device}, work);
}

void stop_watching_writes(uint64_t address) {
  if (const Ref<Buffer> buffer = Buffer::at_address(address).buffer)
    buffer->shadow->assume_written(buffer->shadow->addresses());
}

}  // namespace claro::runtime
