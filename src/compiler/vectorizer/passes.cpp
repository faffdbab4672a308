#include "compiler/vectorizer/passes.h"

#include "compiler/common/named_pass.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/vector_functions.h"

namespace claro::compiler {
namespace {

using namespace llvm;

void print_shapes(Function& function) {
  const ShapeAnalysis shapes(function, width_of(function));
  const auto& steps = shapes.schedule().steps();
  outs() << "function " << function.getName() << '\n';
  for (const Schedule::Step& step : steps) {
    if (!step.block) {
      outs() << "loop " << step.loop->getName() << (step.divergent_loop ? " diverges\n" : " stays together\n");
      continue;
    }
    outs() << "block " << step.block->getName() << ": lanes of " << steps[step.lanes_of].block->getName() << '\n';
    for (const Instruction& value : *step.block)
      if (value.hasName()) outs() << "  " << value.getName() << ": " << shapes.of(&value).text() << '\n';
  }
}

auto widen_each(ActiveLanes lanes) {
  return [lanes](Module& module) {
    VectorFunctions functions;
    for (Function* function : to_vector(make_pointer_range(module))) {
      if (width_of(*function) == 1 || is_callee(*function)) continue;
      functions.widen(*function, ShapeAnalysis(*function, width_of(*function)), lanes);
      function->eraseFromParent();
    }
    functions.define_callees([](Function&, const ShapeAnalysis&) {});
  };
}

}  // namespace

void register_vectorizer_passes(PassBuilder& builder) {
  register_named_pass<Function>(builder, "claro-canonicalize", canonicalize_control_flow);
  register_named_pass<Function>(builder, "claro-print-shapes", print_shapes);
  register_named_pass<Module>(builder, "claro-widen", widen_each(ActiveLanes::all));
  register_named_pass<Module>(builder, "claro-widen-masked", widen_each(ActiveLanes::some));
}

}  // namespace claro::compiler
