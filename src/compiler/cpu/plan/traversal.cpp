#include "compiler/cpu/plan/traversal.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/roles.h"
#include "compiler/vectorizer/annotations.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Another axis must save this much, since the kernel is compiled again for it.
constexpr double kWorthTurning = 0.7;
constexpr uint32_t kReusingRows = 16;

/// Analyses `item` as if the lanes lay along dimension `d`.
ShapeAnalysis shapes_along(Function& item, unsigned d, unsigned width) {
  const AttributeList original = item.getAttributes();
  LLVMContext& context = item.getContext();
  parameter_for(item, {Role::Kind::local_id, 0})->removeAttrs(AttributeMask().addAttribute(annotation::kConsecutive));
  parameter_for(item, {Role::Kind::local_id, d})->addAttr(Attribute::get(context, annotation::kConsecutive));
  for (const Role::Kind kind : {Role::Kind::local_id, Role::Kind::origin})
    parameter_for(item, {kind, d})->addAttr(Attribute::get(context, annotation::kAligned));
  const scope_exit restore([&] { item.setAttributes(original); });
  return {item, width};
}

void choose_tiles(Function& item, const ShapeAnalysis& along_x, const ShapeAnalysis& along_y,
                  abi::CpuTraversal& traversal) {
  // Each lane of a column access has a cache line of its own, often in one set, and a set has room for eight.
  constexpr uint32_t kColumns = 8, kColumnLength = 32;
  for (const Instruction& access : instructions(item)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (!pointer || is_private_variable(pointer)) continue;
    const Shape x = along_x.of(pointer), y = along_y.of(pointer);
    if (x.is_uniform() || !y.has_base()) continue;
    if (y.stride != 0 && !x.is_strided()) {
      traversal.tile_width = kColumns;
      traversal.tile_height = kColumnLength;
      return;
    }
    // Every row reads the same data, as in a product of matrices.
    if (y.stride == 0 && along_x.schedule().step(access.getParent()).loop) traversal.tile_height = kReusingRows;
  }
}

}  // namespace

abi::CpuTraversal choose_traversal(Function& item, const ShapeAnalysis& shapes, const VectorCost& now,
                                   const abi::CpuVariant& variant, FunctionAnalysisManager& analyses) {
  abi::CpuTraversal traversal{.best_axis = variant.axis};
  if (variant.lanes != abi::Lanes::rows) return traversal;
  if (now.rearranging == 0 && shapes.schedule().loops().empty()) return traversal;
  double best = kWorthTurning * now.total;
  for (const unsigned d : {1U, 2U}) {
    if (parameter_for(item, {Role::Kind::local_id, d})->use_empty()) continue;
    const ShapeAnalysis turned = shapes_along(item, d, shapes.width());
    if (d == 1) choose_tiles(item, shapes, turned, traversal);
    // Along y more may be uniform, but only fewer gathers are a sure gain.
    const VectorCost cost = cost_as_lane(item, turned, Frequencies(item, turned, analyses));
    if (const double total = now.total - now.rearranging + cost.rearranging;
        variant.axis == 0 && total < best && cost.total < now.total) {
      best = total;
      traversal.best_axis = d;
    }
  }
  return traversal;
}

void force_tiles(abi::CpuTraversal& traversal, bool has_tiles) {
  if (!has_tiles) traversal = {.best_axis = traversal.best_axis};
  if (has_tiles && traversal.tile_height == 0) traversal.tile_height = kReusingRows;
}

}  // namespace claro::compiler
