#include "compiler/lowering/specialize_images.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>
#include <stdexcept>

#include "compiler/common/ir.h"
#include "compiler/lowering/promote_variables.h"
#include "compiler/lowering/reference_graph.h"

namespace claro::compiler {
namespace {

using namespace llvm;

// From src/builtins/image.h and image_pixel.cl.
constexpr StringLiteral kKnownFormat = "__claro_known_format";
constexpr StringLiteral kLibraryPrefix = "__image.";
constexpr StringLiteral kConversions[] = {"__image.descriptor_of", "__image.modes_of",
                                          "__translate_sampler_initializer"};

/// What a caller knows of one argument.
struct Fact {
  Constant* value = nullptr;
  uint32_t format = 0;

  auto operator<=>(const Fact&) const = default;
};
using Facts = std::vector<Fact>;

bool is_in_library(const Function& function) { return function.getName().starts_with(kLibraryPrefix); }

void inline_conversions(Module& module) {
  for (const StringRef name : kConversions) {
    Function* conversion = module.getFunction(name);
    if (!conversion) continue;
    for (User* call : make_early_inc_range(conversion->users())) {
      InlineFunctionInfo info;
      if (!InlineFunction(*cast<CallBase>(call), info).isSuccess())
        throw std::runtime_error("the program declares a built-in function on images with another type");
    }
  }
}

void fold_constants(Function& function) {
  const SimplifyQuery query(function.getDataLayout());
  for (bool changed = true; changed;) {
    changed = removeUnreachableBlocks(function);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      Value* simpler = instruction.use_empty() ? nullptr : simplifyInstruction(&instruction, query);
      if (simpler) instruction.replaceAllUsesWith(simpler);
      if (isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
      changed |= simpler != nullptr;
    }
    for (BasicBlock& block : function) changed |= ConstantFoldTerminator(&block);
  }
}

void mark_descriptor_loads(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      if (getUnderlyingObject(load->getPointerOperand()) == function.getArg(0)) mark_invariant(*load);
}

class Specializer {
 public:
  explicit Specializer(Module& module) {
    for (Function& function : module)
      if (is_in_library(function)) leads_to_pixels_.insert(&function);
    for (size_t next = 0; next < leads_to_pixels_.size(); ++next)
      for (User* user : leads_to_pixels_[next]->users())
        if (auto* call = dyn_cast<CallInst>(user)) leads_to_pixels_.insert(call->getFunction());
  }

  [[nodiscard]] bool finds_images() const { return !leads_to_pixels_.empty(); }

  void specialize(Function& function, const Facts& facts) {
    for (auto [argument, fact] : zip_equal(function.args(), facts))
      if (fact.value) argument.replaceAllUsesWith(fact.value);
    promote_variables(function);
    const auto format_of = [&](Value* image) {
      const auto* argument = dyn_cast<Argument>(image);
      return argument ? facts[argument->getArgNo()].format : 0;
    };
    for (CallInst* call : calls_in(function)) {
      if (call->getCalledFunction()->getName() != kKnownFormat) continue;
      call->replaceAllUsesWith(ConstantInt::get(call->getType(), format_of(call->getArgOperand(0))));
      call->eraseFromParent();
    }
    fold_constants(function);

    for (CallInst* call : calls_in(function)) {
      Function& callee = *call->getCalledFunction();
      if (!leads_to_pixels_.contains(&callee)) continue;
      Facts passed;
      for (Value* operand : call->args()) {
        // A constant sampler is an integer as a pointer. The program's own integers are not worth a copy.
        const bool decides = isa<ConstantInt>(operand) ? is_in_library(callee) : is_constant_sampler(*operand);
        passed.push_back({decides ? cast<Constant>(operand) : nullptr, format_of(operand)});
      }
      call->setCalledFunction(copy_for(callee, passed));
    }
  }

 private:
  static bool is_constant_sampler(const Value& value) {
    const auto* expression = dyn_cast<ConstantExpr>(&value);
    return isa<ConstantPointerNull>(value) || (expression && expression->getOpcode() == Instruction::IntToPtr);
  }

  static SmallVector<CallInst*> calls_in(Function& function) {
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction()) calls.push_back(call);
    return calls;
  }

  Function* copy_for(Function& original, const Facts& facts) {
    Function*& copy = copies_[{&original, facts}];
    if (copy) return copy;
    ValueToValueMapTy values;
    copy = CloneFunction(&original, values);
    specialize(*copy, facts);
    if (is_in_library(original)) mark_descriptor_loads(*copy);
    return copy;
  }

  SetVector<Function*> leads_to_pixels_;
  std::map<std::pair<Function*, Facts>, Function*> copies_;
};

Facts facts_of(Function& kernel, const abi::Specialization& known) {
  Facts facts(kernel.arg_size());
  const auto argument = [&](uint32_t index) {
    if (index >= facts.size() || !kernel.getArg(index)->getType()->isPointerTy())
      throw std::runtime_error("the job specialises kernel '" + kernel.getName().str() + "' on an argument it lacks");
    return kernel.getArg(index);
  };
  for (const auto [index, format] : known.formats) facts[argument(index)->getArgNo()].format = format;
  for (const auto [index, modes] : known.samplers) {
    Type* type = argument(index)->getType();
    facts[index].value = ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(type->getContext()), modes), type);
  }
  return facts;
}

}  // namespace

void specialize_images(Function& kernel, const abi::Specialization& known) {
  Module& module = *kernel.getParent();
  Specializer specializer(module);
  if (!specializer.finds_images()) return;
  inline_conversions(module);
  specializer.specialize(kernel, facts_of(kernel, known));
  delete_unreachable(module, {&kernel});
}

}  // namespace claro::compiler
