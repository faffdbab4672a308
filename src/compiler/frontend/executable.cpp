#include "compiler/frontend/executable.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "abi/program_info.h"
#include "compiler/frontend/builtin_overloads.h"
#include "compiler/frontend/mixed_pointers.h"
#include "compiler/library/builtin_library.h"
#include "compiler/lowering/blocks.h"
#include "compiler/lowering/program_variables.h"
#include "compiler/lowering/reference_graph.h"
#include "compiler/lowering/runtime_calls.h"
#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using abi::DeviceKind;

/// Reports at an instruction that uses `global`, directly or through constant expressions.
void report_at_use(const llvm::GlobalValue& global, const std::string& message, ErrorLog& errors) {
  const llvm::Value* value = &global;
  // The newest use comes first in the list, and the oldest is likeliest to be the first in the source.
  while (!value->use_empty() && (value == &global || llvm::isa<llvm::ConstantExpr>(value)))
    value = *std::next(value->user_begin(), value->getNumUses() - 1);
  if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value))
    errors.error(*instruction, message);
  else
    errors.error(message);
}

void check_globals(const llvm::Module& module, ErrorLog& errors) {
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() || function.isIntrinsic() || is_printf(function) || is_builtin(function.getName()))
      continue;
    report_at_use(function, cat("function ", quoted_name(function.getName()), " is called but not defined"), errors);
  }
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration())
      report_at_use(variable, cat("variable ", quoted_name(variable.getName()), " is used but not defined"), errors);
    if (points_into(variable, abi::AddressSpace::local) && variable.getAlign().valueOrOne() > abi::kMaxAlignment)
      report_at_use(variable, cat("a local variable can be aligned to at most ", abi::kMaxAlignment, " bytes"), errors);
  }
  if (!module.getModuleInlineAsm().empty()) errors.error("this device does not support file-scope assembly");
}

void check_instruction(const llvm::Instruction& instruction, DeviceKind device, ErrorLog& errors) {
  if (const std::optional<std::string> part = unsupported_part(instruction, device == DeviceKind::gpu))
    return errors.error(instruction, "this device does not support " + *part);
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (call->isInlineAsm() && device == DeviceKind::gpu) return;
    const llvm::Value* callee = call->getCalledOperand();
    if (call->isInlineAsm())
      errors.error(*call, "this device does not support inline assembly");
    else if (!llvm::isa<llvm::Function>(callee))
      errors.error(*call, "OpenCL C does not allow calls through function pointers");
    else if (call->getCalledFunction() == nullptr)
      errors.error(*call, cat("this call does not match the definition of ", quoted_name(callee->getName())));
  } else if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    if (!llvm::isa<llvm::Constant>(alloca->getArraySize()))
      errors.error(*alloca, "the size of private memory must be known at compile time");
  } else if (llvm::isa<llvm::IndirectBrInst>(instruction)) {
    errors.error(instruction, "OpenCL C does not allow a computed goto");
  }
}

/// Finds a call in each cycle of calls.
class RecursionFinder {
 public:
  std::vector<llvm::CallBase*> find(llvm::Module& module) && {
    for (llvm::Function& function : module) visit(function);
    return std::move(calls_);
  }

 private:
  void visit(llvm::Function& function) {
    if (!is_on_path_.try_emplace(&function, true).second) return;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr) continue;
      if (is_on_path_.lookup(callee)) calls_.push_back(call);
      visit(*callee);
    }
    is_on_path_[&function] = false;
  }

  std::vector<llvm::CallBase*> calls_;
  llvm::DenseMap<const llvm::Function*, bool> is_on_path_;
};

constexpr llvm::StringLiteral kRecursionReported = "claro-recursion-reported";

std::string recursion_fault(const llvm::CallBase& call) {
  return cat("OpenCL C does not allow recursion, and this call re-enters ",
             quoted_name(call.getCalledFunction()->getName()));
}

void warn_of(const llvm::CallBase& recursive_call, ErrorLog& errors) {
  if (!recursive_call.getFunction()->hasFnAttribute(kRecursionReported))
    errors.unportable(recursive_call, recursion_fault(recursive_call) + "; write it as a loop");
}

void check_recursion(const llvm::CallBase& call, ReferenceGraph& graph, ErrorLog& errors) {
  for (const llvm::GlobalValue* reached : graph.reachable_from({call.getCalledFunction()}))
    if (reached->isDeclaration() && properties_of(reached->getName()).cooperates)
      return errors.error(
          call, cat(recursion_fault(call), "; Claro would run it, but not with ", quoted_name(reached->getName())));
  warn_of(call, errors);
}

}  // namespace

void make_executable(llvm::Module& module, DeviceKind device, ErrorLog& errors) {
  for (llvm::GlobalAlias& alias : module.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
  std::vector<llvm::GlobalValue*> roots;
  for (llvm::Function& function : module)
    if (is_kernel(function) && !is_block_wrapper(function)) roots.push_back(&function);
  for (llvm::GlobalVariable& variable : module.globals())
    if (is_exported_to_host(variable)) roots.push_back(&variable);
  delete_unreachable(module, roots);
  lower_blocks(module);
  bind_prototypes(module);
  convert_pointers_between_objects(module);

  check_globals(module, errors);
  ReferenceGraph graph;
  for (const llvm::CallBase* call : RecursionFinder().find(module)) check_recursion(*call, graph, errors);
  for (llvm::Function& function : module)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      check_instruction(instruction, device, errors);
}

void warn_of_recursion(llvm::Module& module, ErrorLog& errors) {
  const std::vector<llvm::CallBase*> calls = RecursionFinder().find(module);
  for (const llvm::CallBase* call : calls) warn_of(*call, errors);
  for (llvm::CallBase* call : calls)
    for (llvm::Function* function : {call->getFunction(), call->getCalledFunction()})
      function->addFnAttr(kRecursionReported);
}

}  // namespace claro::compiler
