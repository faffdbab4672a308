#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// What the plan's estimates need to know of a processor. Times are in cycles.
struct ProcessorModel {
  double operation, wide_operation;      ///< between vector operations of up to 32 bytes, and of 64
  double real_latency, integer_latency;  ///< of vector operations
  double window;                         ///< instructions that can wait for their operands at once
  uint64_t cache_bytes;                  ///< of the first level
  bool has_fast_gather;

  /// By LLVM's name for it. Each architecture has its table.
  static const ProcessorModel& named(llvm::StringRef processor);
  static const ProcessorModel& of(const llvm::Function& function) {
    return named(function.getFnAttribute("tune-cpu").getValueAsString());
  }
};

}  // namespace claro::compiler
