#pragma once

#include "abi/cpu_kernel.h"
#include "abi/program_info.h"
#include "compiler/cpu/optimizer.h"
#include "compiler/cpu/plan/width.h"

namespace claro::compiler {

/// How a kernel will run, and what else is worth a try.
struct Plan {
  llvm::Function* item;
  WidthChoice choice;
  abi::CpuTraversal traversal;
  std::vector<abi::CpuPlan> runners_up;
  bool is_steady = false;   ///< vectors whose guards and quotients are steady get code of their own
  unsigned rows = 1;        ///< that such code joins
  unsigned loop_width = 0;  ///< of scalar code: the most iterations of a loop that are lanes
  bool needs_step = false;  ///< see abi::CpuCode
  std::vector<abi::CpuSums> sums;
};

/// Takes what the variant forces, ranks the other choices by their estimates, and optimises the item function and its
/// callees for the best. The result's function takes the place of `item`.
Plan make_plan(llvm::Function& item, const abi::KernelInfo& kernel, const abi::CpuVariant& variant,
               Optimizer& optimizer);

}  // namespace claro::compiler
