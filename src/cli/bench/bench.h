#pragma once

#include <optional>
#include <string>
#include <vector>

namespace claro::cli {

struct BenchOptions {
  std::vector<std::string> kernels, overheads, scaling, platforms;
  std::string device;  // "cpu", "gpu", or empty for both
  std::optional<int> rounds;
  unsigned scale = 1;
  int timeout_seconds = 60;
  bool quick = false, json = false, list = false, check = false;
};

/// Returns the exit status.
int run_bench(const BenchOptions& options);

}  // namespace claro::cli
