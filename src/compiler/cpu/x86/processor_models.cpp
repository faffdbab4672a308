#include <llvm/ADT/StringExtras.h>

#include "compiler/cpu/plan/processor_model.h"

namespace claro::compiler {
namespace {

struct Row {
  llvm::StringLiteral processors;
  ProcessorModel model;
};

// On older AMD cores a gather is microcoded; on Intel's from Skylake to Ice Lake, it is since the fix for Downfall.
constexpr Row kModels[] = {
    {"excavator bdver4 znver1 znver2 znver3", {0.45, 0.9, 4, 1, 100, 32768, false}},
    {"znver4", {0.45, 0.7, 4, 1, 100, 32768, true}},
    {"znver5", {0.4, 0.4, 3.5, 2, 150, 49152, true}},
    {"haswell skylake skylake-avx512 cascadelake cooperlake", {0.45, 0.55, 4, 1, 90, 32768, false}},
    {"icelake-client icelake-server tigerlake rocketlake", {0.45, 0.55, 4, 1, 100, 49152, false}},
};
constexpr ProcessorModel kAnyOther{0.45, 0.5, 4, 1, 100, 32768, true};

}  // namespace

const ProcessorModel& ProcessorModel::named(llvm::StringRef processor) {
  for (const Row& row : kModels)
    if (llvm::is_contained(llvm::split(row.processors, ' '), processor)) return row.model;
  return kAnyOther;
}

}  // namespace claro::compiler
