#include "compiler/cpu/plan/plan.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/common/has_loops.h"
#include "compiler/cpu/callees.h"
#include "compiler/cpu/in_step.h"
#include "compiler/cpu/item_form.h"
#include "compiler/cpu/joined_rows.h"
#include "compiler/cpu/memory_walks.h"
#include "compiler/cpu/plan/scalar_plan.h"
#include "compiler/cpu/plan/traversal.h"
#include "compiler/cpu/thread_sums.h"
#include "compiler/vectorizer/waiting_loops.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Scalar code has to promise this much, since the estimate does not see how lanes hide cache misses.
constexpr double kScalarMargin = 0.8;
/// Each costs a hot kernel a compilation and some slower launches.
constexpr size_t kMostOtherWidths = 3;
/// Joined rows have to promise this much, since they take longer to compile.
constexpr double kJoiningMargin = 0.9;
constexpr unsigned kLanesOfLine = 16;
constexpr const char* kWalksOwnRows = "each work-item walks a row of its own";
constexpr const char* kForced = "that was asked for";

/// A frame has every lane's variables, so lanes take from the depth that recursion can reach.
unsigned widest_for(const SmallPtrSet<Function*, 4>& recursive) {
  constexpr uint64_t kMostFrameBytes = 8192, kLeastLaneBytes = 512;
  if (recursive.empty()) return abi::kMaxVectorWidth;
  uint64_t bytes = 0;
  for (const Function* function : recursive)
    for (const Instruction& instruction : instructions(*function))
      if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
        bytes += *variable->getAllocationSize(function->getDataLayout());
  return std::max<uint64_t>(bit_floor(kMostFrameBytes / std::max(bytes, kLeastLaneBytes)), 1);
}

class Planner {
 public:
  Planner(Function& item, const abi::KernelInfo& kernel, const abi::CpuVariant& variant, Optimizer& optimizer)
      : kernel_(kernel),
        variant_(variant),
        optimizer_(optimizer),
        functions_(item_and_callees(item)),
        plan_{.item = &item, .traversal = {.best_axis = variant.axis}} {}

  Plan run() && {
    for (Function* function : functions_) simplify_item(*function, optimizer_);
    const SmallPtrSet<Function*, 4> recursive = recursive_callees(*plan_.item);
    const unsigned limit = std::min(
        {variant_.max_width, unsigned{variant_.plan.width.value_or(abi::kMaxVectorWidth)}, widest_for(recursive)});
    const bool keeps_step = variant_.keeps_step(kernel_);
    // Such work-items have lost their barriers, and have nobody to keep step with.
    const bool are_alone = variant_.packs_groups && variant_.group_size == std::array{1U, 1U, 1U};
    // Beside sub-groups, a fence is no sign that the code counts on warps.
    if (!keeps_step && !are_alone && !(kernel_.uses_sub_groups && variant_.step == abi::Step::if_fenced))
      plan_.needs_step = needs_step(*plan_.item, variant_.step, optimizer_.analyses());
    if (!variant_.overlapping_buffers && variant_.checks == abi::Checks::none && !kernel_.is_unoptimized)
      plan_.sums = keep_sums_per_thread(*plan_.item);
    optimizer_.analyses().clear();

    if (kernel_.uses_sub_groups) {
      become_lanes({variant_.sub_group_size(kernel_), "that is the size of a sub-group"});
    } else if (keeps_step && variant_.max_width >= abi::kWarpSize) {
      become_lanes({abi::kWarpSize, "they move in step, as a GPU's do"});
    } else if (plan_.needs_step) {
      plan_.choice = {1, "other code, in which they move in step, will run in its place"};
    } else if (kernel_.is_unoptimized) {
      plan_.choice = {1, "optimisation is disabled"};
    } else if (has_waiting_loop(*plan_.item->getParent(), optimizer_.analyses(), Waits::for_other_lanes) ||
               any_of(make_pointee_range(recursive), has_ordered_access)) {
      become_scalar("a loop waits on an atomic or volatile value");
    } else if (limit == 1) {
      // So few work-items have long runs.
      if (may_estimate_scalar() && !independent_loops(*plan_.item, optimizer_.analyses()).empty())
        plan_.loop_width = ScalarPlan(*plan_.item, 4 * native_width(), optimizer_).widen_loops();
      become_scalar(variant_.plan.width ? kForced : recursive.empty() ? "" : "its recursion needs the stack");
    } else {
      compare(limit);
    }
    if (variant_.plan.tiles) force_tiles(plan_.traversal, *variant_.plan.tiles);
    return std::move(plan_);
  }

 private:
  void become_lanes(WidthChoice choice) {
    for (Function* function : functions_) prepare_lanes(*function, optimizer_);
    plan_.choice = std::move(choice);
  }

  void become_scalar(const char* reason) {
    for (Function* function : functions_) prepare_scalar(*function, optimizer_);
    inline_loop_bodies(*plan_.item);
    plan_.choice = {1, reason};
  }

  [[nodiscard]] bool may_estimate_scalar() const {
    return functions_.size() == 1 && plan_.item->getInstructionCount() <= kMaxScalarCandidate &&
           none_of(instructions(*plan_.item), is_barrier);
  }

  void compare(unsigned limit) {
    Function& item = *plan_.item;
    ValueToValueMapTy copies;
    Function* scalar = !variant_.plan.width && may_estimate_scalar() ? CloneFunction(&item, copies) : nullptr;

    WidthModel model(item);
    VectorCost as_lane = measure_lanes(model);
    std::vector<WidthChoice> widths = model.rank(limit);
    if (may_join_rows()) try_joined_rows(limit, as_lane, widths);
    plan_.choice = variant_.plan.width && widths.front().width > 1 ? WidthChoice{limit, kForced} : widths.front();
    const bool rearranges = as_lane.rearranging >= as_lane.total / 4;
    if (scalar && rearranges) {
      ScalarPlan alone(*scalar, native_width(), optimizer_);
      // The estimate is for whole registers.
      if (alone.cost() < kScalarMargin * as_lane.total * std::max(1U, native_width() / limit)) {
        plan_.loop_width = alone.widen_loops();
        std::swap(plan_.item, scalar);
        functions_ = {plan_.item};
        become_scalar("lanes would spend their time on gathers, scatters or transposes");
      }
    }
    if (scalar) scalar->eraseFromParent();

    for (const WidthChoice& other : widths)
      if (other.width != plan_.choice.width && plan_.runners_up.size() < kMostOtherWidths)
        plan_.runners_up.push_back({.width = other.width});
    if ((rearranges || variant_.packs_groups) && plan_.choice.width > 1) plan_.runners_up.push_back({.width = 1});
    if (plan_.traversal.tile_height > 0) plan_.runners_up.push_back({.tiles = false});
    if (rearranges && variant_.lanes == abi::Lanes::rows)
      plan_.runners_up.push_back({.axis = variant_.axis == 0 ? 1 : 0});
  }

  [[nodiscard]] unsigned native_width() const { return VectorTarget::of(*plan_.item).register_bytes / 4; }

  [[nodiscard]] ShapeAnalysis shapes_of(Function& function) const {
    return {function, std::min(variant_.max_width, 4 * native_width()),
            may_be_steady() ? Scope::steady_vector : Scope::vector};
  }

  /// It then has two forms, which must not take long to compile.
  [[nodiscard]] bool may_be_steady() const {
    constexpr unsigned kMostInstructions = 400;
    const Function& item = *plan_.item;
    return functions_.size() == 1 && variant_.lanes == abi::Lanes::rows && variant_.checks == abi::Checks::none &&
           item.getInstructionCount() <= kMostInstructions && none_of(instructions(item), is_barrier) &&
           (!variant_.is_short_row || has_loops(item));
  }

  [[nodiscard]] bool may_join_rows() const {
    return may_be_steady() && !variant_.is_short_row && variant_.plan.tiles.value_or(true) &&
           plan_.traversal.tile_height > 0 && plan_.traversal.tile_width == 0;
  }

  void try_joined_rows(unsigned limit, VectorCost& as_lane, std::vector<WidthChoice>& widths) {
    // A row of its own keeps a work-item to one register of lanes, which leaves room for more rows.
    for (unsigned rows = walks_own_rows_ ? 8 : 4; rows > 1 && plan_.rows == 1; rows /= 2) {
      const JoinedRows joined = join_rows(*plan_.item, rows);
      if (!joined.function) return;
      const scope_exit erase_sketch([&] {
        optimizer_.analyses().clear();
        for (Function* sketch : {joined.function, joined.test}) sketch->eraseFromParent();
      });
      const ShapeAnalysis shapes = shapes_of(*joined.function);
      const Frequencies frequencies(*joined.function, shapes, optimizer_.analyses());
      const VectorCost cost = cost_as_lane(*joined.function, shapes, frequencies);
      if (cost.total / rows >= kJoiningMargin * as_lane.total) return;
      WidthModel model(*joined.function);
      if (walks_own_rows_) model.limit_streams(native_width(), kWalksOwnRows);
      model.add(*joined.function, shapes, frequencies, cost, 1);
      // Shorter vectors would use only part of each cache line that they load.
      if (model.widest_without_spills() < (walks_own_rows_ ? native_width() : kLanesOfLine)) continue;
      widths = model.rank(std::min(limit, model.widest_without_spills()));
      if (widths.front().width == model.widest_without_spills())
        widths.front().reason = "more would not fit the registers";
      as_lane = {.total = cost.total / rows, .rearranging = cost.rearranging / rows};
      plan_.rows = rows;
      plan_.is_steady = true;
    }
  }

  /// Returns the cost of the item function with its callees.
  VectorCost measure_lanes(WidthModel& model) {
    DenseMap<const Function*, double> runs{{plan_.item, 1}};
    VectorCost whole;
    for (Function* function : functions_) {
      prepare_lanes(*function, optimizer_);
      const ShapeAnalysis shapes = shapes_of(*function);
      plan_.is_steady = !shapes.assumed().empty();
      // Rows are often a power of two apart, and more of them would not fit the ways of a cache.
      walks_own_rows_ |= walks_own_rows(*function, shapes, optimizer_.analyses());
      if (walks_own_rows_) model.limit_streams(native_width(), kWalksOwnRows);
      const Frequencies frequencies(*function, shapes, optimizer_.analyses());
      VectorCost cost = cost_as_lane(*function, shapes, frequencies);
      add_column_walks(cost, *function, shapes, frequencies, optimizer_.analyses());
      const double times = runs.lookup(function);
      model.add(*function, shapes, frequencies, cost, times);
      whole.total += times * cost.total;
      whole.rearranging += times * cost.rearranging;
      for (const Instruction& instruction : instructions(*function))
        if (const Function* callee = callee_in(instruction))
          runs[callee] += times * frequencies.in_vector(*instruction.getParent());
      if (function == plan_.item)
        plan_.traversal = choose_traversal(*function, shapes, cost, variant_, optimizer_.analyses());
    }
    if (plan_.traversal.tile_width > 0 && !kernel_.observes_groups && variant_.plan.tiles.value_or(true))
      model.limit_streams(plan_.traversal.tile_width, "it reads or writes columns");
    return whole;
  }

  const abi::KernelInfo& kernel_;
  const abi::CpuVariant& variant_;
  Optimizer& optimizer_;
  SmallVector<Function*> functions_;
  bool walks_own_rows_ = false;
  Plan plan_;
};

}  // namespace

Plan make_plan(Function& item, const abi::KernelInfo& kernel, const abi::CpuVariant& variant, Optimizer& optimizer) {
  return Planner(item, kernel, variant, optimizer).run();
}

}  // namespace claro::compiler
