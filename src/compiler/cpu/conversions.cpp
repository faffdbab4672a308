#include "compiler/cpu/conversions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <cmath>

namespace claro::compiler {

using namespace llvm;

void define_conversions(Function& function) {
  for (Instruction& conversion : make_early_inc_range(instructions(function))) {
    if (!isa<FPToSIInst, FPToUIInst>(conversion)) continue;
    Type* type = conversion.getType();
    const unsigned bits = type->getScalarSizeInBits();
    if (bits >= 32 && isa<FPToSIInst>(conversion)) continue;
    IRBuilder<> builder(&conversion);
    Value *real = conversion.getOperand(0), *result = nullptr;
    if (bits < 32) {
      result = builder.CreateTrunc(builder.CreateFPToSI(real, type->getWithNewBitWidth(32)), type);
    } else {
      Constant *zero = ConstantFP::getZero(real->getType()),
               *end = ConstantFP::get(real->getType(), std::ldexp(1.0, static_cast<int>(bits)));
      Value* positive = builder.CreateSelect(builder.CreateFCmpOGT(real, zero), real, zero);
      result = builder.CreateSelect(builder.CreateFCmpOGE(real, end), Constant::getAllOnesValue(type),
                                    builder.CreateFPToUI(positive, type));
    }
    conversion.replaceAllUsesWith(result);
    conversion.eraseFromParent();
  }
}

}  // namespace claro::compiler
