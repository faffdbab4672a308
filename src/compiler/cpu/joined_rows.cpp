#include "compiler/cpu/joined_rows.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/roles.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/instructions.h"
#include "compiler/vectorizer/steady.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Kind = Role::Kind;

bool may_be_joined(const Instruction& instruction) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return call->doesNotAccessMemory() || call->isAssumeLikeIntrinsic() || is_prefetch(*call);
  return !isa<AllocaInst, CallInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile();
}

ShapeAnalysis shapes_of_rows(Function& item, unsigned rows) {
  const AttributeList original = item.getAttributes();
  for (const Argument& parameter : item.args())
    for (const StringRef name : {annotation::kAligned, annotation::kConsecutive})
      item.removeParamAttr(parameter.getArgNo(), name);
  parameter_for(item, {Kind::local_id, 0})->addAttr(Attribute::get(item.getContext(), annotation::kUntested));
  for (const StringRef name : {annotation::kAligned, annotation::kConsecutive})
    parameter_for(item, {Kind::local_id, 1})->addAttr(Attribute::get(item.getContext(), name));
  const scope_exit restore([&] { item.setAttributes(original); });
  return {item, rows, Scope::steady_vector};
}

}  // namespace

JoinedRows join_rows(Function& item, unsigned rows) {
  if (!all_of(instructions(item), may_be_joined) || !parameter_for(item, {Kind::lane})->use_empty() ||
      !parameter_for(item, {Kind::private_memory})->use_empty())
    return {};
  const ShapeAnalysis shapes = shapes_of_rows(item, rows);
  if (any_of(shapes.schedule().steps(), [](const Schedule::Step& step) { return step.divergent_branch; })) return {};
  const auto differs = [&](const Value* value) { return !shapes.of(value).is_uniform(); };

  ValueToValueMapTy first_row;
  Function* joined = CloneFunction(&item, first_row);
  SmallVector<Instruction*> own;  // what each row does for itself
  for (Instruction& each : instructions(item))
    if (each.getType()->isVoidTy() ? any_of(each.operand_values(), differs) : differs(&each))
      own.push_back(cast<Instruction>(first_row[&each]));
  Argument* y = parameter_for(*joined, {Kind::local_id, 1});
  // Each copy goes right after the first row's, so the last row comes first.
  for (unsigned row = rows - 1; row > 0; --row) {
    IRBuilder<> builder(&joined->getEntryBlock().front());
    DenseMap<Value*, Value*> copies{{y, builder.CreateNUWAdd(y, builder.getInt32(row))}};
    for (Instruction* each : own) cast<Instruction>(copies[each] = each->clone())->insertAfter(each);
    for (Instruction* each : own)
      for (Use& operand : cast<Instruction>(copies[each])->operands())
        operand = copies.lookup_or(operand, operand.get());
  }
  return {joined, make_steadiness_test(item, shapes)};
}

}  // namespace claro::compiler
