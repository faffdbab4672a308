#include "differential/reference/reference.h"

#include <algorithm>
#include <numeric>

#include "differential/reference/group_functions.h"
#include "differential/reference/work_item.h"

namespace claro::differential {
namespace {

/// In which the groups, and the work-items of a group, take their turns.
enum class Order { forwards, backwards };

Position unflatten(size_t index, const Position& sizes) {
  return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

std::vector<int> sequence(int first, int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

std::vector<int> in_order(std::vector<int> numbers, Order order) {
  if (order == Order::backwards) std::ranges::reverse(numbers);
  return numbers;
}

Reach reach_of(const Path& path) { return path.empty() ? Reach::work_group : path.front()->function.reach; }

/// Work-items in a branch go before those that wait for them behind it, and otherwise the source's order holds.
bool goes_first(const Path& a, const Path& b) {
  if (reach_of(a) != reach_of(b)) return reach_of(a) < reach_of(b);
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend(), std::less());
}

/// Runs the work-items of a group, and makes them meet at barriers and group functions.
class Group {
 public:
  Group(const Program& program, Memory& memory, const Position& id, Order order, int& steps)
      : program_(program), memory_(memory), order_(order) {
    items_.reserve(program.range.group_size());
    for (int i = 0; i < program.range.group_size(); ++i)
      items_.emplace_back(Evaluator(memory, program, id, unflatten(i, program.range.local)), steps);
  }

  void run() {
    const int size = program_.range.group_size(), width = program_.sub_group_size ? program_.sub_group_size : size;
    const std::vector<int> everyone = sequence(0, size);
    memory_.begin_group();
    for (;;) {
      resume(everyone);
      for (int first = 0; first < size; first += width) run_sub_group(sequence(first, std::min(width, size - first)));
      const Path& meeting = items_[0].path();
      if (waiting_at(meeting, everyone) != everyone) throw Undefined("work-items disagree about a barrier");
      if (meeting.empty()) return;
      perform(*meeting.front(), everyone, 0);
    }
  }

 private:
  /// Until each of its work-items has finished or waits for the whole group.
  void run_sub_group(const std::vector<int>& members) {
    for (;;) {
      const auto path_of = [&](int item) -> const Path& { return items_[item].path(); };
      const Path& next = path_of(*std::ranges::min_element(members, goes_first, path_of));
      if (reach_of(next) == Reach::work_group) return;
      const std::vector<int> callers = waiting_at(next, members);
      if (reach_of(next) == Reach::sub_group && callers != members)
        throw Undefined("work-items disagree about a sub-group function");
      perform(*next.front(), callers, members.front());
      resume(callers);
    }
  }

  void resume(const std::vector<int>& items) {
    for (const int item : in_order(items, order_)) {
      memory_.switch_to(item);
      items_[item].resume(program_.kernel);
    }
  }

  [[nodiscard]] std::vector<int> waiting_at(const Path& path, std::vector<int> items) const {
    std::erase_if(items, [&](int item) { return items_[item].path() != path; });
    return items;
  }

  Evaluator& switch_to(int item) {
    memory_.switch_to(item);
    return items_[item].evaluator();
  }

  /// Positions count from the work-item `origin`.
  void perform(const Stmt& call, const std::vector<int>& callers, int origin) {
    if (call.function.op == GroupOp::converge) return;
    if (call.function.op == GroupOp::barrier) {
      memory_.switch_to(origin);
      if (call.function.reach == Reach::work_group) return memory_.pass_barrier(call.fences_global);
      return memory_.pass_sub_group_barrier(call.fences_global);
    }
    try {
      exchange_values(call, callers, origin);
    } catch (Undefined& fault) {
      fault.culprit = &call;
      throw;
    }
  }

  void exchange_values(const Stmt& call, const std::vector<int>& callers, int origin) {
    std::vector<Participant> all;
    for (const int item : callers) {
      Evaluator& evaluator = switch_to(item);
      Participant& part = all.emplace_back(Participant{static_cast<Component>(item - origin)});
      if (!call.arguments.empty()) part.value = evaluator.value(call.arguments[0]);
      // A work-group's broadcast takes a local id, with a number for each dimension.
      for (size_t i = call.arguments.size(); i-- > 1;)
        part.source = part.source * program_.range.local[i - 1] + evaluator.value(call.arguments[i])[0];
    }
    for (const Participant& self : all) {
      Evaluator& evaluator = switch_to(origin + static_cast<int>(self.position));
      if (const std::optional<Value> result = group_result(call.function, call.value->type, all, self))
        evaluator.store(call.value, *result);
      else
        evaluator.initialize(*call.value->variable, {});
    }
  }

  const Program& program_;
  Memory& memory_;
  Order order_;
  std::vector<WorkItem> items_;
};

std::vector<ExpectedBuffer> run_launch(const Program& program, Memory& memory, Order order) {
  const Range& range = program.range;
  Position groups{};
  for (size_t d = 0; d < groups.size(); ++d) groups[d] = range.global[d] / range.local[d];

  int steps = 0;
  for (const int group : in_order(sequence(0, range.item_count() / range.group_size()), order))
    Group(program, memory, unflatten(group, groups), order, steps).run();

  std::vector<ExpectedBuffer> buffers;
  for (const Variable* parameter : program.kernel.parameters)
    if (parameter->space >= Space::in_global && !parameter->part_of) buffers.push_back(memory.contents(*parameter));
  return buffers;
}

}  // namespace

std::vector<ExpectedBuffer> interpret(const Program& program) {
  Memory memory(program);
  std::vector<ExpectedBuffer> buffers = run_launch(program, memory, Order::forwards);
  if (!memory.saw_atomics()) return buffers;
  // The generator hides the order of atomics and locks from the result, but removing a statement may reveal it.
  Memory again(program);
  if (run_launch(program, again, Order::backwards) != buffers) throw Undefined("the result depends on timing");
  return buffers;
}

}  // namespace claro::differential
