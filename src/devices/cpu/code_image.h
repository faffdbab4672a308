#pragma once

#include "abi/cpu_kernel.h"
#include "support/pages.h"

namespace claro::cpu {

/// A kernel's native code, mapped and executable.
class CodeImage {
 public:
  /// Throws runtime::DeviceError.
  explicit CodeImage(const abi::CpuCode& code);

  [[nodiscard]] const std::byte* start() const { return pages_.data(); }
  [[nodiscard]] abi::CpuEntry* entry() const { return entry_; }

 private:
  Pages pages_;
  abi::CpuEntry* entry_;
};

}  // namespace claro::cpu
