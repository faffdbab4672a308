#include "compiler/cpu/debug/debug_info.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>

#include "compiler/common/generate_code.h"
#include "compiler/common/ir.h"
#include "compiler/cpu/debug/stops.h"
#include "compiler/cpu/private_memory.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// void (): gives code to a line that would have none, such as a barrier's or a function's last.
constexpr std::string_view kLineMark = "__claro_line";
/// void (BaseValues...): starts a copy of a region or of a callee. The call's attribute of this name is the region.
constexpr std::string_view kStartMark = "__claro_start";
/// Of an instruction: !{i32 its place in the item function}.
constexpr StringLiteral kPlace = "claro.place";

void mark_line(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  builder.CreateCall(declare_opaque(*instruction.getModule(), kLineMark, builder.getVoidTy(), {}));
}

void mark_start(Function& function, unsigned region) {
  const BaseValues bases = bases_of(function);
  Instruction* first = &function.getEntryBlock().front();
  IRBuilder<> builder(first == bases.back() ? first->getNextNode() : first);
  builder.SetCurrentDebugLocation({});
  builder.CreateCall(declare_opaque(*function.getParent(), kStartMark, builder.getVoidTy(), bases), bases)
      ->addFnAttr(Attribute::get(function.getContext(), kStartMark, utostr(region)));
}

/// A work-item is at a barrier's line before it waits, and not again when it goes on.
void mark_barrier(Instruction& barrier) {
  mark_line(barrier);
  for (Instruction* next = barrier.getNextNode(); next && next->getDebugLoc() == barrier.getDebugLoc();
       next = next->getNextNode())
    next->setDebugLoc({});
}

/// A store happens once for a vector, where a call would for each lane.
void lower_line_marks(Function& item) {
  Function* mark = item.getParent()->getFunction(kLineMark);
  if (!mark) return;
  const uint64_t unread = reserve_private_memory(item, 1, Align(1));
  for (User* user : make_early_inc_range(mark->users())) {
    auto* call = cast<Instruction>(user);
    IRBuilder<> builder(call);
    Value* arena = bases_of(*call->getFunction())[static_cast<size_t>(Base::private_memory)];
    builder.CreateStore(builder.getInt8(0), builder.CreatePtrAdd(arena, builder.getInt64(unread)));
    call->eraseFromParent();
  }
}

/// The first block stays first. One that has no key stays behind the one before it.
void sort_blocks(Function& function, function_ref<std::optional<unsigned>(const Instruction&)> key_of) {
  std::multimap<unsigned, BasicBlock*> order;
  unsigned key = 0;
  for (BasicBlock& block : drop_begin(function)) {
    for (const Instruction& instruction : block) key = key_of(instruction).value_or(key);
    order.emplace(key, &block);
  }
  for (BasicBlock* block : make_second_range(order))
    if (block != &function.back()) block->moveAfter(&function.back());
}

std::optional<unsigned> region_started_by(const Instruction& instruction) {
  unsigned region = 0;
  if (!calls_primitive(instruction, kStartMark)) return std::nullopt;
  cast<CallInst>(instruction).getFnAttr(kStartMark).getValueAsString().getAsInteger(10, region);
  return region;
}

void make_steppable(Function& function, bool is_entry, const Variables& variables, SourceFiles& files) {
  // A debugger breaks on a function at the first line that it finds in it.
  if (is_entry) sort_blocks(function, region_started_by);
  function.addFnAttr("frame-pointer", "all");
  const auto body = to_vector(make_pointer_range(instructions(function)));
  FunctionScopes scopes(function, files);
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  builder.SetCurrentDebugLocation({});
  BaseValues slots;
  for (Value*& slot : slots) slot = builder.CreateAlloca(builder.getPtrTy());
  Variables::Declarations declarations(variables, scopes, slots);

  Stops stops(function, slots[static_cast<size_t>(Base::private_memory)], variables.work_item().offset,
              variables.width());
  bool starts_item = false;
  for (Instruction* instruction : body) {
    if (const std::optional<unsigned> region = region_started_by(*instruction)) {
      scopes.begin_copy();
      declarations.begin_copy();
      starts_item = is_entry && *region == 0;
      builder.SetInsertPoint(instruction);
      builder.SetCurrentDebugLocation({});
      for (const auto [index, slot] : enumerate(slots)) builder.CreateStore(instruction->getOperand(index), slot);
      instruction->eraseFromParent();
      continue;
    }
    declarations.add(instruction->getDebugLoc());
    scopes.move(*instruction);
    const bool has_line = instruction->getDebugLoc() && instruction->getDebugLoc().getLine() != 0;
    if (has_line && !isa<PHINode>(instruction) && std::exchange(starts_item, false))
      stops.if_watched(*instruction, scopes.outermost());
    stops.if_found_by(*instruction);
  }
}

template <bool IsChecked>
void prepare(Module& module) {
  if (debug_level(module) == DebugLevel::none) return;
  drop_wrapper_locations(module);
  if (is_steppable(module)) {
    for (Function* function : to_vector(make_pointer_range(module)))
      for (BasicBlock& block : *function)
        if (Instruction* last = block.getTerminator(); isa<ReturnInst>(last) && last->getDebugLoc()) mark_line(*last);
    pin_variables(module, IsChecked);
  }
  prepare_lines(module, DICompileUnit::FullDebug);
  // The driver writes paths over strings, which earlier versions keep within the line table.
  module.setModuleFlag(Module::Max, "Dwarf Version", 5U);
}

}  // namespace

DebugInfo::DebugInfo(Module& module, const abi::KernelInfo& kernel) {
  if (!is_steppable(module)) return;
  if (kernel.is_unoptimized)
    variables_.emplace(module);
  else
    set_debug_level(module, DebugLevel::lines);
}

DebugInfo::Preparation DebugInfo::preparation(bool is_checked) { return is_checked ? prepare<true> : prepare<false>; }

void DebugInfo::locate_variables(Function& item, unsigned width) {
  if (!variables_) return;
  Module& module = *item.getParent();
  variables_->locate(module, width);
  for (Function* function : to_vector(make_pointer_range(module)))
    if (is_callee(*function) && !function->isDeclaration()) mark_start(*function, 0);
  for (Instruction& instruction : instructions(item))
    if (is_barrier(instruction)) mark_barrier(instruction);
  lower_line_marks(item);
  IRBuilder<> builder(item.getContext());
  for (const auto& [place, instruction] : enumerate(instructions(item)))
    instruction.setMetadata(kPlace, MDNode::get(item.getContext(), ConstantAsMetadata::get(builder.getInt32(place))));
}

void DebugInfo::mark_regions(const Regions& regions) const {
  if (!variables_) return;
  for (const auto [index, region] : enumerate(regions.list)) {
    // In the order of the source an inlined function is in one piece, which a debugger needs to step through it.
    sort_blocks(*region.function, [](const Instruction& instruction) -> std::optional<unsigned> {
      const MDNode* place = instruction.getMetadata(kPlace);
      if (!place) return std::nullopt;
      return mdconst::extract<ConstantInt>(place->getOperand(0))->getZExtValue();
    });
    mark_start(*region.function, index);
  }
}

std::optional<abi::LineTable> DebugInfo::complete(Function& entry, const Remarks& remarks, StringRef summary) {
  Module& module = *entry.getParent();
  if (debug_level(module) == DebugLevel::none) return std::nullopt;
  SourceFiles files;
  if (variables_) {
    for (Function* function : to_vector(make_pointer_range(module))) {
      if (FunctionScopes::origin_of(*function)) make_steppable(*function, function == &entry, *variables_, files);
      for (Instruction& instruction : make_early_inc_range(instructions(*function)))
        if (region_started_by(instruction)) instruction.eraseFromParent();
    }
    variables_->complete_unit(module, files);
  } else {
    attach_lines(module, files);
  }
  verify(module, "adding debug information");

  DISubprogram* kernel = entry.getSubprogram();
  const abi::FileLine own = kernel ? abi::FileLine{files.add(*kernel), kernel->getLine()} : abi::FileLine();
  abi::LineTable table{.rows = {{0, own}}};
  for (const StringRef line : split(summary.rtrim(), '\n'))
    table.remarks.push_back({own, line.split("': ").second.str()});
  std::set<std::pair<abi::FileLine, std::string_view>> located;
  for (const auto& [location, text] : remarks.located())
    if (location->getLine() != 0)
      located.emplace(abi::FileLine{files.add(*location->getScope()), location->getLine()}, text);
  for (const auto& [line, text] : located) table.remarks.push_back({line, std::string(text)});
  table.files = files.list();
  return table;
}

}  // namespace claro::compiler
