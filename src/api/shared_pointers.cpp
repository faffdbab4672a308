#include "api/shared_pointers.h"

#include "rules/sharing.h"

namespace claro::api {
namespace {

using runtime::MemoryBox;
using runtime::SharedMemory;

/// A multiple of every pattern's size.
constexpr size_t kRelayBytes = 16 * kMiB;

/// Writes `bytes` at `to` through the host's memory. `fetch(offset, part)` gets each part there.
runtime::HostCall relay(const SharedMemory& memory, std::byte* to, size_t bytes, const auto& fetch) {
  return {[=, &memory] {
    std::vector<std::byte> room(std::min(bytes, kRelayBytes));
    for (size_t done = 0; done < bytes; done += room.size()) {
      const std::span part(room.data(), std::min(room.size(), bytes - done));
      fetch(done, part);
      memory.write(to + done, part);
    }
  }};
}

/// Returns the other GPU that alone has the bytes, or null.
const runtime::Device* locate(MemoryBox& box, const runtime::Queue& queue, Runs when) {
  const SharedMemory& memory = queue.context().shared_memory;
  if (!box.host) return nullptr;
  if (memory.find_freed(box.host)) throw rules::freed_memory_used(box.host);
  const auto place = memory.has_distant_memory() ? memory.find(box.host) : std::nullopt;
  if (!place) return nullptr;
  box.on_device =
      place->is_on_gpu || (place->is_mirrored && (when == Runs::when_replayed || !memory.mappings.covers(box.host)));
  return place->is_on_gpu && place->owner != &queue.device().memory_owner() ? place->owner : nullptr;
}

}  // namespace

void locate_shared_memory(runtime::Work& work, const runtime::Queue& queue, Runs when) {
  const SharedMemory& memory = queue.context().shared_memory;
  if (auto* fill = std::get_if<runtime::Fill>(&work); fill && locate(fill->target, queue, when)) {
    work = relay(memory, fill->target.host, fill->region[0],
                 [pattern = fill->pattern, size = fill->pattern_bytes](size_t, std::span<std::byte> part) {
                   for (size_t at = 0; at < part.size(); at += size) std::copy_n(pattern.begin(), size, &part[at]);
                 });
  } else if (auto* copy = std::get_if<runtime::Copy>(&work)) {
    const runtime::Device *source = locate(copy->from, queue, when), *target = locate(copy->to, queue, when);
    if (!source && !target) return;
    if (copy->from.buffer || copy->to.buffer)
      throw rules::out_of_reach("ptr", (source ? source : target)->description().name);
    work = relay(
        memory, copy->to.host, copy->region[0],
        [&memory, from = copy->from.host](size_t at, std::span<std::byte> part) { memory.read(from + at, part); });
  }
}

void require_reach(const runtime::Context& context, const runtime::Device* device, const void* pointer,
                   const std::function<std::string()>& what) {
  const auto place = context.shared_memory.has_distant_memory() ? context.shared_memory.find(pointer) : std::nullopt;
  if (place && place->owner && !(device && place->owner == &device->memory_owner()))
    throw rules::out_of_reach(what(), place->owner->description().name);
}

}  // namespace claro::api
