#pragma once

#include <CL/cl.h>

#include <numeric>
#include <type_traits>
#include <vector>

namespace claro::test {

/// `first`, `first + 1` and so on.
template <class T = cl_uint>
std::vector<T> counting(size_t count, std::type_identity_t<T> first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace claro::test
