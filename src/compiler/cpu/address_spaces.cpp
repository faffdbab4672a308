#include "compiler/cpu/address_spaces.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "abi/primitives.h"
#include "compiler/cpu/parameters.h"
#include "compiler/cpu/private_memory.h"
#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {
namespace {

using namespace llvm;

Value* points_into(IRBuilder<>& builder, Value* pointer, Value* start, Value* bytes) {
  const unsigned space = start->getType()->getPointerAddressSpace();
  const Value* object = object_of(pointer);
  if (object && object->getType() != pointer->getType())
    return builder.getInt1(object->getType()->getPointerAddressSpace() == space);
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  // One past the end still counts, and the margins keep that apart from anything else.
  return builder.CreateICmpULE(builder.CreateSub(address, builder.CreatePtrToInt(start, builder.getInt64Ty())), bytes);
}

}  // namespace

void answer_address_space_queries(Function& item) {
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    const bool local = calls_primitive(instruction, abi::primitive::kIsLocal);
    if (!local && !calls_primitive(instruction, abi::primitive::kIsPrivate)) continue;
    IRBuilder<> builder(&instruction);
    Value* start = parameter_for(item, {local ? Role::Kind::local_memory : Role::Kind::private_memory});
    Value* bytes = builder.getInt64(private_memory_bytes(item));
    if (local) bytes = parameter_for(item, {Role::Kind::local_bytes});
    instruction.replaceAllUsesWith(points_into(builder, instruction.getOperand(0), start, bytes));
    instruction.eraseFromParent();
  }
}

}  // namespace claro::compiler
