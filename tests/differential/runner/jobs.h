#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace claro::differential {

struct Seeds {
  uint64_t first = 0, count = 1;
};

/// Calls `work` for every seed in one of `jobs` processes, and `finished` in this one with each result as it comes.
void for_each_seed(Seeds seeds, unsigned jobs, const std::function<std::string(uint64_t)>& work,
                   const std::function<void(uint64_t, const std::string&)>& finished);

}  // namespace claro::differential
