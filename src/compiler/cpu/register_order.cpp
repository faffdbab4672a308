#include "compiler/cpu/register_order.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

#include <llvm/ADT/SmallVectorExtras.h>
#include "compiler/common/ir.h"
#include "compiler/vectorizer/instructions.h"
#include "compiler/vectorizer/vector_target.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Order = SmallVector<unsigned, 0>;

constexpr size_t kFewestInstructions = 48, kMostInstructions = 4000, kMostAliasQueries = 20'000;
/// For broadcasts and constants, which the simulation leaves out.
constexpr unsigned kSpareRegisters = 2;
/// So many independent operations keep two units with a latency of four cycles busy.
constexpr unsigned kRegistersInFlight = 8;
/// Another order has to promise this much, since the program's own may hide latency better.
constexpr double kMargin = 0.6;

bool may_move(const Instruction& instruction) {
  if (isa<LoadInst, StoreInst>(instruction)) return !instruction.isAtomic() && !instruction.isVolatile();
  if (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction)) return false;
  return is_prefetch(instruction) || !(instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects());
}

/// The instructions of a block and, after them, the vectors that come into it.
class Graph {
 public:
  Graph(BasicBlock& block, const ShapeAnalysis& shapes) : target_(VectorTarget::of(*block.getParent())) {
    DenseMap<const Value*, unsigned> numbers;
    const auto number_of = [&](Value* value) {
      const auto [entry, is_new] = numbers.try_emplace(value, nodes_.size());
      if (!is_new) return entry->second;
      const bool is_vector = !value->getType()->isVoidTy() && !shapes.of(value).has_base();
      const uint64_t bytes = is_vector ? block.getDataLayout().getTypeStoreSize(value->getType()).getFixedValue() : 0;
      const uint64_t lane_bytes = value->getType()->isIntOrIntVectorTy(1) ? 4 * bytes : bytes;
      nodes_.push_back({value, static_cast<unsigned>(divideCeil(lane_bytes * shapes.width(), target_.register_bytes))});
      return entry->second;
    };
    for (Instruction& each : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator()))
      number_of(&each);
    count_ = nodes_.size();
    for (unsigned at = 0; at < count_; ++at) {
      for (Value* operand : instruction(at).operand_values()) {
        if (!isa<Instruction, Argument>(operand)) continue;
        const unsigned source = number_of(operand);
        nodes_[at].operands.push_back(source);
      }
      nodes_[at].leaves = any_of(instruction(at).users(), [&](const User* user) {
        return isa<PHINode>(user) || user == block.getTerminator() || cast<Instruction>(user)->getParent() != &block;
      });
    }
  }

  [[nodiscard]] Instruction& instruction(unsigned at) const { return *cast<Instruction>(nodes_[at].value); }

  [[nodiscard]] Order as_written() const { return to_vector_of<unsigned, 0>(seq(count_)); }

  /// Returns false if that would take too long.
  bool order_accesses(AAResults& results) {
    const auto accesses =
        filter_to_vector(seq(count_), [&](unsigned at) { return isa<LoadInst, StoreInst>(instruction(at)); });
    const auto is_store = [&](unsigned at) { return isa<StoreInst>(instruction(at)); };
    if (accesses.size() * count_if(accesses, is_store) > kMostAliasQueries) return false;
    BatchAAResults aliases(results);
    for (const auto [index, later] : enumerate(accesses))
      for (const unsigned earlier : ArrayRef(accesses).take_front(index))
        if ((is_store(earlier) || is_store(later)) &&
            !aliases.isNoAlias(MemoryLocation::get(&instruction(earlier)), MemoryLocation::get(&instruction(later))))
          nodes_[later].follows.push_back(earlier);
    return true;
  }

  /// Takes results until they fill `registers`, and computes what those need in the program's order.
  [[nodiscard]] Order in_batches(unsigned registers) const {
    Order order;
    std::vector<bool> is_placed(count_);
    size_t start = 0;
    unsigned filled = 0;
    const auto place = [&](unsigned at) {
      if (at >= count_ || is_placed[at]) return;
      is_placed[at] = true;
      order.push_back(at);
    };
    const auto close_batch = [&] {
      for (size_t next = start; next < order.size(); ++next)
        for (const unsigned source : concat<const unsigned>(nodes_[order[next]].operands, nodes_[order[next]].follows))
          place(source);
      std::sort(order.begin() + start, order.end());
      start = order.size();
      filled = 0;
    };
    for (unsigned at = 0; at < count_; ++at) {
      if (!nodes_[at].leaves && !instruction(at).use_empty()) continue;
      place(at);
      const bool stores = isa<StoreInst>(instruction(at)) && isa<Instruction>(instruction(at).getOperand(0));
      filled += nodes_[stores ? nodes_[at].operands.front() : at].registers;
      if (filled >= registers) close_batch();
    }
    close_batch();
    return order;
  }

  /// The loads and stores of the best allocation, which always gives up the value that is needed last.
  [[nodiscard]] unsigned stack_traffic(const Order& order) const {
    std::vector<SmallVector<unsigned, 2>> uses(nodes_.size());  // the next is last
    for (unsigned at = 0; at < count_; ++at)
      if (nodes_[at].leaves) uses[at].push_back(count_);
    for (unsigned time = count_; time-- > 0;)
      for (const unsigned source : nodes_[order[time]].operands) uses[source].push_back(time);

    SmallVector<unsigned, 32> held;
    std::vector<bool> is_on_stack(count_);
    is_on_stack.resize(nodes_.size(), true);
    unsigned traffic = 0, used = 0;
    const auto hold = [&](unsigned value) {
      held.push_back(value);
      for (used += nodes_[value].registers; used > target_.register_count - kSpareRegisters;) {
        const auto last = max_element(held, [&](unsigned a, unsigned b) { return uses[a].back() < uses[b].back(); });
        if (!is_on_stack[*last]) traffic += 2 * nodes_[*last].registers;  // stores have half the throughput
        is_on_stack[*last] = true;
        used -= nodes_[*last].registers;
        held.erase(last);
      }
    };
    for (const unsigned at : order) {
      for (const unsigned source : nodes_[at].operands) {
        uses[source].pop_back();
        if (auto* place = find(held, source); place != held.end()) {
          held.erase(place);
          used -= nodes_[source].registers;
        } else {
          traffic += nodes_[source].registers;
        }
        if (nodes_[source].registers > 0 && !uses[source].empty()) hold(source);
      }
      if (nodes_[at].registers > 0 && !uses[at].empty()) hold(at);
    }
    return traffic;
  }

  /// The vector instructions that it comes to.
  [[nodiscard]] unsigned work() const {
    return std::transform_reduce(nodes_.begin(), nodes_.begin() + count_, 0U, std::plus(),
                                 std::mem_fn(&Node::registers));
  }

 private:
  struct Node {
    Value* value;
    unsigned registers;
    SmallVector<unsigned, 3> operands, follows;
    bool leaves = false;  ///< it is used after the block's last instruction
  };

  VectorTarget target_;
  std::vector<Node> nodes_;
  unsigned count_;
};

void order_block(BasicBlock& block, const ShapeAnalysis& shapes, FunctionAnalysisManager& analyses) {
  Graph graph(block, shapes);
  const unsigned now = graph.stack_traffic(graph.as_written());
  const auto saves = [&](const Order& order) { return graph.stack_traffic(order) < kMargin * now; };
  // Less hides behind the arithmetic.
  if (2 * now < graph.work() || !saves(graph.in_batches(kRegistersInFlight)) ||
      !graph.order_accesses(analyses.getResult<AAManager>(*block.getParent())))
    return;
  const Order order = graph.in_batches(kRegistersInFlight);
  if (!saves(order)) return;
  for (const unsigned at : order) graph.instruction(at).moveBefore(block.getTerminator()->getIterator());
}

}  // namespace

void order_for_registers(Function& region, const ShapeAnalysis& shapes, FunctionAnalysisManager& analyses) {
  // Lanes that move in step see the order of each other's accesses.
  if (region.hasFnAttribute(kInStepAttribute)) return;
  for (BasicBlock& block : region) {
    const size_t size = block.size();
    if (size >= kFewestInstructions && size <= kMostInstructions && all_of(block, may_move))
      order_block(block, shapes, analyses);
  }
  analyses.clear();
}

}  // namespace claro::compiler
