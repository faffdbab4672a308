#pragma once

#include <string_view>
#include <vector>

#include "bench/workload.h"

namespace claro::bench {

struct Benchmark {
  std::string_view name;  // also that of its file in bench/kernels
  void (*describe)(Workload&);

  [[nodiscard]] std::string_view source() const;
};

/// The kernels whose speed is compared.
std::vector<Benchmark> all_benchmarks();

/// Small programs that overheads are measured with.
extern const Benchmark kFirstResult, kEmptyKernel, kChildren, kSmallBuffer, kLargeBuffer, kChain, kCheckMemory;
constexpr int kChildCount = 4096;

/// The launches of kCheckMemory over `count` words. At the largest scale, one has more items than an int can count.
void launch_for_each_size(Workload& w, const Array<uint32_t>& words, int64_t count);

/// The standard sizes of the two kernels that are compared with the machine's limits.
constexpr int kTriadElements = 1 << 23, kChainItems = 1 << 17, kChainLength = 4096;

std::vector<Benchmark> streaming_benchmarks();
std::vector<Benchmark> algebra_benchmarks();
std::vector<Benchmark> stencil_benchmarks();
std::vector<Benchmark> simulation_benchmarks();
std::vector<Benchmark> collective_benchmarks();
std::vector<Benchmark> integer_benchmarks();

}  // namespace claro::bench
