#include "compiler/cpu/prefetch.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "abi/primitives.h"
#include "compiler/cpu/memory_walks.h"
#include "compiler/cpu/roles.h"
#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr int64_t kStridesAhead = 4;

const Argument* parameter_in(const SCEV* term) {
  const auto* unknown = dyn_cast<SCEVUnknown>(term);
  const auto* parameter = unknown ? dyn_cast<Argument>(unknown->getValue()) : nullptr;
  return parameter && has_role(*parameter) ? parameter : nullptr;
}

bool mentions(const SCEV* expression, std::initializer_list<Role::Kind> kinds) {
  return SCEVExprContains(expression, [&](const SCEV* term) {
    return parameter_in(term) && is_contained(kinds, Role::of(*parameter_in(term)).kind);
  });
}

/// Whether it is worked out from the launch and the arguments alone.
bool is_fixed(const SCEV* expression) {
  return !mentions(expression, {Role::Kind::local_id}) && !SCEVExprContains(expression, [](const SCEV* term) {
    return isa<SCEVAddRecExpr>(term) || (isa<SCEVUnknown>(term) && !parameter_in(term));
  });
}

class Prefetcher {
 public:
  Prefetcher(Function& item, FunctionAnalysisManager& analyses)
      : item_(item),
        loops_(analyses.getResult<LoopAnalysis>(item)),
        evolution_(analyses.getResult<ScalarEvolutionAnalysis>(item)) {
    for (Instruction& instruction : instructions(item)) {
      if (!is_barrier(instruction)) continue;
      has_barrier_ = true;
      for (const Loop* loop = loops_[instruction.getParent()]; loop; loop = loop->getParentLoop())
        with_barrier_.insert(loop);
    }
  }

  void run() {
    SCEVExpander expander(evolution_, "ahead");
    for (Instruction& access : instructions(item_)) {
      if (!isa<LoadInst>(access) || !is_plain_access(access) ||
          getLoadStoreAddressSpace(&access) != static_cast<unsigned>(abi::AddressSpace::global))
        continue;
      const SCEV* distance = distance_ahead(access);
      if (!distance || distance->isZero() || !is_fixed(distance) || !expander.isSafeToExpandAt(distance, &access))
        continue;
      IRBuilder<> builder(&access);
      Value* bytes =
          builder.CreateSExt(expander.expandCodeFor(distance, distance->getType(), &access), builder.getInt64Ty());
      Value* later = builder.CreatePtrAdd(getLoadStorePointerOperand(&access), bytes);
      // To read, into all caches, as data.
      builder.CreateIntrinsic(Intrinsic::prefetch, {later->getType()},
                              {later, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
    }
  }

 private:
  const SCEV* distance_ahead(Instruction& access) {
    for (const Loop* loop = loops_[access.getParent()]; loop; loop = loop->getParentLoop()) {
      const SCEVAddRecExpr* walk = walk_of(access, *loop, evolution_);
      const SCEV* step = walk ? walk->getStepRecurrence(evolution_) : nullptr;
      if (with_barrier_.contains(loop)) return step;
      if (step && mentions(step, {Role::Kind::global_size, Role::Kind::group_count}))
        return evolution_.getMulExpr(step, evolution_.getConstant(step->getType(), kStridesAhead));
    }
    return has_barrier_ ? distance_to_next_group(access) : nullptr;
  }

  const SCEV* distance_to_next_group(Instruction& access) {
    const SCEV* here = short_offset_of(getLoadStorePointerOperand(&access), evolution_);
    if (!here) return nullptr;
    Argument *group = parameter_for(item_, {Role::Kind::group_id}),
             *origin = parameter_for(item_, {Role::Kind::origin});
    const SCEV* size = evolution_.getZeroExtendExpr(evolution_.getSCEV(parameter_for(item_, {Role::Kind::local_size})),
                                                    origin->getType());
    ValueToSCEVMapTy next{
        {group, evolution_.getAddExpr(evolution_.getSCEV(group), evolution_.getOne(group->getType()))},
        {origin, evolution_.getAddExpr(evolution_.getSCEV(origin), size)}};
    return evolution_.getMinusSCEV(SCEVParameterRewriter::rewrite(here, evolution_, next), here);
  }

  Function& item_;
  const LoopInfo& loops_;
  ScalarEvolution& evolution_;
  bool has_barrier_ = false;
  SmallPtrSet<const Loop*, 4> with_barrier_;
};

}  // namespace

void add_prefetches(Function& item, FunctionAnalysisManager& analyses) { Prefetcher(item, analyses).run(); }

}  // namespace claro::compiler
