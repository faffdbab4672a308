#include "differential/reference/reference.h"

#include <algorithm>

#include "differential/reference/evaluator.h"

namespace claro::differential {
namespace {

constexpr int kStepLimit = 300'000;

/// Statements from an inner one out to the block that execution is about to enter.
using Path = std::vector<const Stmt*>;

bool find_label(const Block& block, int label, Path& path) {
  for (const Stmt& s : block) {
    if ((s.kind == Kind::label && s.number == label) || find_label(s.body, label, path)) {
      path.push_back(&s);
      return true;
    }
  }
  return false;
}

const Stmt* find_case(const Block& block, Lane selector) {
  const Stmt* fallback = nullptr;
  for (const Stmt& s : block) {
    if (s.kind == Kind::case_label && static_cast<Lane>(s.number) == selector) return &s;
    if (s.kind == Kind::default_label) fallback = &s;
  }
  return fallback;
}

/// Runs from barrier to barrier. No function recurses and every variable lives in Memory, so stopping at a barrier
/// only has to note the path to it; going on from there is the same as a goto or a jump to a case.
class WorkItem {
 public:
  WorkItem(const Evaluator& evaluator, int& steps) : evaluator_(evaluator), steps_(steps) {}

  /// Returns the path to the barrier that it now waits at, which is empty if it has finished.
  const Path& resume(const Function& kernel) {
    run_function(kernel);
    return path_;
  }

 private:
  /// Each `run` returns the jump or barrier that cut it short, or null.
  const Stmt* run_function(const Function& function) {
    if (path_.empty())
      for (const Variable* variable : function.variables) evaluator_.initialize(*variable, variable->initializer);
    return run(function.body);
  }

  const Stmt* run(const Block& block) {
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
      if (stop->kind == Kind::barrier) path_.push_back(&statement);
      if (stop->kind != Kind::go_to || !find_label(block, stop->number, path_)) return stop;
      next = 0;
    }
    return nullptr;
  }

  const Stmt* run_and_blame(const Stmt& statement) {
    try {
      return run(statement);
    } catch (Undefined& fault) {
      if (!fault.culprit && steps_ <= kStepLimit) fault.culprit = &statement;
      throw;
    }
  }

  const Stmt* run(const Stmt& s) {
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
      case Kind::label:
      case Kind::case_label:
      case Kind::default_label:
        return nullptr;
      default:
        return &s;
    }
  }

  const Stmt* run_call(const Stmt& call) {
    if (path_.empty())
      for (size_t i = 0; i < call.arguments.size(); ++i)
        evaluator_.initialize(*call.callee->parameters[i], {call.arguments[i]});
    const Stmt* stop = run_function(*call.callee);
    if (stop && stop->kind == Kind::barrier) return stop;
    evaluator_.store(call.value, evaluator_.value(stop ? stop->value : call.callee->result));
    return nullptr;
  }

  const Stmt* run_switch(const Stmt& s) {
    if (path_.empty()) {
      const Stmt* entry = find_case(s.body, evaluator_.value(s.value)[0]);
      if (!entry) return nullptr;
      path_.push_back(entry);
    }
    const Stmt* stop = run(s.body);
    return stop && stop->kind == Kind::break_out ? nullptr : stop;
  }

  const Stmt* run_loop(const Stmt& loop) {
    if (path_.empty() && loop.kind != Kind::do_loop && !evaluator_.holds(loop.value)) return nullptr;
    do {
      count_step();
      if (const Stmt* stop = run(loop.body); stop && stop->kind != Kind::continue_loop)
        return stop->kind == Kind::break_out ? nullptr : stop;
      if (loop.step) evaluator_.value(loop.step);
    } while (evaluator_.holds(loop.value));
    return nullptr;
  }

  [[nodiscard]] bool resumes_in(const Block& block) const {
    return std::ranges::any_of(block, [&](const Stmt& s) { return &s == path_.back(); });
  }

  void count_step() {
    if (++steps_ > kStepLimit) throw Undefined("too many steps");
  }

  Evaluator evaluator_;
  int& steps_;
  Path path_;
};

Position unflatten(size_t index, const Position& sizes) {
  return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

void run_group(const Program& program, Memory& memory, const Position& group, int& steps) {
  const Range& range = program.range;
  std::vector<WorkItem> items;
  items.reserve(range.group_size());
  for (int i = 0; i < range.group_size(); ++i)
    items.emplace_back(Evaluator(memory, range, group, unflatten(i, range.local)), steps);
  memory.begin_group();
  for (;;) {
    const Path* meeting = nullptr;
    for (int i = 0; i < range.group_size(); ++i) {
      memory.switch_to(i);
      const Path& reached = items[i].resume(program.kernel);
      if (meeting && reached != *meeting) throw Undefined("work-items disagree about a barrier");
      meeting = &reached;
    }
    if (meeting->empty()) return;
    memory.pass_barrier(meeting->front()->fences_global);
  }
}

}  // namespace

std::vector<ExpectedBuffer> interpret(const Program& program) {
  const Range& range = program.range;
  Position groups{};
  for (size_t d = 0; d < groups.size(); ++d) groups[d] = range.global[d] / range.local[d];

  Memory memory(program);
  int steps = 0;
  for (int i = 0; i < range.item_count() / range.group_size(); ++i)
    run_group(program, memory, unflatten(i, groups), steps);

  std::vector<ExpectedBuffer> buffers;
  for (const Variable* parameter : program.kernel.parameters)
    if (parameter->space >= Space::in_global) buffers.push_back(memory.contents(*parameter));
  return buffers;
}

}  // namespace claro::differential
