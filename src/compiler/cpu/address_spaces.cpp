#include "compiler/cpu/address_spaces.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "abi/primitives.h"
#include "compiler/cpu/callees.h"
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
  using Kind = Role::Kind;
  const bool has_frames = item.getParent()->getFunction(abi::primitive::kFrame) != nullptr;
  for (Function* function : item_and_callees(item)) {
    const auto parameter = [&](Kind kind) { return parameter_for(*function, {kind}); };
    for (Instruction& instruction : make_early_inc_range(instructions(*function))) {
      const bool local = calls_primitive(instruction, abi::primitive::kIsLocal);
      if (!local && !calls_primitive(instruction, abi::primitive::kIsPrivate)) continue;
      IRBuilder<> builder(&instruction);
      Value *pointer = instruction.getOperand(0), *bytes = builder.getInt64(private_memory_bytes(item));
      Value* answer = local ? points_into(builder, pointer, parameter(Kind::local_memory), parameter(Kind::local_bytes))
                            : points_into(builder, pointer, parameter(Kind::private_memory), bytes);
      if (!local && has_frames) {
        Value* stack = builder.CreateIntToPtr(parameter(Kind::stack_limit), builder.getPtrTy());
        bytes = builder.CreateSub(parameter(Kind::stack_start), parameter(Kind::stack_limit));
        answer = builder.CreateOr(points_into(builder, pointer, stack, bytes), answer);
      }
      instruction.replaceAllUsesWith(answer);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace claro::compiler
