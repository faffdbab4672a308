#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "support/encoding.h"

namespace claro::layer::capturing {

/// An argument as the program last set it.
struct GivenArgument {
  enum class Way : uint8_t { unset, value, without_value, svm_pointer, usm_pointer, device_address };

  Way way = Way::unset;
  size_t size = 0;
  Bytes value;
  const void* pointer = nullptr;
};

/// The last kernel that had an address.
struct WatchedKernel {
  std::string name;
  bool matches = false;                  ///< the patterns; if not, its arguments are not kept
  bool reaches_further = false;          ///< than its arguments, by clSetKernelExecInfo
  std::atomic<bool> is_settled = false;  ///< the examiner wants no more of its launches
  std::vector<GivenArgument> arguments;  ///< unguarded, since clSetKernelArg is not thread-safe either
};

}  // namespace claro::layer::capturing
