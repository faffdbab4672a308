#pragma once

// For passes that change a type wherever it occurs.

#include <llvm/IR/Function.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace claro::compiler {

/// Rebuilds each type from its parts, of which `replacement` may change those that have no parts of their own.
class TypeRewriter : public llvm::ValueMapTypeRemapper {
 public:
  explicit TypeRewriter(llvm::Type* (*replacement)(llvm::Type*)) : replacement_(replacement) {}

  llvm::Type* remapType(llvm::Type* type) override {
    if (type->getNumContainedTypes() == 0 || type->isTargetExtTy()) return replacement_(type);
    if (llvm::Type* known = rewritten_.lookup(type)) return known;
    llvm::Type* rewritten = rebuild(type);
    rewritten_[type] = rewritten;
    return rewritten;
  }

  bool changes(llvm::Type* type) { return remapType(type) != type; }

  /// Moves the body of `old` to a function of the rewritten type, and enters their arguments in `values`.
  llvm::Function& move_body(llvm::Function& old, llvm::ValueToValueMapTy& values) {
    auto* type = llvm::cast<llvm::FunctionType>(remapType(old.getFunctionType()));
    llvm::Function* function = llvm::Function::Create(type, old.getLinkage(), old.getAddressSpace());
    old.getParent()->getFunctionList().insert(old.getIterator(), function);
    function->copyAttributesFrom(&old);
    function->copyMetadata(&old, 0);
    function->takeName(&old);
    function->updateAfterNameChange();  // or an intrinsic would no longer be one
    function->splice(function->end(), &old);
    for (auto [from, to] : llvm::zip(old.args(), function->args())) {
      to.takeName(&from);
      values[&from] = &to;
    }
    old.replaceAllUsesWith(function);
    return *function;
  }

 private:
  llvm::Type* rebuild(llvm::Type* type) {
    llvm::SmallVector<llvm::Type*> parts;
    for (llvm::Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (llvm::equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
    if (type->isVectorTy()) return llvm::VectorType::get(parts[0], llvm::cast<llvm::VectorType>(type));
    if (type->isFunctionTy())
      return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    return llvm::StructType::get(type->getContext(), parts, llvm::cast<llvm::StructType>(type)->isPacked());
  }

  llvm::Type* (*replacement_)(llvm::Type*);
  llvm::DenseMap<llvm::Type*, llvm::Type*> rewritten_;
};

}  // namespace claro::compiler
