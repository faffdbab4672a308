#include "compiler/vectorizer/shape_analysis.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include "abi/primitives.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/steady.h"

namespace claro::compiler {

using namespace llvm;

namespace {

bool may_ask_about_item(const Instruction& instruction) {
  using namespace abi::primitive;
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || isTriviallyVectorizable(call->getIntrinsicID())) return false;
  return !is_contained(
      {kGlobalSize, kGlobalOffset, kLocalSize, kEnqueuedLocalSize, kGroupId, kGroupCount, kDimensions, kSubGroupId},
      std::string_view(call->getCalledOperand()->getName()));
}

}  // namespace

ShapeAnalysis::ShapeAnalysis(Function& function, unsigned width, Scope scope)
    : width_(width), scope_(scope), schedule_(function) {
  for (const Argument& parameter : function.args()) shapes_[&parameter] = of_parameter(parameter);
  if (scope == Scope::steady_vector) assume_steadiness();
  // Optimistic: everything starts unknown and only ever loses structure, so this ends.
  do {
    schedule_.trace([&](const Value* condition) { return !of(condition).is_uniform(); });
  } while (sweep());
}

void ShapeAnalysis::assume_steadiness() {
  const auto is_tested = [&](const Value* value) {
    const auto* parameter = dyn_cast<Argument>(value);
    return parameter ? !parameter->hasAttribute(annotation::kUntested) && known(value).is_exact()
                     : isa<ConstantInt, Function>(value) || tested_.contains(value);
  };
  const auto shape_of = [&](const Value* value) { return known(value); };
  for (const Schedule::Step& step : schedule_.steps()) {
    if (!step.block) continue;
    for (const Instruction& instruction : *step.block) {
      if (!is_testable(instruction) || !all_of(instruction.operand_values(), is_tested)) continue;
      Shape shape = derive_shape(instruction, width_, shape_of);
      if (const Value* chosen = steady_choice(instruction, assumed_, shape_of)) {
        shape = known(chosen);
      } else if (const auto steady = shape.is_exact() ? std::nullopt : steady_shape(instruction, width_, shape_of)) {
        shape = *steady;
        assumed_.push_back(&instruction);
      }
      shapes_[&instruction] = tested_[&instruction] = shape;
    }
  }
}

Shape ShapeAnalysis::known(const Value* value) const {
  if (const auto* number = dyn_cast<ConstantInt>(value)) return Shape::uniform(number->getValue().countr_zero());
  return isa<Instruction, Argument>(value) ? shapes_.lookup(value) : Shape::uniform();
}

Shape ShapeAnalysis::of(const Value* value) const {
  const Shape shape = known(value);
  return shape.is_unknown() ? Shape::uniform() : shape;
}

bool ShapeAnalysis::lower_to(const Value& value, const Shape& shape) {
  Shape& current = shapes_[&value];
  const Shape lowered = either(current, shape);
  return std::exchange(current, lowered) != lowered;
}

bool ShapeAnalysis::sweep() {
  bool changed = false;
  for (const auto& [at, step] : enumerate(schedule_.steps())) {
    if (!step.block) continue;
    for (const Instruction& instruction : *step.block) {
      if (is_barrier(instruction)) changed |= separate_iterations(at);
      if (!instruction.getType()->isVoidTy()) changed |= lower_to(instruction, of_instruction(instruction));
    }
  }
  return changed;
}

// Where work-items can skip a barrier and come back to it, they may meet there in different iterations.
bool ShapeAnalysis::separate_iterations(Schedule::Position barrier) {
  const Loop* innermost = schedule_.steps()[barrier].loop;
  if (!innermost || !schedule_.splits_iteration(barrier, innermost->getOutermostLoop())) return false;
  bool changed = false;
  for (const Loop* loop = innermost; loop; loop = loop->getParentLoop())
    for (const PHINode& phi : loop->getHeader()->phis()) changed |= lower_to(phi, Shape::varying());
  return changed;
}

Shape ShapeAnalysis::of_parameter(const Argument& parameter) const {
  const auto has = [&](StringRef name) { return parameter.hasAttribute(name); };
  if (has(annotation::kVarying)) return Shape::varying();
  if (scope_ == Scope::group && (has(annotation::kConsecutive) || has(annotation::kPerVector))) return Shape::varying();
  Shape shape = Shape::uniform(has(annotation::kAligned) ? Log2_32(width_) : 0);
  if (has(annotation::kConsecutive)) shape.stride = 1;
  if (has(annotation::kStride))
    parameter.getAttributes().getAttribute(annotation::kStride).getValueAsString().getAsInteger(10, shape.stride);
  return shape;
}

Shape ShapeAnalysis::of_phi(const PHINode& phi) const {
  const bool merges = schedule_.step(phi.getParent()).merges;
  Shape shape;
  for (const Value* incoming : phi.incoming_values()) {
    if (isa<UndefValue>(incoming)) continue;
    const Shape other = known(incoming);
    // Uniform values, however many, leave the decision to a strided one.
    const bool mixes = merges && !shape.is_unknown() && !other.is_unknown() && (shape.stride != 0 || other.stride != 0);
    shape = mixes ? mixture(shape, other) : either(shape, other);
  }
  if (shape.is_unknown()) return Shape::uniform();
  return merges ? mixture(shape, shape) : shape;
}

Shape ShapeAnalysis::of_load(const LoadInst& load) const {
  if (const MDNode* stored = load.getMetadata(annotation::kShape)) {
    const auto field = [&](unsigned index) { return mdconst::extract<ConstantInt>(stored->getOperand(index)); };
    return {Shape::Kind::strided, field(0)->getSExtValue(), static_cast<unsigned>(field(1)->getZExtValue())};
  }
  // The location may change between one work-item's load and another's.
  if (scope_ != Scope::vector && scope_ != Scope::steady_vector && !load.hasMetadata(annotation::kStable))
    return Shape::varying();
  // Until private variables have been placed, every work-item's seems to be at one address.
  if (is_private_variable(load.getPointerOperand())) return Shape::varying();
  return of(load.getPointerOperand()).is_uniform() ? Shape::uniform() : Shape::varying();
}

Shape ShapeAnalysis::of_instruction(const Instruction& instruction) const {
  if (const auto tested = tested_.find(&instruction); tested != tested_.end()) return tested->second;
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) return of_phi(*phi);
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return of_load(*load);
  if (calls_primitive(instruction, abi::primitive::kNever) || calls_primitive(instruction, abi::primitive::kFrame))
    return Shape::uniform();
  if (scope_ == Scope::warp && may_ask_about_item(instruction)) return Shape::varying();
  if (is_sub_group_operation(instruction)) {
    const bool per_lane =
        calls_primitive(instruction, abi::primitive::kShuffle) && !of(instruction.getOperand(1)).is_uniform();
    return per_lane || scope_ == Scope::group ? Shape::varying() : Shape::uniform();
  }
  if (instruction.mayWriteToMemory()) return Shape::varying();
  return derive_shape(instruction, width_, [&](const Value* value) { return known(value); });
}

unsigned width_of(const Function& function) { return function.getFnAttributeAsParsedInteger(annotation::kWidth, 1); }

bool is_private_variable(const Value* pointer) { return isa<AllocaInst>(getUnderlyingObject(pointer)); }

Value* object_of(Value* pointer) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return objects.size() == 1 && isa<Argument, GlobalVariable>(objects[0]) ? const_cast<Value*>(objects[0]) : nullptr;
}

}  // namespace claro::compiler
