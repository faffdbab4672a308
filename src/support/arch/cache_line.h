#pragma once

#include <cstddef>

namespace claro::arch {

constexpr size_t kCacheLineBytes = 64;

}  // namespace claro::arch
