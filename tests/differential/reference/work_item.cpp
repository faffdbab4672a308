#include "differential/reference/work_item.h"

#include <algorithm>

namespace claro::differential {
namespace {

constexpr int kStepLimit = 300'000;

bool find_label(const Block& block, int label, Path& path) {
  for (const Stmt& s : block) {
    if ((s.kind == Kind::label && s.number == label) || find_label(s.body, label, path)) {
      path.push_back(&s);
      return true;
    }
  }
  return false;
}

const Stmt* find_case(const Block& block, Component selector) {
  const Stmt* fallback = nullptr;
  for (const Stmt& s : block) {
    if (s.kind == Kind::case_label && static_cast<Component>(s.number) == selector) return &s;
    if (s.kind == Kind::default_label) fallback = &s;
  }
  return fallback;
}

}  // namespace

const Stmt* WorkItem::run_function(const Function& function) {
  if (path_.empty())
    for (const Variable* variable : function.variables) evaluator_.initialize(*variable, variable->initializer);
  return run(function.body);
}

const Stmt* WorkItem::run(const Block& block) {
  for (size_t next = 0; next < block.size();) {
    const bool resuming = !path_.empty();
    if (resuming) {
      next = path_.back() - block.data();
      path_.pop_back();
    }
    const Stmt& statement = block[next++];
    if (statement.removed || (resuming && path_.empty())) continue;
    const Stmt* stop = run_and_blame(statement);
    if (!stop) continue;
    if (stop->kind == Kind::group_call) path_.push_back(&statement);
    if (stop->kind != Kind::go_to || !find_label(block, stop->number, path_)) return stop;
    next = 0;
  }
  return nullptr;
}

const Stmt* WorkItem::run_and_blame(const Stmt& statement) {
  try {
    return run(statement);
  } catch (Undefined& fault) {
    if (!fault.culprit && steps_ <= kStepLimit) fault.culprit = &statement;
    throw;
  }
}

const Stmt* WorkItem::run(const Stmt& s) {
  count_step();
  switch (s.kind) {
    case Kind::evaluate:
      evaluator_.value(s.value);
      return nullptr;
    case Kind::call:
      return run_call(s);
    case Kind::block:
      if (s.declared && path_.empty()) evaluator_.initialize(*s.declared, s.declared->initializer);
      return run(s.body);
    case Kind::branch:
      return run((path_.empty() ? evaluator_.holds(s.value) : resumes_in(s.body)) ? s.body : s.otherwise);
    case Kind::multiway:
      return run_switch(s);
    case Kind::for_loop:
    case Kind::while_loop:
    case Kind::do_loop:
      return run_loop(s);
    case Kind::fence:
    case Kind::label:
    case Kind::case_label:
    case Kind::default_label:
      return nullptr;
    default:
      return &s;
  }
}

const Stmt* WorkItem::run_call(const Stmt& call) {
  if (path_.empty())
    for (size_t i = 0; i < call.arguments.size(); ++i)
      evaluator_.initialize(*call.callee->parameters[i], {call.arguments[i]});
  const Stmt* stop = run_function(*call.callee);
  if (stop && stop->kind == Kind::group_call) return stop;
  evaluator_.store(call.value, evaluator_.value(stop ? stop->value : call.callee->result));
  return nullptr;
}

const Stmt* WorkItem::run_switch(const Stmt& s) {
  if (path_.empty()) {
    const Stmt* entry = find_case(s.body, evaluator_.value(s.value)[0]);
    if (!entry) return nullptr;
    path_.push_back(entry);
  }
  const Stmt* stop = run(s.body);
  return stop && stop->kind == Kind::break_out ? nullptr : stop;
}

const Stmt* WorkItem::run_loop(const Stmt& loop) {
  if (path_.empty() && loop.kind != Kind::do_loop && !evaluator_.holds(loop.value)) return nullptr;
  do {
    count_step();
    if (const Stmt* stop = run(loop.body); stop && stop->kind != Kind::continue_loop)
      return stop->kind == Kind::break_out ? nullptr : stop;
    if (loop.step) evaluator_.value(loop.step);
  } while (evaluator_.holds(loop.value));
  return nullptr;
}

bool WorkItem::resumes_in(const Block& block) const {
  return std::ranges::any_of(block, [&](const Stmt& s) { return &s == path_.back(); });
}

void WorkItem::count_step() {
  if (++steps_ > kStepLimit) throw Undefined("too many steps");
}

}  // namespace claro::differential
