#include "bench/catalog.h"

#include <map>

namespace claro::bench {

std::string_view Benchmark::source() const {
  static const std::map<std::string_view, std::string_view> sources = {
#include "kernel_sources.inc"
  };
  return sources.at(name);
}

std::vector<Benchmark> all_benchmarks() {
  std::vector<Benchmark> all;
  for (const auto group : {streaming_benchmarks, algebra_benchmarks, stencil_benchmarks, simulation_benchmarks,
                           collective_benchmarks, integer_benchmarks})
    for (const Benchmark& benchmark : group()) all.push_back(benchmark);
  return all;
}

}  // namespace claro::bench
