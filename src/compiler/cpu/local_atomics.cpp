#include "compiler/cpu/local_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "abi/primitives.h"

namespace claro::compiler {

using namespace llvm;

void relax_local_atomics(Function& function) {
  constexpr auto kLocal = static_cast<unsigned>(abi::AddressSpace::local);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      if (update->getPointerAddressSpace() == kLocal) lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      if (exchange->getPointerAddressSpace() == kLocal) lowerAtomicCmpXchgInst(exchange);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      if (store->getPointerAddressSpace() == kLocal) store->setAtomic(AtomicOrdering::NotAtomic);
    }
  }
}

}  // namespace claro::compiler
