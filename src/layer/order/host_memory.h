#pragma once

// Looks at memory that the program may have freed.

#include <optional>

#include "layer/order/region.h"
#include "support/arithmetic.h"
#include "support/hash.h"

namespace claro::layer {

/// Smaller blocks stay in the heap when they are freed.
inline constexpr uint64_t kUnmappedFromBytes = 128 * kKiB;

/// Whether the system lets a process read its own memory without the risk of a fault.
bool can_read_safely();

/// Empty if some of it is not mapped.
std::optional<Digest> digest_at(const Region& addresses);

/// Tells whether memory is still there. That shows if its pages are gone, or if it was a whole block of glibc's heap.
class Liveness {
 public:
  explicit Liveness(const Region& addresses);
  [[nodiscard]] bool is_freed() const;

 private:
  Region addresses_;
  uint64_t block_bytes_ = 0;  ///< 0 if it is no such block
};

}  // namespace claro::layer
