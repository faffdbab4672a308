#include "compiler/nvptx/integer_units.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "support/arithmetic.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// In a shorter block, the estimate says too little of the whole.
constexpr unsigned kFewestCycles = 128;

bool is_addition(const Value& value) {
  return value.getType()->isIntegerTy(32) && match(&value, m_Add(m_Value(), m_Value()));
}

bool is_logic(const Value& value) { return match(&value, m_BitwiseLogic(m_Value(), m_Value())); }

bool is_shift(const Value& value) {
  return match(&value, m_Shift(m_Value(), m_Value())) || match(&value, m_FShl(m_Value(), m_Value(), m_Value())) ||
         match(&value, m_FShr(m_Value(), m_Value(), m_Value()));
}

/// Whether `value` is of one kind with its only user, so that they may become one instruction.
bool is_inner(const Value& value, bool (*is_of_kind)(const Value&)) {
  if (!isa<Instruction>(value) || !is_of_kind(value) || !value.hasOneUse()) return false;
  const auto* user = cast<Instruction>(value.user_back());
  return is_of_kind(*user) && user->getParent() == cast<Instruction>(value).getParent();
}

void add_leaves(Instruction& node, bool (*is_of_kind)(const Value&), SmallVectorImpl<Value*>& leaves) {
  SmallVector<Instruction*> open{&node};
  while (!open.empty())
    for (Value* operand : open.pop_back_val()->operand_values())
      if (is_inner(*operand, is_of_kind))
        open.push_back(cast<Instruction>(operand));
      else
        leaves.push_back(operand);
}

struct Sum {
  explicit Sum(Instruction& result) : root(&result) {
    add_leaves(result, is_addition, terms);
    auto* found = find_if(terms, [&](Value* term) {
      auto* shift = dyn_cast<Instruction>(term);
      return shift && is_shift(*shift) && shift->hasOneUse() && shift->getParent() == result.getParent() &&
             isa<Constant>(shift->getOperand(isa<CallInst>(shift) ? 2 : 1));
    });
    if (found == terms.end()) return;
    shifted = *found;
    terms.erase(found);
  }

  /// The assembler adds three terms at once, and is free to put a single addition on either unit.
  [[nodiscard]] unsigned double_additions() const { return (terms.size() - 1) / 2; }
  [[nodiscard]] unsigned single_additions() const { return (terms.size() - 1) % 2; }

  Instruction* root;
  SmallVector<Value*> terms;
  Value* shifted = nullptr;  ///< a term whose shift includes its addition
};

/// Instructions of one block.
struct UnitUse {
  unsigned logic = 0, multiply = 0, others = 0;

  [[nodiscard]] unsigned cycles() const { return std::max({2 * logic, 2 * multiply, logic + multiply + others}); }
};

UnitUse use_of(BasicBlock& block, SmallVectorImpl<Sum>& sums) {
  UnitUse use;
  for (Instruction& instruction : block) {
    const unsigned words = divide_up(instruction.getType()->getScalarSizeInBits(), 32U);
    if (is_inner(instruction, is_addition) || is_inner(instruction, is_logic) || isa<PHINode, CastInst>(instruction))
      continue;
    if (is_addition(instruction)) {
      use.logic += sums.emplace_back(instruction).double_additions();
      use.multiply += sums.back().single_additions();
    } else if (is_logic(instruction)) {
      // One instruction computes any function of three values.
      SmallVector<Value*> leaves;
      add_leaves(instruction, is_logic, leaves);
      SmallPtrSet<Value*, 8> inputs(from_range, leaves);
      inputs.remove_if([](Value* input) { return match(input, m_AllOnes()); });
      use.logic += words * std::max<unsigned>(inputs.size() / 2, 1);
    } else if (is_shift(instruction) || isa<ICmpInst, SelectInst, MinMaxIntrinsic>(instruction) ||
               is_contained({Instruction::Add, Instruction::Sub}, instruction.getOpcode())) {
      use.logic += words;
    } else if (instruction.getOpcode() == Instruction::Mul) {
      use.multiply += words * words;
    } else {
      ++use.others;
    }
  }
  return use;
}

/// An index is better left in view, since its constant part can go into an address.
bool may_be_index(const Sum& sum) {
  return any_of(sum.root->users(), [](const User* user) { return isa<ZExtInst, SExtInst, GetElementPtrInst>(user); });
}

void add_by_multiplying(Sum& sum, Value* one) {
  // The term that is ready last is added last.
  const auto rank = [&](Value* term) {
    auto* instruction = dyn_cast<Instruction>(term);
    return isa<Constant>(term) ? 0 : instruction && instruction->getParent() == sum.root->getParent() ? 2 : 1;
  };
  sort(sum.terms, [&](Value* a, Value* b) {
    return rank(a) == 2 && rank(b) == 2 ? cast<Instruction>(a)->comesBefore(cast<Instruction>(b)) : rank(a) < rank(b);
  });
  IRBuilder<> builder(sum.root);
  Type* word = builder.getInt32Ty();
  InlineAsm* multiply_add = InlineAsm::get(FunctionType::get(word, {word, word, word}, false),
                                           "mad.lo.s32 $0, $1, $2, $3;", "=r,r,r,r", /*hasSideEffects=*/false);
  Value* total = sum.terms.front();
  for (Value* term : drop_begin(sum.terms)) {
    // Reads of registers are the next limit. `one` needs none, but only where no constant takes its place.
    if (isa<Constant>(total)) {
      total = builder.CreateAdd(term, total);
      continue;
    }
    CallInst* call = builder.CreateCall(multiply_add, {term, one, total});
    call->setDoesNotAccessMemory();
    total = call;
  }
  sum.root->replaceAllUsesWith(sum.shifted ? builder.CreateAdd(sum.shifted, total) : total);
  RecursivelyDeleteTriviallyDeadInstructions(sum.root);
}

}  // namespace

void balance_integer_units(Function& function, function_ref<Value*()> load_one) {
  Value* one = nullptr;
  for (BasicBlock& block : function) {
    SmallVector<Sum, 0> sums;
    UnitUse use = use_of(block, sums);
    if (use.cycles() < kFewestCycles) continue;
    // Both units must have work all along the block, so the sums that move are spread evenly over it.
    llvm::erase_if(sums, [](const Sum& sum) { return sum.double_additions() == 0 || may_be_index(sum); });
    uint64_t movable = 0, wanted = 0;
    for (const Sum& sum : sums) movable += sum.double_additions();
    for (; wanted < movable; ++wanted) {
      const UnitUse next{use.logic - 1, use.multiply + 2, use.others};
      if (next.cycles() >= use.cycles()) break;
      use = next;
    }
    // From the last, since a sum may be a term of later ones.
    uint64_t seen = 0, moved = 0;
    for (Sum& sum : reverse(sums)) {
      seen += sum.double_additions();
      if (moved * movable >= seen * wanted) continue;
      moved += sum.double_additions();
      if (!one) one = load_one();
      add_by_multiplying(sum, one);
    }
  }
}

}  // namespace claro::compiler::nvptx
