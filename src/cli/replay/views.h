#pragma once

// A launch's memory as numbers of the types that its kernel declares.

#include <functional>

#include "capture/snapshot.h"

namespace claro::cli::replay {

using capture::Launch, capture::Number;

/// Holds every number of every type exactly.
using Value = long double;

Value read_number(Number number, const char* bytes);
/// `number` is floating point.
void write_real(Number number, double value, char* bytes);
bool is_finite(Number number, const char* bytes);
/// With the digits that tell it from its neighbours.
std::string format_number(Number number, Value value);

/// One number of a launch's memory.
struct Element {
  std::string argument;
  int64_t index = 0;     ///< from where the argument points, or among an image's pixels
  std::string spelling;  ///< "out[7].position.s2"
  Number number = Number::u8;
};

/// The bytes that one argument is taken to describe.
struct View {
  uint32_t argument = 0;
  uint64_t start = 0, bytes = 0;  ///< in a snapshot
  int64_t first_index = 0;
  capture::ElementType type;  ///< always with parts: bytes stand in for a type that is not known
  bool is_typed = true;
  bool is_normalized = false;  ///< an image's integers that the device rounds from floating point

  [[nodiscard]] bool has_reals() const;
  /// Of the number that is `offset` bytes into the view.
  [[nodiscard]] Element element_at(const Launch& launch, uint64_t offset) const;

  /// Calls `visit(offset, bytes)` for blocks of whole elements. The last element may be cut short.
  void for_each_block(const auto& visit) const {
    capture::for_each_block(bytes, std::max<uint64_t>(capture::kBlockBytes / type.bytes, 1) * type.bytes, visit);
  }
};

/// They cover the memories that have contents, but for constant ones whose bytes another argument may write.
std::vector<View> views_of(const Launch& launch);

/// Calls `visit(offset, number)` for each number in `bytes` of elements.
void for_each_number(const capture::ElementType& type, uint64_t bytes, const auto& visit) {
  for (uint64_t element = 0; element < bytes; element += type.bytes)
    for (const capture::Part& part : type.parts) {
      const uint64_t step = bytes_of(part.number), start = element + part.offset;
      for (uint64_t at = start; at < start + part.count * step && at + step <= bytes; at += step)
        visit(at, part.number);
    }
}

/// A copy of the launch, and of the snapshot `from`, in which `change` has seen each floating-point input.
Launch with_changed_reals(const Launch& launch, const std::string& from, const std::string& to,
                          const std::function<void(Number, char* bytes)>& change);

}  // namespace claro::cli::replay
