#include "layer/capture/stored_pointers.h"

#include <cstring>

#include "layer/explain/svm_allocations.h"
#include "support/text.h"

namespace claro::layer::capturing {
namespace {

using capture::Argument;

/// Around all the allocations that there have been, so that few words need to be looked up.
constinit std::atomic<uintptr_t> lowest = UINTPTR_MAX, highest = 0;

bool holds_address(std::span<const char> bytes, cl_context context) {
  const uintptr_t low = lowest, high = highest;
  for (size_t offset = 0; offset + sizeof(uintptr_t) <= bytes.size(); offset += sizeof(uintptr_t)) {
    uintptr_t word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    if (word >= low && word < high && svm_allocations::find(context, reinterpret_cast<const void*>(word))) return true;
  }
  return false;
}

bool holds_pointers(const Described& described, const Argument& argument, capture::Snapshot& snapshot) {
  const bool is_value = argument.kind == Argument::Kind::value;
  if (!is_value && argument.kind != Argument::Kind::memory) return false;
  if (std::ranges::count(argument.type.parts, capture::Number::pointer, &capture::Part::number) != 0) return true;
  if (highest == 0) return false;
  if (is_value) return holds_address(argument.value, described.context);
  const uint64_t start = start_in_snapshot(described.launch, argument.memory);
  bool holds = false;
  capture::for_each_block(described.launch.memories[argument.memory].bytes, capture::kBlockBytes,
                          [&](uint64_t offset, uint64_t bytes) {
                            holds = holds || holds_address(snapshot.read(start + offset, bytes), described.context);
                          });
  return holds;
}

}  // namespace

void note_allocation(const void* start, size_t bytes) noexcept {
  const auto first = reinterpret_cast<uintptr_t>(start);
  for (uintptr_t known = lowest; start && first < known && !lowest.compare_exchange_weak(known, first);) {
  }
  for (uintptr_t known = highest;
       start && first + bytes > known && !highest.compare_exchange_weak(known, first + bytes);) {
  }
}

void refuse_stored_pointers(const Described& described, const std::string& snapshot) {
  if (!described.may_follow_pointers) return;
  capture::Snapshot contents = capture::Snapshot::to_read(snapshot);
  for (size_t index = 0; index < described.launch.arguments.size(); ++index)
    if (holds_pointers(described, described.launch.arguments[index], contents))
      throw std::runtime_error(cat('\'', described.launch.name_of_argument(index), "' holds pointers"));
}

}  // namespace claro::layer::capturing
