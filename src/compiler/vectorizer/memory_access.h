#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/vectorizer/addresses.h"

namespace claro::compiler {

/// How a load or store whose address is not uniform is carried out.
enum class AccessMethod {
  block,         ///< the lanes' data lie together
  tested_block,  ///< they probably do; if a test at run time says otherwise, as `scattered`
  table,         ///< a look-up in registers that hold a small constant table
  scattered,     ///< a gather or scatter
  lane_by_lane,  ///< atomic, volatile, or of a type that has no vector form in memory
};

AccessMethod choose_access_method(const llvm::Instruction& access, const AddressPattern& pattern);

/// How many separate pieces each lane moves.
unsigned moved_words(const llvm::Instruction& access, const Shape& address);

/// It is dropped unless the lanes' addresses are neighbours.
void widen_prefetch(llvm::IntrinsicInst& prefetch, ValueForms& forms, WideBuilder& builder);

/// For any method but `lane_by_lane`.
Wide widen_load(llvm::LoadInst& load, ValueForms& forms, WideBuilder& builder);
void widen_store(llvm::StoreInst& store, ValueForms& forms, WideBuilder& builder);

}  // namespace claro::compiler
