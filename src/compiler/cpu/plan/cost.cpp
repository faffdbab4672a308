#include "compiler/cpu/plan/cost.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/ProfDataUtils.h>

#include <cmath>

#include <llvm/IR/IntrinsicInst.h>
#include "abi/primitives.h"
#include "compiler/cpu/memory_walks.h"
#include "compiler/vectorizer/instructions.h"
#include "compiler/vectorizer/memory_access.h"

namespace claro::compiler {
namespace {

using namespace llvm;

// Cycles at full throughput, which differ little between recent cores.
constexpr double kIntegerOperation = 0.3, kAccess = 0.5, kDivision = 5, kPlainUpdate = 2, kCall = 20;
constexpr double kLineFetch = 10;
constexpr double kMisprediction = 4;  ///< averaged over branches that depend on data
constexpr double kGatheredLane = 1.3, kGatheredNarrowLane = 1.8, kScatteredLane = 1.5, kMaskedScatteredLane = 3;

/// How much longer a vector stays in a divergent loop than its average lane.
constexpr double kDivergenceFactor = 1.5;
constexpr double kLoopVectorizerGain = 4;

/// Comparisons of ids come out the same for long runs of work-items.
bool depends_on_data(const Value* condition, const ShapeAnalysis& shapes, unsigned depth = 4) {
  const auto* instruction = dyn_cast<Instruction>(condition);
  if (!instruction || shapes.of(condition).is_strided()) return false;
  if (depth == 0 || !condition->getType()->isIntegerTy(1) || isa<PHINode>(condition)) return true;
  return any_of(instruction->operands(), [&](const Value* each) { return depends_on_data(each, shapes, depth - 1); });
}

bool branches_on_data(const BasicBlock& block, const ShapeAnalysis& shapes) {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch && branch->isConditional() && !hasBranchWeightMD(*branch) &&
         depends_on_data(branch->getCondition(), shapes);
}

double bytes_of(const Instruction& instruction) {
  Type* type = isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
  return type->isVoidTy() ? 0 : static_cast<double>(instruction.getDataLayout().getTypeStoreSize(type).getFixedValue());
}

/// What both the instruction set and the model of processor decide.
struct Machine : VectorTarget {
  explicit Machine(const Function& function) : VectorTarget(of(function)), model(ProcessorModel::of(function)) {}
  [[nodiscard]] double vector_operation() const { return register_bytes > 32 ? model.wide_operation : model.operation; }

  const ProcessorModel& model;
};

/// For one register's worth.
double operation_cost(const Instruction& instruction, bool in_vector_register, const Machine& target) {
  if (isa<PHINode, FreezeInst, BitCastInst, AddrSpaceCastInst>(instruction)) return 0;
  if (isa<LoadInst, StoreInst>(instruction)) return kAccess;
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
      update && update->getPointerAddressSpace() == static_cast<unsigned>(abi::AddressSpace::local))
    return kPlainUpdate;
  if (is_scalar_call(instruction) || instruction.isAtomic()) return kCall;
  if (isa<FPExtInst, FPTruncInst>(instruction)) return 2 * target.vector_operation();
  if (instruction.isFPDivRem() || (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1))))
    return kDivision;
  if (in_vector_register || instruction.getType()->isFloatingPointTy()) return target.vector_operation();
  return isa<GetElementPtrInst, ZExtInst, SExtInst, TruncInst>(instruction) ? 0 : kIntegerOperation;
}

/// The longest chain from a value of one iteration to the same value of the next.
double recurrence_latency(const Loop& loop, const Schedule& schedule,
                          function_ref<double(const Instruction&)> latency_of) {
  constexpr size_t kMostChains = 32;  // each takes a pass over the loop
  double longest = 0;
  size_t chains = 0;
  for (const PHINode& phi : loop.getHeader()->phis()) {
    if (++chains > kMostChains) break;
    DenseMap<const Value*, double> ready{{&phi, 0}};
    for (const Schedule::Step& step : drop_begin(schedule.steps(), schedule.position(loop.getHeader()))) {
      if (!step.block) break;
      for (const Instruction& instruction : *step.block)
        for (const Value* operand : instruction.operands())
          if (&instruction != &phi && ready.contains(operand))
            ready[&instruction] = std::max(ready.lookup(&instruction), ready.lookup(operand) + latency_of(instruction));
    }
    longest = std::max(longest, ready.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch())));
  }
  return longest;
}

double latency_of(const Instruction& instruction, const ProcessorModel& model, bool in_vector) {
  if (isa<LoadInst>(instruction)) return 8;
  if (instruction.isFPDivRem() || instruction.isIntDivRem()) return 12;
  if (isa<FPExtInst, FPTruncInst>(instruction)) return 6;
  if (isa<CastInst, GetElementPtrInst, PHINode, FreezeInst, ExtractElementInst, InsertElementInst>(instruction))
    return 0;
  if (instruction.getType()->isFPOrFPVectorTy() || instruction.getOpcode() == Instruction::Mul)
    return model.real_latency;
  return in_vector ? model.integer_latency : 1;
}

/// As in `a[i] += a[i - 1]`: the longest chain from a load to the store that the next iteration loads.
double latency_through_memory(const Loop& loop, ScalarEvolution& evolution, const ProcessorModel& model) {
  constexpr size_t kMostInstructions = 200;
  BasicBlock& body = *loop.getHeader();
  if (body.size() > kMostInstructions) return 0;
  double longest = 0;
  for (Instruction& load : body) {
    const SCEVAddRecExpr* walk = isa<LoadInst>(load) ? walk_of(load, loop, evolution) : nullptr;
    if (!walk) continue;
    DenseMap<const Value*, double> ready{{&load, latency_of(load, model, false)}};
    for (Instruction& later : make_range(std::next(load.getIterator()), body.end())) {
      for (const Value* operand : later.operands())
        if (ready.contains(operand))
          ready[&later] = std::max(ready.lookup(&later), ready.lookup(operand) + latency_of(later, model, false));
      if (isa<StoreInst>(later) && walk_of(later, loop, evolution) == walk->getPostIncExpr(evolution) &&
          object_of(later.getOperand(1)) == object_of(load.getOperand(0)))
        longest = std::max(longest, ready.lookup(&later));
    }
  }
  return longest;
}

bool suits_loop_vectorizer(Loop& loop, const ShapeAnalysis& shapes, ScalarEvolution& evolution) {
  // Where the length differs between work-items, the loops are mostly short.
  const Schedule& schedule = shapes.schedule();
  if (loop.getNumBlocks() > 1 || schedule.is_divergent(schedule.step(loop.getHeader()).loop) ||
      isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)))
    return false;
  return all_of(*loop.getHeader(), [&](Instruction& instruction) {
    if (instruction.getType()->isVectorTy()) return false;
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      RecurrenceDescriptor reduction;
      return isa_and_present<SCEVAddRecExpr>(evolution.isSCEVable(phi->getType()) ? evolution.getSCEV(phi) : nullptr) ||
             (RecurrenceDescriptor::isReductionPHI(phi, &loop, reduction) && !reduction.hasExactFPMath());
    }
    return !instruction.mayReadOrWriteMemory() || walks_row(instruction, loop, evolution);
  });
}

/// A prefetch marks a load that goes to a new cache line each time. Of bytes, a short vector uses little of that line.
bool fetches_narrow_line(const Instruction& instruction, const ShapeAnalysis& shapes) {
  if (!is_prefetch(instruction)) return false;
  const int64_t stride = shapes.of(instruction.getOperand(0)).stride;
  return stride > 0 && stride < 4;
}

/// What an access costs a lane beyond moving whole registers.
double rearranging_cost(Instruction& access, const ShapeAnalysis& shapes, const Machine& target) {
  Value* pointer = getLoadStorePointerOperand(&access);
  if (!pointer || shapes.of(pointer).is_uniform()) return 0;
  const Shape shape = shapes.of(pointer);
  const double words = moved_words(access, shape);
  const bool has_scattered_lanes =
      is_private_variable(pointer) || choose_access_method(access, {pointer, shape}) >= AccessMethod::scattered;
  const double components = static_cast<double>(components_of(getLoadStoreType(&access)).size());
  const double per_lane = 4 * target.vector_operation() / target.register_bytes;
  const bool is_contiguous =
      !has_scattered_lanes && std::abs(shape.stride) <= static_cast<int64_t>(bytes_of(access) / words);
  // A transpose takes two shuffles for each word, and narrower components are shifted out of their words.
  const double transposing = (words > 1 && !is_contiguous ? 2 * words : 0) + (components > words ? 3 * components : 0);
  if (!has_scattered_lanes) return transposing * per_lane;
  if (words > 1) return transposing * per_lane + kAccess * std::ceil(words / 4);
  if (isa<LoadInst>(access)) return bytes_of(access) < 4 ? kGatheredNarrowLane : kGatheredLane;
  const bool is_masked = !shapes.schedule().step(access.getParent()).parked.empty();
  return is_masked && !target.mask_registers ? kMaskedScatteredLane : kScatteredLane;
}

}  // namespace

Frequencies::Frequencies(Function& item, const ShapeAnalysis& shapes, FunctionAnalysisManager& analyses) {
  const auto& dominators = analyses.getResult<DominatorTreeAnalysis>(item);
  const auto& post_dominators = analyses.getResult<PostDominatorTreeAnalysis>(item);
  const auto& loops = analyses.getResult<LoopAnalysis>(item);
  const Schedule& schedule = shapes.schedule();
  for (const Schedule::Step& step : schedule.steps()) {
    if (!step.block) continue;
    const DomTreeNode* above = dominators[step.block]->getIDom();
    while (above && loops[above->getBlock()] && !loops[above->getBlock()]->contains(step.block))
      above = above->getIDom();
    Frequency frequency = above ? blocks_.at(above->getBlock()) : Frequency();
    if (above && !post_dominators.dominates(step.block, above->getBlock())) {
      if (is_rare_edge(*above->getBlock(), *step.block)) frequency = {0, 0};
      if (branches_on_data(*above->getBlock(), shapes)) frequency = {frequency.alone / 2, frequency.in_vector, true};
    }
    if (loops.isLoopHeader(step.block)) {
      const unsigned most =
          analyses.getResult<ScalarEvolutionAnalysis>(item).getSmallConstantMaxTripCount(loops[step.block]);
      const double iterations = most > 0 ? std::min<double>(most, kUsualIterations) : kUsualIterations;
      frequency.alone *= iterations;
      frequency.in_vector *= iterations * (schedule.is_divergent(step.loop) ? kDivergenceFactor : 1);
    }
    blocks_[step.block] = frequency;
  }
}

VectorCost cost_as_lane(Function& item, const ShapeAnalysis& shapes, const Frequencies& frequencies) {
  const Machine target(item);
  VectorCost cost;
  for (BasicBlock& block : item) {
    VectorCost::Part& part = cost.by_loop[shapes.schedule().loops()[&block]];
    const double frequency = frequencies.in_vector(block);
    for (Instruction& instruction : block) {
      const double rearranging = rearranging_cost(instruction, shapes, target);
      const bool is_shared =
          !isa<StoreInst>(instruction) && !instruction.isAtomic() && shapes.of(&instruction).has_base();
      double own = operation_cost(instruction, !is_shared, target);
      if (is_shared)
        own *= 4.0 / target.register_bytes;
      else if (!is_scalar_call(instruction) && !instruction.isAtomic())
        own *= std::max(4.0, isa<GetElementPtrInst, SExtInst, ZExtInst>(instruction) ? 0 : bytes_of(instruction)) /
               target.register_bytes;
      if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) own = 0;
      cost.total += (own + rearranging) * frequency;
      cost.rearranging += rearranging * frequency;
      part.each_lane += (rearranging + (is_shared ? 0 : own)) * frequency;
      if (fetches_narrow_line(instruction, shapes)) part.each_vector += kLineFetch * frequency;
      if (is_shared) part.each_vector += own * frequency * target.register_bytes / 4;
    }
  }
  return cost;
}

void add_column_walks(VectorCost& cost, Function& item, const ShapeAnalysis& shapes, const Frequencies& frequencies,
                      FunctionAnalysisManager& analyses) {
  for (BasicBlock& block : item) {
    const Loop* loop = analyses.getResult<LoopAnalysis>(item)[&block];
    if (!loop || !loop->isInnermost()) continue;
    const auto walks_column = [&](Instruction& load) {
      if (!isa<LoadInst>(load)) return false;
      const AddressPattern address(load.getOperand(0), shapes.of(load.getOperand(0)));
      if (address.shape.stride == 0 || address.scratch) return false;
      const SCEVAddRecExpr* walk = walk_of(load, *loop, analyses.getResult<ScalarEvolutionAnalysis>(item));
      return walk && !isa<SCEVConstant>(walk->getOperand(1));
    };
    // The more columns there are, the more of their lines are on the way at once.
    if (const auto columns = static_cast<double>(count_if(block, walks_column)); columns > 0)
      cost.by_loop[shapes.schedule().step(&block).loop].column_waits +=
          kLineFetch * frequencies.in_vector(block) / columns;
  }
}

Latencies latencies_as_lane(const Loop* loop, const ShapeAnalysis& shapes, const ProcessorModel& model) {
  const Schedule& schedule = shapes.schedule();
  const auto latency = [&](const Instruction& instruction) {
    return shapes.of(&instruction).has_base() ? 0 : latency_of(instruction, model, true);
  };
  Latencies found{.recurrence = loop && loop->isInnermost() ? recurrence_latency(*loop, schedule, latency) : 0};
  DenseMap<const Value*, double> ready;
  for (const Schedule::Step& step : steps_of(loop, schedule)) {
    if (!step.block || step.loop != loop) continue;
    for (const Instruction& instruction : *step.block) {
      double start = 0;
      for (const Value* operand : instruction.operands()) start = std::max(start, ready.lookup(operand));
      found.longest_chain = std::max(found.longest_chain, ready[&instruction] = start + latency(instruction));
    }
  }
  return found;
}

bool ends_on_data(const Loop& loop, const ShapeAnalysis& shapes) {
  return shapes.schedule().is_divergent(&loop) && any_of(loop.blocks(), [&](const BasicBlock* block) {
           return loop.isLoopExiting(block) && branches_on_data(*block, shapes);
         });
}

ArrayRef<Schedule::Step> steps_of(const Loop* loop, const Schedule& schedule) {
  const ArrayRef<Schedule::Step> steps = schedule.steps();
  return loop ? steps.take_front(schedule.end_of(loop)).drop_front(schedule.position(loop->getHeader())) : steps;
}

double cost_in_memory(Instruction& access, const ShapeAnalysis& shapes) {
  const Machine target(*access.getFunction());
  return kAccess * std::max(4.0, bytes_of(access)) / target.register_bytes + rearranging_cost(access, shapes, target);
}

double cost_in_registers(const Instruction& access, size_t choices) {
  const Machine target(*access.getFunction());
  // A comparison and a blend, and the element that a store changes is likely to be spilled.
  const double bytes = 4 + std::max(4.0, bytes_of(access)) * (isa<StoreInst>(access) ? 2 : 1);
  return static_cast<double>(choices) * target.vector_operation() * bytes / target.register_bytes;
}

ScalarCost cost_as_scalar(Function& item, const ShapeAnalysis& shapes, const Frequencies& frequencies,
                          FunctionAnalysisManager& analyses) {
  const auto& loops = analyses.getResult<LoopAnalysis>(item);
  const Machine target(item);
  MapVector<Loop*, double> by_loop;
  for (BasicBlock& block : item) {
    double cycles = branches_on_data(block, shapes) && !loops[&block] ? kMisprediction : 0;
    if (loops[&block] && !loops[&block]->isLoopLatch(&block) && branches_on_data(block, shapes))
      cycles = kMisprediction;
    for (const Instruction& instruction : block) {
      // Sums of ids become the counters of the loop over work-items.
      if (!loops[&block] && isa<BinaryOperator, BranchInst, ReturnInst>(instruction) &&
          shapes.of(&instruction).has_base())
        continue;
      const double registers = std::max(1.0, std::ceil(bytes_of(instruction) / target.register_bytes));
      cycles += registers * operation_cost(instruction, instruction.getType()->isVectorTy(), target);
    }
    by_loop[loops.getLoopFor(&block)] += cycles * frequencies.alone(block);
  }
  ScalarCost cost;
  for (auto [loop, cycles] : by_loop) {
    const Loop* counted = loop;
    if (loop && loop->isInnermost()) {
      auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
      const auto latency = [&](const Instruction& each) { return latency_of(each, target.model, false); };
      const double through_memory = latency_through_memory(*loop, evolution, target.model);
      if (through_memory == 0 && suits_loop_vectorizer(*loop, shapes, evolution)) {
        cycles /= kLoopVectorizerGain;
        counted = loop->getParentLoop();
      } else {
        cycles = std::max(cycles, std::max(through_memory, recurrence_latency(*loop, shapes.schedule(), latency)) *
                                      frequencies.alone(*loop->getHeader()));
      }
    }
    cost.total += cycles;
    for (; counted; counted = counted->getParentLoop()) cost.by_loop[counted->getHeader()] += cycles;
  }
  return cost;
}

}  // namespace claro::compiler
