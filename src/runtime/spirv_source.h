#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/encoding.h"

namespace claro::runtime {

/// What a program made from SPIR-V is built from: the module, and the values given to its specialization constants.
class SpirvSource {
 public:
  /// `sizes` has the bytes of each constant of `module`, which must be well-formed.
  SpirvSource(Bytes module, std::map<uint32_t, size_t> sizes) : module_(std::move(module)), sizes_(std::move(sizes)) {}

  [[nodiscard]] const Bytes& module() const { return module_; }
  /// Empty if there is no such constant.
  [[nodiscard]] std::optional<size_t> constant_size(uint32_t id) const;

  /// `value` has the constant's size.
  void set_constant(uint32_t id, const void* value);
  /// The module with the values written into it, so that the compiler and the cache need not know of them.
  [[nodiscard]] Bytes specialized() const;

 private:
  Bytes module_;
  std::map<uint32_t, size_t> sizes_;
  std::map<uint32_t, uint64_t> values_;
};

}  // namespace claro::runtime
