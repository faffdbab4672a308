#include "compiler/cpu/small_arrays.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/KnownBits.h>

#include <numeric>

#include "abi/cpu_kernel.h"
#include "compiler/cpu/plan/cost.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr int64_t kMostBytes = 256;
/// In one function. A choice that seldom runs costs next to nothing by the estimate, but takes as long to compile.
constexpr size_t kMostChoices = 1024;

/// A load or store at `constant` bytes into an array, plus each index times its scale.
struct ElementAccess {
  Instruction* instruction;
  SmallMapVector<Value*, APInt, 4> scales;
  APInt constant = APInt(64, 0);

  /// The offsets within `array` that it may have.
  [[nodiscard]] SmallVector<int64_t, 16> places(const AllocaInst& array) const {
    const DataLayout& layout = array.getDataLayout();
    int64_t step = 0;
    for (const auto& [index, scale] : scales)
      step =
          std::gcd(step, scale.getSExtValue() << std::min(computeKnownBits(index, layout).countMinTrailingZeros(), 8U));
    const auto size = static_cast<int64_t>(layout.getTypeStoreSize(getLoadStoreType(instruction)));
    const auto end = static_cast<int64_t>(*array.getAllocationSize(layout));
    SmallVector<int64_t, 16> offsets;
    for (int64_t at = mod(constant.getSExtValue(), step); at + size <= end; at += step) offsets.push_back(at);
    return offsets;
  }
};

/// Adds the accesses through `pointer`, which lies at `so_far`. Returns false if anything else is done with it.
bool find_accesses(Value& pointer, const ElementAccess& so_far, SmallVectorImpl<ElementAccess>& accesses) {
  const auto is_moderate = [](const APInt& scale) { return !scale.isZero() && scale.isSignedIntN(24); };
  return all_of(pointer.users(), [&](User* user) {
    ElementAccess access = so_far;
    access.instruction = cast<Instruction>(user);
    if (auto* step = dyn_cast<GEPOperator>(user))
      return step->isInBounds() && step->getType()->isPointerTy() &&
             step->collectOffset(access.instruction->getDataLayout(), 64, access.scales, access.constant) &&
             access.constant.isSignedIntN(24) && all_of(make_second_range(access.scales), is_moderate) &&
             find_accesses(*step, access, accesses);
    if (!isa<LoadInst, StoreInst>(user)) return access.instruction->isLifetimeStartOrEnd();
    accesses.push_back(access);
    return !access.instruction->isAtomic() && !access.instruction->isVolatile() &&
           !getLoadStoreType(user)->isAggregateType() && !(isa<StoreInst>(user) && user->getOperand(0) == &pointer);
  });
}

/// Returns what a load gives.
Value* choose(const ElementAccess& access, AllocaInst& array) {
  IRBuilder<> builder(access.instruction);
  int64_t unit = 0;
  for (const APInt& scale : make_second_range(access.scales)) unit = std::gcd(unit, scale.getSExtValue());
  const auto in_units = [&](int64_t bytes) { return ConstantInt::getSigned(builder.getInt32Ty(), bytes / unit); };
  Value* position = in_units(0);
  for (const auto& [index, scale] : access.scales)
    position = builder.CreateAdd(
        builder.CreateMul(builder.CreateSExtOrTrunc(index, builder.getInt32Ty()), in_units(scale.getSExtValue())),
        position);

  Type* type = getLoadStoreType(access.instruction);
  auto* store = dyn_cast<StoreInst>(access.instruction);
  Value* chosen = nullptr;
  for (const int64_t offset : access.places(array)) {
    Value* is_here = builder.CreateICmpEQ(position, in_units(offset - access.constant.getSExtValue()));
    Value* place = builder.CreateInBoundsPtrAdd(&array, builder.getInt64(offset));
    const Align alignment = commonAlignment(array.getAlign(), offset);
    Value* element = builder.CreateAlignedLoad(type, place, alignment);
    if (store)
      builder.CreateAlignedStore(builder.CreateSelect(is_here, store->getValueOperand(), element), place, alignment);
    else
      chosen = chosen ? builder.CreateSelect(is_here, element, chosen) : element;
  }
  return chosen;
}

/// Empty unless all that is done with `array` is to access it, each time at one of a few places that do not overlap.
SmallVector<ElementAccess> accesses_of(AllocaInst& array) {
  SmallVector<ElementAccess> accesses;
  if (*array.getAllocationSize(array.getDataLayout()) > kMostBytes || !find_accesses(array, {}, accesses)) return {};
  const auto has_places = [&](const ElementAccess& access) {
    if (access.scales.empty()) return true;
    const SmallVector<int64_t, 16> places = access.places(array);
    const uint64_t size = array.getDataLayout().getTypeStoreSize(getLoadStoreType(access.instruction));
    return places.size() == 1 || (places.size() > 1 && std::cmp_greater_equal(places[1] - places[0], size));
  };
  return all_of(accesses, has_places) ? accesses : SmallVector<ElementAccess>();
}

}  // namespace

bool choose_among_elements(Function& item, FunctionAnalysisManager& analyses) {
  SmallVector<std::pair<AllocaInst*, SmallVector<ElementAccess>>, 2> arrays;
  for (Instruction& each : item.getEntryBlock())
    if (auto* array = dyn_cast<AllocaInst>(&each))
      if (SmallVector<ElementAccess> accesses = accesses_of(*array); !accesses.empty())
        arrays.emplace_back(array, std::move(accesses));
  if (arrays.empty()) return false;
  const ShapeAnalysis shapes(item, abi::kUsualMaxWidth);
  const Frequencies frequencies(item, shapes, analyses);
  size_t choices_left = kMostChoices;
  erase_if(arrays, [&](const auto& candidate) {
    const auto& [array, accesses] = candidate;
    double saved = 0;
    size_t all_choices = 0;
    bool has_index = false;
    for (const ElementAccess& access : accesses) {
      const size_t choices = access.scales.empty() ? 0 : access.places(*array).size();
      all_choices += choices;
      has_index |= choices > 0 && !shapes.of(getLoadStorePointerOperand(access.instruction)).is_uniform();
      saved += frequencies.in_vector(*access.instruction->getParent()) *
               (cost_in_memory(*access.instruction, shapes) - cost_in_registers(*access.instruction, choices));
    }
    if (!has_index || saved <= 0 || all_choices > choices_left) return true;
    choices_left -= all_choices;
    return false;
  });
  // A load may give another access its index, so all stay until the end.
  SmallVector<std::pair<Instruction*, Value*>> replaced;
  for (const auto& [array, accesses] : arrays)
    for (const ElementAccess& access : accesses)
      if (!access.scales.empty()) replaced.emplace_back(access.instruction, choose(access, *array));
  for (const auto [access, chosen] : replaced) {
    if (chosen) access->replaceAllUsesWith(chosen);
    access->eraseFromParent();
  }
  return !arrays.empty();
}

}  // namespace claro::compiler
