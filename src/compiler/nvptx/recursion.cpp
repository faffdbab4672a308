#include "compiler/nvptx/recursion.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/common/primitive_calls.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// A primitive, and its constant argument if it has one.
using Question = std::pair<Function*, Value*>;

std::optional<Question> question_in(const Instruction& instruction) {
  Function* callee = undefined_callee(instruction);
  if (!callee) return std::nullopt;
  return Question{callee, callee->arg_empty() ? nullptr : instruction.getOperand(0)};
}

/// Its callers now ask the questions, and pass the answers after their arguments.
void take_answers(Function& old, ArrayRef<Question> questions, SmallVectorImpl<Function*>& changed) {
  SmallVector<Type*> types(old.getFunctionType()->params());
  for (const Question& question : questions) types.push_back(question.first->getReturnType());
  Function* function =
      Function::Create(FunctionType::get(old.getReturnType(), types, false), old.getLinkage(), "", old.getParent());
  function->copyAttributesFrom(&old);
  function->takeName(&old);
  function->splice(function->begin(), &old);
  for (auto [from, to] : zip_first(old.args(), function->args())) from.replaceAllUsesWith(&to);
  for (User* user : make_early_inc_range(old.users())) {
    auto* call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    SmallVector<Value*> arguments(call->args());
    for (const auto& [primitive, argument] : questions)
      arguments.push_back(argument ? builder.CreateCall(primitive, argument) : builder.CreateCall(primitive));
    CallInst* longer = builder.CreateCall(function, arguments);
    longer->setAttributes(call->getAttributes());
    longer->setCallingConv(call->getCallingConv());
    call->replaceAllUsesWith(longer);
    call->eraseFromParent();
  }
  old.eraseFromParent();
  changed.push_back(function);
}

}  // namespace

void pass_answers_to_callees(Function& kernel) {
  SmallSetVector<Question, 8> questions;
  SmallSetVector<Function*, 8> asking;
  for (Function& function : *kernel.getParent()) {
    for (const Instruction& instruction : instructions(function)) {
      const std::optional<Question> question = question_in(instruction);
      if (!question || &function == &kernel) continue;
      questions.insert(*question);
      asking.insert(&function);
    }
  }
  for (size_t next = 0; next < asking.size(); ++next)
    for (User* call : asking[next]->users())
      if (Function* caller = cast<Instruction>(call)->getFunction(); caller != &kernel) asking.insert(caller);

  SmallVector<Function*> changed;
  for (Function* function : asking) take_answers(*function, questions.getArrayRef(), changed);
  for (Function* function : changed) {
    Argument* answers = function->arg_end() - questions.size();
    for (Instruction& instruction : make_early_inc_range(instructions(*function))) {
      const std::optional<Question> question = question_in(instruction);
      if (!question) continue;
      instruction.replaceAllUsesWith(answers + (find(questions, *question) - questions.begin()));
      instruction.eraseFromParent();
    }
  }
}

bool has_recursion(Module& module) {
  CallGraph calls(module);
  for (auto component = scc_begin(&calls); !component.isAtEnd(); ++component)
    if (component.hasCycle()) return true;
  return false;
}

}  // namespace claro::compiler::nvptx
