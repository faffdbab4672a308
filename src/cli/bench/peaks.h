#pragma once

// The machine's limits, measured in plain C++ on all the processors that the process may use.

#include <cstddef>

#include "support/pages.h"

namespace claro::cli {

/// Computes a = b + 3c as the STREAM benchmark does, in huge pages.
class NativeTriad {
 public:
  explicit NativeTriad(size_t elements);
  void run() const;

 private:
  [[nodiscard]] float* array(size_t index) const;

  size_t elements_;
  Pages memory_;
};

/// Does `count` single-precision multiply-adds in the widest registers, with nothing to wait for. Returns false if the
/// processor has no such instruction.
bool run_multiply_adds(double count);

}  // namespace claro::cli
