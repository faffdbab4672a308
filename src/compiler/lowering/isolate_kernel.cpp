#include "compiler/lowering/isolate_kernel.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/common/ir.h"
#include "compiler/library/builtin_library.h"
#include "compiler/lowering/define_poison.h"
#include "compiler/lowering/erase_spir.h"
#include "compiler/lowering/keep_in_loops.h"
#include "compiler/lowering/lower_printf.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/marks_alignment.h"
#include "compiler/lowering/marks_unwritten.h"
#include "compiler/lowering/narrow_components.h"
#include "compiler/lowering/program_variables.h"
#include "compiler/lowering/reference_graph.h"
#include "compiler/lowering/runtime_calls.h"
#include "compiler/lowering/safe_division.h"
#include "compiler/lowering/settle_arithmetic.h"
#include "compiler/lowering/specialize_images.h"
#include "compiler/lowering/spir.h"
#include "compiler/lowering/subnormals.h"
#include "compiler/lowering/vector_subscripts.h"
#include "compiler/lowering/zero_variables.h"

namespace claro::compiler {
namespace {

void internalise_all_but(llvm::Function& kernel) {
  for (llvm::GlobalObject& global : kernel.getParent()->global_objects()) {
    if (global.isDeclaration()) continue;
    global.setLinkage(&global == &kernel ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage);
    global.setComdat(nullptr);
    global.setSection("");
  }
}

void allow_inlining(llvm::Function& function) {
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.removeFnAttr(llvm::Attribute::NoInline);
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) call->removeFnAttr(llvm::Attribute::NoInline);
}

/// Programs write memory as one type and read it as another.
void forget_types_of_accesses(llvm::Module& module) {
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      for (const unsigned kind : {llvm::LLVMContext::MD_tbaa, llvm::LLVMContext::MD_tbaa_struct})
        instruction.setMetadata(kind, nullptr);
}

/// Even inlining and code generation would reason from the flags.
void disable_optimization(llvm::Function& function) {
  function.addFnAttr(kUnoptimizedAttribute);
  forbid_reordering(function);
  for (llvm::Instruction& instruction : llvm::instructions(function)) instruction.dropPoisonGeneratingFlags();
}

void define_group_scratch(llvm::Module& module) {
  llvm::Function* query = module.getFunction(abi::primitive::kGroupScratch);
  if (!query) return;
  auto* type =
      llvm::ArrayType::get(llvm::Type::getInt64Ty(module.getContext()), abi::primitive::kGroupScratchBytes / 8);
  auto* scratch = new llvm::GlobalVariable(
      module, type, false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(type), "group_scratch", nullptr,
      llvm::GlobalValue::NotThreadLocal, static_cast<unsigned>(abi::AddressSpace::local));
  replace_calls(query, scratch);
}

}  // namespace

llvm::Function& find_kernel(llvm::Module& module, llvm::StringRef name) {
  llvm::Function* kernel = module.getFunction(name);
  if (kernel == nullptr || !is_kernel(*kernel))
    throw std::runtime_error("the program has no kernel named '" + name.str() + "'");
  return *kernel;
}

void isolate_kernel(llvm::Module& module, llvm::StringRef name, const abi::Specialization& specialization,
                    const Extras& extras) {
  llvm::Function& kernel = find_kernel(module, name);
  ProgramVariables variables(module);
  llvm::SmallVector<llvm::GlobalValue*> roots{&kernel};
  llvm::append_range(roots, variables.list());
  delete_unreachable(module, roots);
  decide_on_subnormals(module);
  llvm::for_each(module, widen_vector_subscripts);
  if (extras.adds_marks) {
    mark_vector_alignments(module);
    llvm::for_each(module, subscript_vectors_in_memory);
  }
  llvm::for_each(module, narrow_component_stores);
  keep_sub_group_calls_in_loops(module);
  if (extras.adds_marks) mark_variables(llvm::to_vector(variables.list()));
  variables.lower();
  const std::vector<std::string> builtins = extras.adds_marks ? mark_program(module) : std::vector<std::string>();
  // Before linking, so that a built-in never calls a function of the program that happens to share a name.
  internalise_all_but(kernel);
  replace_runtime_calls(module);

  // Inlining will mix the functions of objects that had different options.
  const bool is_unoptimized =
      llvm::any_of(module, [](const llvm::Function& each) { return each.hasFnAttribute(kUnoptimizedAttribute); });
  for (llvm::Function& function : module) {
    if (is_unoptimized && !function.isDeclaration()) disable_optimization(function);
    allow_inlining(function);
    allow_infinities(function);
    const std::vector<llvm::Instruction*> fills = zero_variables(function);
    if (extras.adds_marks) mark_unwritten_variables(fills);
    define_poison(function);
    guard_divisions(function);
  }
  lower_printf(module);
  if (extras.before_linking) extras.before_linking(module);
  link_builtins(module);
  forget_types_of_accesses(module);
  if (extras.adds_marks) mark_builtins(module, builtins);
  define_group_scratch(module);
  erase_spir(module);
  specialize_images(*module.getFunction(name), specialization);
}

}  // namespace claro::compiler
