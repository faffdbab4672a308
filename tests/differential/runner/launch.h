#pragma once

// What crosses to the process that uses OpenCL, and back. It is all plain data.

#include <string>
#include <vector>

#include "abi/cpu_plan.h"
#include "differential/generator/generate.h"
#include "support/encoding.h"

namespace claro::differential {

struct DeviceFacts {
  std::string name;
  Language language;
  bool is_claro = false, is_gpu = false;

  static auto fields(auto& self) { return std::tie(self.name, self.language, self.is_claro, self.is_gpu); }
};

/// How a kernel's buffers reach it. Only with the first can the driver tell that they do not overlap.
enum class Passing { apart, overlapping, svm };

/// One way to build and launch a kernel. None may change its result.
struct Variant {
  abi::CpuPlan plan;
  bool tuned = false;  // on the GPU
  Passing passing = Passing::apart;

  static auto fields(auto& self) { return std::tie(self.plan, self.tuned, self.passing); }
};

struct Argument {
  Space space = Space::in_private;
  uint64_t offset = 0, size = 0;  // of a buffer within the launch's memory
  Bytes value;                    // of any other private argument

  static auto fields(auto& self) { return std::tie(self.space, self.offset, self.size, self.value); }
};

struct Launch {
  std::string source, options, kernel;
  Range range;
  std::vector<Argument> arguments;
  Bytes memory;  // every buffer, with guards between them
  Variant variant;

  static auto fields(auto& self) {
    return std::tie(self.source, self.options, self.kernel, self.range, self.arguments, self.memory, self.variant);
  }
};

}  // namespace claro::differential
