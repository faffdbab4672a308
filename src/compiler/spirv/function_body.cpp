// Blocks, branches, phis and calls.

#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/spirv/constants.h"
#include "compiler/spirv/families.h"
#include "compiler/spirv/functions.h"
#include "compiler/spirv/variables.h"

namespace claro::compiler::spirv {
namespace {

using llvm::BasicBlock;

/// Null if the controls say nothing of unrolling.
llvm::MDNode* unrolling_hint(Operation& in) {
  using Control = spv::LoopControlMask;
  llvm::LLVMContext& context = in.builder.getContext();
  const uint32_t controls = in.word();
  llvm::SmallVector<llvm::Metadata*, 2> hint;
  if (has_bit(controls, Control::DontUnroll)) {
    hint = {llvm::MDString::get(context, "llvm.loop.unroll.disable")};
  } else if (has_bit(controls, Control::PartialCount)) {
    for (const Control earlier : {Control::DependencyLength, Control::MinIterations, Control::MaxIterations,
                                  Control::IterationMultiple, Control::PeelCount})
      if (has_bit(controls, earlier)) in.word();
    const uint32_t count = std::clamp<uint32_t>(in.word(), 1, INT32_MAX);
    hint = {llvm::MDString::get(context, "llvm.loop.unroll.count"),
            llvm::ConstantAsMetadata::get(in.builder.getInt32(count))};
  } else if (has_bit(controls, Control::Unroll)) {
    hint = {llvm::MDString::get(context, "llvm.loop.unroll.enable")};
  } else {
    return nullptr;
  }
  llvm::MDNode* loop = llvm::MDNode::getDistinct(context, {nullptr, llvm::MDNode::get(context, hint)});
  loop->replaceOperandWith(0, loop);
  return loop;
}

Value* read_call(Operation& in) {
  const Id id = in.id();
  auto* callee = llvm::dyn_cast<llvm::Function>(in.translation.definitions.value(id).value);
  if (!callee) fail('%', id, " is no function");
  if (in.rest().size() != callee->arg_size())
    fail("it passes ", counted(in.rest().size(), "argument"), " to a function that takes ", callee->arg_size());
  llvm::SmallVector<Value*> arguments;
  for (const llvm::Argument& parameter : callee->args()) {
    arguments.push_back(in.value(parameter.getType()));
    if (parameter.hasAttribute(llvm::Attribute::ImmArg) && !llvm::isa<llvm::ConstantInt>(arguments.back()))
      fail("argument ", parameter.getArgNo(), " should be a constant");
  }
  return create_call(in.builder, *callee, arguments);
}

class BodyReader {
 public:
  BodyReader(Translation& translation, Lines& lines, llvm::Function& function)
      : translation_(translation), builder_(translation.builder), lines_(lines), function_(function) {}

  void read(Instructions body) {
    // A block of its own holds the variables, since SPIR-V's first may be the target of a branch.
    BasicBlock* entry = BasicBlock::Create(function_.getContext(), "", &function_);
    for (const Instruction& instruction : body)
      if (instruction.opcode == Op::OpLabel)
        blocks_[Operands(instruction.operands).id()] = BasicBlock::Create(function_.getContext(), "", &function_);
    builder_.SetInsertPoint(entry);
    lines_.enter(function_);
    builder_.CreateBr(entry->getNextNode());

    for (const Instruction& instruction : body) blame(instruction, [&] { read(instruction); });
    for (const auto& [instruction, phi] : phis_) blame(*instruction, [&] { complete(*instruction, *phi); });
    const llvm::DominatorTree dominators(function_);
    check_dominance(dominators);
    for (const auto& [header, hint] : loops_)
      for (BasicBlock* latch : llvm::predecessors(header))
        if (dominators.dominates(header, latch)) latch->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, hint);
  }

 private:
  void read(const Instruction& instruction) {
    if (lines_.read(instruction)) return;
    BasicBlock& block = *builder_.GetInsertBlock();
    const bool is_open = block.getTerminator() == nullptr;
    if (instruction.opcode == Op::OpLabel || instruction.opcode == Op::OpFunctionEnd) {
      if (is_open) fail("the block before it does not end in a branch or a return");
      if (instruction.opcode == Op::OpLabel) builder_.SetInsertPoint(blocks_.at(Operands(instruction.operands).id()));
      return;
    }
    if (!is_open) fail("it follows the end of a block");

    const llvm::Instruction* last = block.empty() ? nullptr : &block.back();
    Operation in(translation_, instruction);
    if (!read_flow(in) && !read_constant(in)) read_operation(in);
    for (auto added = block.rbegin(); added != block.rend() && &*added != last; ++added)
      origins_[&*added] = &instruction;
    if (block.getTerminator()) lines_.forget();
  }

  bool read_flow(Operation& in) {
    switch (in.opcode) {
      case Op::OpVariable:
        read_private_variable(in);
        return true;
      case Op::OpFunctionCall:
        in.define(read_call(in));
        return true;
      case Op::OpPhi:
        read_phi(in);
        return true;
      case Op::OpLoopMerge:
        label(in);
        label(in);
        if (llvm::MDNode* hint = unrolling_hint(in)) loops_.emplace_back(builder_.GetInsertBlock(), hint);
        return true;
      case Op::OpSelectionMerge:
      case Op::OpLoopControlINTEL:
      case Op::OpAssumeTrueKHR:
        return true;
      case Op::OpBranch:
        builder_.CreateBr(label(in));
        return true;
      case Op::OpBranchConditional: {
        Value* condition = in.value(kBoolean);
        BasicBlock* then = label(in);
        builder_.CreateCondBr(condition, then, label(in));
        return true;
      }
      case Op::OpSwitch:
        read_switch(in);
        return true;
      case Op::OpReturn:
        if (!function_.getReturnType()->isVoidTy()) fail("the function must return a value");
        builder_.CreateRetVoid();
        return true;
      case Op::OpReturnValue:
        builder_.CreateRet(in.value(function_.getReturnType()));
        return true;
      case Op::OpUnreachable:
        builder_.CreateUnreachable();
        return true;
      default:
        return false;
    }
  }

  BasicBlock* label(Operands& operands) const {
    const Id id = operands.id();
    if (!blocks_.contains(id)) fail('%', id, " is no label of this function");
    return blocks_.at(id);
  }

  void read_switch(Operation& in) {
    Value* selector = in.value(kInteger);
    const unsigned bits = selector->getType()->getIntegerBitWidth();
    llvm::SwitchInst* choice = builder_.CreateSwitch(selector, label(in));
    for (llvm::DenseSet<const Value*> seen; in.has_more();) {
      llvm::ConstantInt* key = builder_.getIntN(bits, in.number(bits));
      if (!seen.insert(key).second) fail("it has two cases for ", key->getZExtValue());
      choice->addCase(key, label(in));
    }
  }

  void read_phi(Operation& in) {
    Type* type = in.result(kData);
    BasicBlock* block = builder_.GetInsertBlock();
    const llvm::IRBuilderBase::InsertPointGuard place(builder_);
    if (!block->empty() && !llvm::isa<llvm::PHINode>(block->back())) builder_.SetInsertPoint(block, block->begin());
    llvm::PHINode* phi = builder_.CreatePHI(type, 2);
    origins_[phi] = &in.instruction;
    phis_.emplace_back(&in.instruction, phi);
    in.define(phi);
  }

  /// SPIR-V has an entry for each block that branches here, and LLVM one for each edge.
  void complete(const Instruction& instruction, llvm::PHINode& phi) {
    Operation in(translation_, instruction);
    llvm::SmallDenseMap<const BasicBlock*, Value*> incoming;
    while (in.has_more()) {
      Value* value = in.value(phi.getType());
      incoming.try_emplace(label(in), value);
    }
    for (BasicBlock* from : llvm::predecessors(phi.getParent())) {
      if (!incoming.contains(from)) fail("it has no value for one of the blocks that branch to it");
      phi.addIncoming(incoming.at(from), from);
    }
  }

  void check_dominance(const llvm::DominatorTree& dominators) const {
    for (const llvm::Instruction& user : llvm::instructions(function_))
      for (const llvm::Use& operand : user.operands())
        if (!dominators.dominates(operand.get(), operand))
          blame(*origins_.at(&user), [] { fail("one of its operands is not defined on every path that leads to it"); });
  }

  Translation& translation_;
  llvm::IRBuilder<>& builder_;
  Lines& lines_;
  llvm::Function& function_;
  llvm::DenseMap<Id, BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::Instruction*, const Instruction*> origins_;
  std::vector<std::pair<const Instruction*, llvm::PHINode*>> phis_;
  std::vector<std::pair<BasicBlock*, llvm::MDNode*>> loops_;
};

}  // namespace

void read_body(Translation& translation, Lines& lines, const FunctionDefinition& definition) {
  if (definition.body.empty()) return;
  translation.definitions.enter_function();
  for (const auto& [parameter, argument] : llvm::zip_equal(definition.parameters, definition.function->args()))
    translation.definitions.define(parameter.id, ValueDefinition{&argument, parameter.type});
  BodyReader(translation, lines, *definition.function).read(definition.body);
  translation.definitions.leave_function();
}

}  // namespace claro::compiler::spirv
