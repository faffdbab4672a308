#include "compiler/nvptx/write_ptx.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Pass.h>

#include "compiler/common/generate_code.h"
#include "compiler/common/merge_guard.h"
#include "compiler/nvptx/address_spaces.h"
#include "compiler/nvptx/assembler_faults.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// A 3-vector has the size of a 4-vector, but LLVM writes its initial value without the gap.
Constant* with_gaps(Constant* value) {
  Type* type = value->getType();
  if (const auto* vector = dyn_cast<FixedVectorType>(type); vector && vector->getNumElements() == 3)
    return ConstantVector::get({value->getAggregateElement(0U), value->getAggregateElement(1),
                                value->getAggregateElement(2), Constant::getNullValue(type->getScalarType())});
  if (!isa<ConstantStruct, ConstantArray>(value)) return value;
  const auto members =
      map_to_vector(value->operand_values(), [](Value* each) { return with_gaps(cast<Constant>(each)); });
  // The elements of an array may now differ in type, but not in size or alignment.
  if (equal(members, value->operand_values())) return value;
  return ConstantStruct::getAnon(members, type->isStructTy() && cast<StructType>(type)->isPacked());
}

/// LLVM writes a lone `half` as a `double`, of which the assembler keeps the low bits.
Constant* as_written(Constant* value) {
  if (!value->getType()->isHalfTy()) return with_gaps(value);
  return ConstantExpr::getBitCast(value, Type::getInt16Ty(value->getContext()));
}

struct MergeGuard : FunctionPass {
  MergeGuard() : FunctionPass(id) {}
  bool runOnFunction(Function& function) override { return !guard_merging(function).empty(); }

  static inline char id = 0;
};

struct LastCorrections : FunctionPass {
  LastCorrections() : FunctionPass(id) {}
  bool runOnFunction(Function& function) override {
    preserve_null_pointers(function);
    define_phi_inputs(function);
    return true;
  }

  static inline char id = 0;
};

struct GuardedPasses : legacy::PassManager {
  void add(Pass* pass) override {
    // It would give loops a second way in again.
    if (pass->getPassName().contains("Tail Duplication")) return delete pass;
    if (pass->getPassName().contains("Load and Store Vectorizer")) PassManager::add(new MergeGuard);
    if (pass->getPassName().contains("Lower invoke")) PassManager::add(new LastCorrections);
    PassManager::add(pass);
  }
};

}  // namespace

SmallString<0> write_ptx(Module& module, TargetMachine& machine) {
  for (GlobalVariable& variable : module.globals())
    if (variable.hasInitializer()) variable.replaceInitializer(as_written(variable.getInitializer()));
  // The assembler keeps some names for itself, such as `A7`, and LLVM others, such as `param0`.
  for (GlobalObject& global : module.global_objects())
    if (global.hasLocalLinkage()) global.setName(global.getName() + "$");
  return CodeGenerator<GuardedPasses>(machine, CodeGenFileType::AssemblyFile).run(module);
}

std::string rewrite_lines(StringRef ptx, function_ref<std::string(StringRef)> rewrite) {
  std::string rewritten;
  bool in_programs_own = false;
  for (const StringRef line : split(ptx.rtrim(), '\n')) {
    if (line.ends_with(" inline asm")) in_programs_own = line.contains("begin");
    rewritten += in_programs_own ? line.str() : rewrite(line);
    rewritten += '\n';
  }
  return rewritten;
}

std::string flush_only_floats(StringRef ptx) {
  static constexpr std::pair<std::string_view, std::string_view> kChanges[] = {{".approx.f32", ".approx.ftz.f32"},
                                                                               {".full.f32", ".full.ftz.f32"},
                                                                               {".ftz.f16", ".f16"},
                                                                               {".ftz.f32.f16", ".f32.f16"}};
  return rewrite_lines(ptx, [](StringRef line) {
    std::string text = line.str();
    for (const auto& [from, to] : kChanges)
      if (const size_t at = text.find(from); at != std::string::npos) text.replace(at, from.size(), to);
    return text;
  });
}

}  // namespace claro::compiler::nvptx
