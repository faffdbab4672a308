#include "compiler/nvptx/address_spaces.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/retype.h"
#include "compiler/lowering/spir.h"
#include "compiler/nvptx/aliasing.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

unsigned renumbered(unsigned space) {
  if (space == static_cast<unsigned>(abi::AddressSpace::constant)) return kGlobal;
  return space == static_cast<unsigned>(abi::AddressSpace::generic) ? kGeneric : space;
}

Type* renumbered_pointer(Type* type) {
  return type->isPointerTy() ? PointerType::get(type->getContext(), renumbered(type->getPointerAddressSpace())) : type;
}

/// Casts between two spaces that become one must vanish, which LLVM's mapper cannot do alone.
class Renumbering final : ValueMaterializer {
 public:
  void run(Module& module) {
    const auto old_variables = to_vector(make_pointer_range(module.globals()));
    for (GlobalVariable* old : old_variables) values_[old] = declare_like(*old);
    SmallVector<Function*> old_functions;
    for (Function* function : to_vector(make_pointer_range(module))) {
      if (!types_.changes(function->getFunctionType())) continue;
      rewrite_attributes(types_.move_body(*function, values_));
      old_functions.push_back(function);
    }
    for (GlobalVariable* old : old_variables)
      if (old->hasInitializer()) cast<GlobalVariable>(values_[old])->setInitializer(mapped(old->getInitializer()));
    for (Function& function : module) rewrite_body(function);

    for (Function* old : old_functions) old->eraseFromParent();
    for (GlobalVariable* old : old_variables) old->dropAllReferences();
    for (GlobalVariable* old : old_variables) {
      old->removeDeadConstantUsers();
      old->eraseFromParent();
    }
    for (Function& function : make_early_inc_range(module)) {
      if (const auto remangled = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*remangled);
        function.eraseFromParent();
      }
    }
  }

 private:
  static constexpr auto kFlags = static_cast<RemapFlags>(RF_IgnoreMissingLocals | +RF_NoModuleLevelChanges);

  Constant* mapped(Constant* constant) { return MapValue(constant, values_, kFlags, &types_, this); }

  Value* materialize(Value* value) override {
    auto* conversion = dyn_cast<ConstantExpr>(value);
    if (!conversion || conversion->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
    Constant* source = mapped(conversion->getOperand(0));
    Type* type = types_.remapType(conversion->getType());
    return source->isNullValue() ? Constant::getNullValue(type)
                                 : ConstantExpr::getPointerBitCastOrAddrSpaceCast(source, type);
  }

  GlobalVariable* declare_like(GlobalVariable& old) {
    auto* variable =
        new GlobalVariable(*old.getParent(), types_.remapType(old.getValueType()), old.isConstant(), old.getLinkage(),
                           nullptr, "", nullptr, old.getThreadLocalMode(), renumbered(old.getAddressSpace()));
    variable->copyAttributesFrom(&old);
    variable->takeName(&old);
    return variable;
  }

  void rewrite_attributes(Function& function) {
    for (Argument& argument : function.args()) {
      if (Type* type = argument.getParamByValType()) {
        argument.removeAttr(Attribute::ByVal);
        argument.addAttr(Attribute::getWithByValType(function.getContext(), types_.remapType(type)));
      }
    }
  }

  void rewrite_body(Function& function) {
    for (Instruction& instruction : instructions(function)) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load && load->isSimple() && points_into(*load->getPointerOperand(), abi::AddressSpace::constant))
        mark_invariant(*load);
    }
    ValueMapper mapper(values_, kFlags, &types_, this);
    for (Instruction& instruction : instructions(function)) mapper.remapInstruction(instruction);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!isa<AddrSpaceCastInst>(instruction) || instruction.getType() != instruction.getOperand(0)->getType())
        continue;
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
  }

  TypeRewriter types_{renumbered_pointer};
  ValueToValueMapTy values_;
};

}  // namespace

void renumber_address_spaces(Module& module) { Renumbering().run(module); }

void preserve_null_pointers(Function& function) {
  const auto has_window = [](unsigned space) { return space == kShared || space == kStack; };
  SmallVector<AddrSpaceCastInst*> conversions;
  for (Instruction& instruction : instructions(function)) {
    for (Use& operand : instruction.operands())
      if (isa<ConstantExpr>(operand) && isa<AddrSpaceCastOperator>(operand) &&
          isa<ConstantPointerNull>(cast<ConstantExpr>(operand)->getOperand(0)))
        operand = Constant::getNullValue(operand->getType());
    auto* conversion = dyn_cast<AddrSpaceCastInst>(&instruction);
    if (conversion && (has_window(conversion->getSrcAddressSpace()) || has_window(conversion->getDestAddressSpace())) &&
        !all_of(objects_of(conversion), IsaPred<GlobalVariable, AllocaInst>))
      conversions.push_back(conversion);
  }
  for (AddrSpaceCastInst* conversion : conversions) {
    IRBuilder<> builder(conversion);
    Value* source = conversion->getPointerOperand();
    conversion->replaceAllUsesWith(builder.CreateSelect(builder.CreateIsNull(source),
                                                        Constant::getNullValue(conversion->getType()),
                                                        builder.CreateAddrSpaceCast(source, conversion->getType())));
    conversion->eraseFromParent();
  }
}

}  // namespace claro::compiler::nvptx
