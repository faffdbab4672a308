#pragma once

#include "compiler/cpu/plan/plan.h"
#include "compiler/cpu/remarks.h"
#include "compiler/vectorizer/vector_functions.h"

namespace claro::compiler {

/// A region's code for one vector. With partial vectors `masked` exists, and `whole` may be left out to save time.
struct RegionCode {
  llvm::Function *whole = nullptr, *masked = nullptr;
  /// If not null, it runs in their place for a whole vector in each of `rows` rows, where all of `tests` return true.
  llvm::Function* steady = nullptr;
  llvm::SmallVector<llvm::Function*, 2> tests;
  unsigned rows = 1;
  llvm::Function* clip = nullptr;  ///< beside steady code; see clipping.h
};

RegionCode vectorize_region(llvm::Function& region, const abi::KernelInfo& kernel, const abi::CpuVariant& variant,
                            const Plan& plan, VectorFunctions& functions, Remarks& remarks,
                            llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
