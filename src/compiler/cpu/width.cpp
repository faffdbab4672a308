#include "compiler/cpu/width.h"

#include <llvm/IR/InstIterator.h>

#include <numeric>

#include "abi/cpu_kernel.h"
#include "compiler/vectorizer/memory_access.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// How many 32-bit vectors it takes to hold `value`.
unsigned registers_for(const Value& value, const ShapeAnalysis& shapes, const DataLayout& layout) {
  if (!isa<Instruction, Argument>(value) || value.getType()->isVoidTy() || shapes.of(&value).has_base()) return 0;
  return divideCeil(layout.getTypeStoreSize(value.getType()).getFixedValue(), 4);
}

/// The most vectors that `blocks`, taken in order, need at once. What they merely pass on can be spilled for free.
unsigned register_pressure(ArrayRef<Schedule::Step> steps, const ShapeAnalysis& shapes) {
  DenseMap<const Value*, std::pair<size_t, size_t>> ranges;
  constexpr size_t kThroughout = SIZE_MAX;
  size_t now = 0;
  for (const Schedule::Step& step : steps) {
    if (!step.block) continue;
    for (const Instruction& instruction : *step.block) {
      ++now;
      for (const Value* operand : instruction.operands()) {
        if (!isa<Instruction, Argument>(operand) || isa<PHINode>(instruction)) continue;
        size_t& end = ranges.try_emplace(operand, 0, kThroughout).first->second.second;
        end = std::max(end, now);
      }
      const bool goes_round = any_of(instruction.users(), IsaPred<PHINode>);
      ranges[&instruction] = {now, goes_round ? kThroughout : now};
    }
  }
  std::vector<int> change(now + 1);
  for (const auto& [value, range] : ranges) {
    const int size = static_cast<int>(registers_for(*value, shapes, steps.front().block->getDataLayout()));
    change[range.first] += size;
    if (range.second != kThroughout) change[range.second] -= size;
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return *max_element(change);
}

constexpr uint64_t kMaxWidenedPrivateBytes = uint64_t{1} << 20;

struct Profile {
  unsigned pressure = 0;  ///< in the innermost loops, or everywhere if there is none
  unsigned chains = 0;    ///< sums that an innermost loop keeps
  uint64_t vector_instructions = 0, scattered_accesses = 0, private_bytes = 0;
  bool divergent_loop = false, loads_in_loop = false;
};

Profile profile_of(Function& item, const ShapeAnalysis& shapes) {
  Profile profile;
  const Schedule& schedule = shapes.schedule();
  const ArrayRef<Schedule::Step> steps = schedule.steps();
  if (schedule.loops().empty()) profile.pressure = register_pressure(steps, shapes);
  for (const Loop* loop : schedule.loops().getLoopsInPreorder()) {
    profile.divergent_loop |= schedule.is_divergent(loop);
    if (!loop->isInnermost()) continue;
    unsigned chains = 0;
    for (const PHINode& phi : loop->getHeader()->phis())
      if (phi.getType()->isFloatingPointTy()) chains += registers_for(phi, shapes, item.getDataLayout());
    profile.chains = std::max(profile.chains, chains);
    const Schedule::Position first = schedule.position(loop->getHeader());
    profile.pressure =
        std::max(profile.pressure, register_pressure(steps.slice(first, schedule.end_of(loop) - first), shapes));
  }
  for (Instruction& instruction : instructions(item)) {
    profile.vector_instructions += registers_for(instruction, shapes, item.getDataLayout());
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      profile.private_bytes += *variable->getAllocationSize(item.getDataLayout());
    Value* pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer || shapes.of(pointer).is_uniform()) continue;
    profile.loads_in_loop |= schedule.step(instruction.getParent()).loop != nullptr;
    const AccessMethod method = choose_access_method(instruction, {pointer, shapes.of(pointer)});
    const unsigned words = moved_words(instruction, shapes.of(pointer));
    // A record of more than four words is moved in pieces, lane by lane.
    const bool in_pieces = method == AccessMethod::scattered || words > 4;
    profile.scattered_accesses += in_pieces ? words : method != AccessMethod::block;
  }
  return profile;
}

}  // namespace

WidthChoice choose_width(Function& item, const ShapeAnalysis& shapes, unsigned limit) {
  const VectorTarget target = VectorTarget::of(item);
  const unsigned native = target.register_bytes / 4;
  WidthChoice choice{abi::kMaxVectorWidth, ""};
  const auto narrow_to = [&](unsigned width, const char* reason) {
    if (width < choice.width) choice = {width, reason};
  };
  const Profile profile = profile_of(item, shapes);
  // Eight chains of arithmetic fill two pipes with a latency of four. Where memory sets the pace, four are enough.
  const bool only_computes = profile.pressure <= 2 && !shapes.schedule().loops().empty() && !profile.loads_in_loop;
  narrow_to((only_computes ? 8 : 4) * native, "");
  narrow_to(limit, "the launch has no longer rows");
  if (profile.private_bytes > kMaxWidenedPrivateBytes)
    narrow_to(1, "its private memory is too large to have once per lane");
  for (const unsigned registers : {8U, 4U, 2U}) {
    const unsigned fewer = registers / 2 * native;
    if (profile.pressure * registers > target.register_count * (registers == 2 ? 6 : 3) / 2 ||
        profile.chains * registers > target.register_count)
      narrow_to(fewer, "more would not fit the registers");
    if (profile.vector_instructions * registers > 1200) narrow_to(fewer, "more would take long to compile");
    if (profile.scattered_accesses * registers > 16) narrow_to(fewer, "it gathers or scatters often");
    if (profile.private_bytes * registers * native > 32768)
      narrow_to(fewer, "its private memory would not fit the cache");
  }
  if (profile.divergent_loop) narrow_to(2 * native, "it has a divergent loop");
  return choice;
}

}  // namespace claro::compiler
