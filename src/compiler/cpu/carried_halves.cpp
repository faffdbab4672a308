#include "compiler/cpu/carried_halves.h"

#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {
namespace {

using namespace llvm;

void carry_as_floats(PHINode& phi) {
  Type* floats = phi.getType()->getWithNewType(Type::getFloatTy(phi.getContext()));
  SmallVector<Instruction*, 2> conversions;
  for (User* user : phi.users())
    if (isa<FPExtInst>(user) && user->getType() == floats) conversions.push_back(cast<Instruction>(user));
  if (conversions.empty()) return;

  PHINode* wide = PHINode::Create(floats, phi.getNumIncomingValues(), phi.getName(), phi.getIterator());
  for (const auto [from, incoming] : zip_equal(phi.blocks(), phi.incoming_values())) {
    const int earlier = wide->getBasicBlockIndex(from);
    wide->addIncoming(earlier >= 0 ? wide->getIncomingValue(earlier)
                                   : IRBuilder<>(from->getTerminator()).CreateFPExt(incoming, floats),
                      from);
  }
  for (Instruction* conversion : conversions) {
    conversion->replaceAllUsesWith(wide);
    conversion->eraseFromParent();
  }
}

}  // namespace

void carry_halves_as_floats(Function& function) {
  for (BasicBlock& block : function)
    for (PHINode& phi : block.phis())
      if (phi.getType()->isVectorTy() && phi.getType()->getScalarType()->isHalfTy()) carry_as_floats(phi);
}

}  // namespace claro::compiler
