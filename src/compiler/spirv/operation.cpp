#include "compiler/spirv/operation.h"

namespace claro::compiler::spirv {

Type* Pointer::pointee() const {
  if (!target.type->isSized()) fail("it needs the size of what a pointer points to, and that has none");
  return target.type;
}

Operation::Operation(Translation& whole, const Instruction& source)
    : Operands(source.operands),
      translation(whole),
      builder(whole.builder),
      instruction(source),
      opcode(source.opcode),
      heading(read_heading(opcode, *this)),
      type(heading.type ? whole.definitions.type(heading.type).type : builder.getVoidTy()) {}

Type* Operation::result(const Kind& kind) const {
  if (!kind.includes(type)) fail("its result type should be ", kind.name);
  return type;
}

Type* Operation::result(Handle kind) const {
  if (!is_handle(*type, kind)) fail("its result type does not fit it");
  return type;
}

Value* Operation::value_of(Id id) {
  const ValueDefinition found = translation.definitions.value(id);
  if (llvm::isa<llvm::Function>(found.value)) fail('%', id, " is a function, where a value is needed");
  const TypeDefinition its = translation.definitions.type(found.type);
  // A large constant may only be stored, or be part of another.
  const bool stays_whole = opcode == Op::OpStore || opcode == Op::OpVariable || opcode == Op::OpConstantComposite ||
                           opcode == Op::OpSpecConstantComposite;
  if (its.scalars > kMostScalarsInValue && (!stays_whole || its.holds_handle))
    fail('%', id, " has over ", kMostScalarsInValue, " scalars, which is too many for one value");
  if (found.maker.empty()) return found.value;

  const llvm::IRBuilderBase::InsertPointGuard place(builder);
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  builder.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  const bool has_argument = found.value->getType()->isIntegerTy();
  return translation.builtins.call_symbol(found.maker, llvm::ArrayRef(found.value).take_front(has_argument), its.type);
}

Value* Operation::value() { return value_of(id()); }

Value* Operation::value(const Kind& kind) {
  const Id operand = id();
  Value* found = value_of(operand);
  if (!kind.includes(found->getType())) fail('%', operand, " should be ", kind.name);
  return found;
}

Value* Operation::value(Handle kind) {
  const Id operand = id();
  Value* found = value_of(operand);
  if (!is_handle(*found->getType(), kind)) fail('%', operand, " has the wrong type");
  return found;
}

Value* Operation::value(Type* wanted) {
  const Id operand = id();
  Value* found = value_of(operand);
  if (found->getType() != wanted) fail('%', operand, " has the wrong type");
  return found;
}

Value* Operation::value(const Kind& kind, const Type* like) {
  Value* found = value(kind);
  if (found->getType()->isVectorTy() != like->isVectorTy() || components_in(found->getType()) != components_in(like))
    fail("its types differ in their number of components");
  return found;
}

Value* Operation::integer(unsigned bits) { return builder.CreateZExtOrTrunc(value(kInteger), builder.getIntNTy(bits)); }

uint64_t Operation::constant() {
  const Id operand = id();
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value_of(operand));
  if (!number) fail('%', operand, " should be an integer constant");
  return number->getZExtValue();
}

Pointer Operation::pointer() {
  const Id pointee = type_of_next().pointee;
  Value* address = value(kPointer);
  if (pointee == 0) fail("a pointer's type is announced by OpTypeForwardPointer, but never defined");
  return {address, translation.definitions.type(pointee)};
}

Value* Operation::pointer(abi::AddressSpace space) {
  return builder.CreateAddrSpaceCast(value(kPointer), translation.pointer_type(space));
}

TypeDefinition Operation::type_operand() { return translation.definitions.type(id()); }

TypeDefinition Operation::type_of_next() const {
  return translation.definitions.type(translation.definitions.value(Operands(rest()).id()).type);
}

llvm::SmallVector<Value*> Operation::values() {
  llvm::SmallVector<Value*> all;
  while (has_more()) all.push_back(value());
  return all;
}

void Operation::define(Value* value) {
  if (heading.type == 0 || (type->isVoidTy() && (!value || value->getType()->isVoidTy()))) return;
  if (!value || value->getType() != type) fail("its result type does not fit it");
  if (!llvm::isa<llvm::Constant>(value) && translation.definitions.type(heading.type).scalars > kMostScalarsInValue)
    fail("its result has over ", kMostScalarsInValue, " scalars, which is too many for one value");
  translation.definitions.define(heading.result, ValueDefinition{value, heading.type});
}

}  // namespace claro::compiler::spirv
