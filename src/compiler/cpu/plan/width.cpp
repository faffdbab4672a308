#include "compiler/cpu/plan/width.h"

#include <llvm/IR/InstIterator.h>

#include <cmath>
#include <numeric>

#include "abi/cpu_kernel.h"
#include "compiler/cpu/memory_walks.h"
#include "compiler/vectorizer/memory_access.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// How many 32-bit vectors it takes to hold `value`.
unsigned registers_for(const Value& value, const ShapeAnalysis& shapes, const DataLayout& layout) {
  if (!isa<Instruction, Argument>(value) || value.getType()->isVoidTy() || shapes.of(&value).has_base()) return 0;
  return divideCeil(layout.getTypeStoreSize(value.getType()).getFixedValue(), 4);
}

/// The most vectors that `steps`, taken in order, need at once. What they merely pass on can be spilled for free.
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

/// Every vector pays this for its ids and its turn of the loop over work-items.
constexpr double kVectorOverhead = 0.5, kTestOverhead = 2;
/// Outside loops, most of the work for a whole vector hides behind its waits for memory.
constexpr double kOutsideLoops = 0.2;
/// What the estimate does not see, for 1, 2, 4 and more registers' worth of lanes. Many lanes idle at the ends of rows,
/// and their code outgrows the processor's caches.
constexpr std::array kForRegistersInLoops{1.0, 1.0, 1.02, 1.1, 1.45, 2.0};
constexpr std::array kForRegisters{1.0, 1.0, 1.12, 1.7, 3.0, 5.0};
/// How much longer a vector stays in a divergent loop for twice the lanes.
constexpr double kDivergenceOfDoubling = 0.15;
/// The share of that if the lanes leave in the order of their ids.
constexpr double kDivergenceByIds = 0.6;
/// Each turn of a divergent loop updates its mask, tests it, and keeps the results of the lanes that leave.
constexpr double kMaskOperations = 5;
/// For each access of a vector that is shorter than a cache line.
constexpr double kPartOfLine = 0.6;
/// Processors fetch cache lines in pairs, so a shorter vector waits for more of a column than it uses.
constexpr double kLanesOfLinePair = 32;
/// If every value were spilled, its loads and stores would take so long, against the arithmetic.
constexpr double kAllSpilled = 0.5;
/// So many vector instructions take as long to compile as is worth a second run of the kernel.
constexpr double kSizeWorthDoubleTime = 15'000;

/// A vector that gathers or scatters has instructions for each lane.
unsigned size_of(Instruction& instruction, const ShapeAnalysis& shapes) {
  constexpr unsigned kForScatteredWord = 40;
  constexpr unsigned kForSeries = 4;  // a broadcast, a constant and their sum
  unsigned size = registers_for(instruction, shapes, instruction.getDataLayout());
  Value* pointer = getLoadStorePointerOperand(&instruction);
  for (const Value* operand : instruction.operands())
    if (size > 0 && !pointer && shapes.of(operand).has_base() && !shapes.of(operand).is_uniform()) size += kForSeries;
  if (!pointer || shapes.of(pointer).is_uniform()) return size;
  const AccessMethod method = choose_access_method(instruction, {pointer, shapes.of(pointer)});
  const unsigned words = moved_words(instruction, shapes.of(pointer));
  // A record of more than four words is moved in pieces, lane by lane.
  const bool in_pieces = method == AccessMethod::scattered || words > 4;
  return size + kForScatteredWord * (in_pieces ? words : method != AccessMethod::block);
}

}  // namespace

void WidthModel::add(Function& function, const ShapeAnalysis& shapes, const Frequencies& frequencies,
                     const VectorCost& cost, double times) {
  const Schedule& schedule = shapes.schedule();
  tests_ += shapes.assumed().size();
  for (const auto& [loop, part] : cost.by_loop) {
    if (loop && loop->isInnermost()) {
      unsigned carried = 0;
      for (const PHINode& phi : loop->getHeader()->phis()) carried += registers_for(phi, shapes, phi.getDataLayout());
      most_carried_ = std::max(most_carried_, carried);
    }
    const double runs = times * (loop ? frequencies.in_vector(*loop->getHeader()) : 1);
    const Latencies latencies = latencies_as_lane(loop, shapes, processor_);
    Stretch stretch{
        {part.each_lane * times, part.each_vector * times * (loop ? 1 : kOutsideLoops), part.column_waits * times},
        {latencies.recurrence * runs, latencies.longest_chain * runs},
        register_pressure(steps_of(loop, schedule), shapes)};
    for (const Loop* outer = loop; outer; outer = outer->getParentLoop())
      stretch.divergence += ends_on_data(*outer, shapes) ? 1 : schedule.is_divergent(outer) ? kDivergenceByIds : 0;
    stretch.runs = runs;
    if (loop && schedule.is_divergent(loop)) {
      stretch.each_lane += runs * kMaskOperations * processor_.operation * 4 / target_.register_bytes;
      stretch.pressure += 2;
    }
    unsigned conditional = 0;
    for (const Schedule::Step& step : steps_of(loop, schedule)) {
      if (!step.block || step.loop != loop) continue;
      for (Instruction& instruction : *step.block) {
        const unsigned registers = registers_for(instruction, shapes, function.getDataLayout());
        stretch.size += registers;
        if (frequencies.depends_on_data(*step.block)) conditional += registers;
        stretch.accesses +=
            is_plain_access(instruction) && !shapes.of(getLoadStorePointerOperand(&instruction)).is_uniform();
        is_regular_ &= !is_barrier(instruction);
        size_ += size_of(instruction, shapes);
        if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
          private_bytes_ += *variable->getAllocationSize(function.getDataLayout());
      }
    }
    stretch.divergence += static_cast<double>(conditional) / std::max(stretch.size, 1U);
    has_loops_ |= loop != nullptr;
    is_regular_ &= !loop || !schedule.is_divergent(loop);
    stretches_.push_back(stretch);
  }
}

void WidthModel::limit_streams(unsigned lanes, const char* reason) {
  if (lanes < most_streams_) std::tie(most_streams_, streams_reason_) = std::pair(lanes, reason);
}

unsigned WidthModel::widest_without_spills() const {
  constexpr unsigned kForOperands = 4;
  return target_.register_bytes / 4 * bit_floor((target_.register_count - kForOperands) / std::max(most_carried_, 1U));
}

double WidthModel::Estimate::total() const {
  return std::reduce(factors.begin(), factors.end(), cycles, std::multiplies());
}

WidthModel::Estimate WidthModel::estimate(unsigned width) const {
  const unsigned native = target_.register_bytes / 4;
  const double registers = std::max(1U, width / native), doublings = std::log2(registers);
  double plain = kVectorOverhead + kTestOverhead * static_cast<double>(tests_), with_spills = plain,
         with_divergence = plain;
  for (const Stretch& stretch : stretches_) {
    const double work =
        stretch.each_lane * native * registers + (width < 16 ? kPartOfLine * stretch.accesses * stretch.runs : 0);
    // The processor starts on the next iteration, or the next vector, as far as its window reaches.
    const double overlap = std::max(1.0, processor_.window / (std::max(stretch.size, 1U) * registers));
    const double waiting = std::max(stretch.latencies.recurrence, stretch.latencies.longest_chain / overlap);
    const double spilled = std::max(0.0, 1 - target_.register_count / (std::max(stretch.pressure, 1U) * registers));
    const double shared = stretch.each_vector + stretch.column_waits * std::max(0.0, 1 - width / kLanesOfLinePair);
    const auto time_for = [&](double busy) { return std::hypot(busy + shared, waiting); };
    const double time = time_for(work * (1 + kAllSpilled * spilled));
    plain += time_for(work);
    with_spills += time;
    with_divergence += time * std::pow(1 + kDivergenceOfDoubling, doublings * std::min(stretch.divergence, 2.0));
  }
  const double in_cache = static_cast<double>(private_bytes_ * width) / static_cast<double>(processor_.cache_bytes);
  return {plain / width *
              (has_loops_ && is_regular_ ? kForRegistersInLoops
                                         : kForRegisters)[std::min<size_t>(doublings, kForRegisters.size() - 1)],
          {with_spills / plain, with_divergence / with_spills,
           1 + std::pow(static_cast<double>(size_) * registers / kSizeWorthDoubleTime, 2),
           std::sqrt(std::max(1.0, in_cache)), width > most_streams_ ? 4.0 * width / most_streams_ : 1}};
}

std::vector<WidthChoice> WidthModel::rank(unsigned limit) const {
  if (private_bytes_ > kMaxWidenedPrivateBytes) return {{1, "its private memory is too large to have once per lane"}};
  std::vector<std::pair<double, unsigned>> totals;
  for (unsigned width = std::min({limit, target_.register_bytes / 8, most_streams_}); width <= limit; width *= 2)
    totals.emplace_back(estimate(width).total(), width);
  sort(totals);
  std::vector<WidthChoice> ranked;
  for (const unsigned width : make_second_range(totals)) ranked.push_back({width, ""});

  WidthChoice& best = ranked.front();
  const Estimate own = estimate(best.width), wider = estimate(2 * best.width);
  if (best.width == limit && limit < abi::kMaxVectorWidth && wider.total() < own.total()) {
    best.reason = "the launch has no longer rows";
    return ranked;
  }
  const std::array reasons{"more would not fit the registers", "its work-items take different paths",
                           "more would take long to compile", "its private memory would not fit the cache",
                           streams_reason_};
  double most = 1.1;  // less is not worth a word
  for (const auto [before, after, reason] : zip_equal(own.factors, wider.factors, reasons))
    if (after / before > most) std::tie(most, best.reason) = std::pair(after / before, reason);
  return ranked;
}

}  // namespace claro::compiler
