#include "compiler/lowering/debug_lines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "abi/debugging.h"
#include "compiler/lowering/source_lines.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kLevelFlag = "claro-debug-level", kUnits = "llvm.dbg.cu";

/// The same in every kind of scope that has them.
constexpr unsigned kFileOperand = 0, kScopeOperand = 1, kNameOperand = 2;

/// Those of SPIR-V have lines only within them.
bool has_place(const DISubprogram& subprogram) { return subprogram.getLine() != 0; }

/// Null unless `kernel` only calls a function that has its code.
Function* body_of(Function& kernel) {
  if (!is_kernel(kernel) || !kernel.getSubprogram()) return nullptr;
  for (Instruction& instruction : instructions(kernel)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    Function* callee = call ? call->getCalledFunction() : nullptr;
    if (callee && !callee->isDeclaration() && callee->getSubprogram() &&
        (callee->getName().starts_with(kKernelBodyPrefix) || !has_place(*kernel.getSubprogram())))
      return callee;
  }
  return nullptr;
}

void rename(DISubprogram& subprogram, StringRef name) {
  subprogram.replaceOperandWith(kNameOperand, MDString::get(subprogram.getContext(), name));
}

/// Null if there is none.
const DILocation* first_line_of(const Function& function) {
  for (const Instruction& instruction : instructions(function)) {
    const DILocation* location = instruction.getDebugLoc();
    while (location && location->getInlinedAt()) location = location->getInlinedAt();
    if (location && location->getLine() != 0) return location;
  }
  return nullptr;
}

/// The text of `file` as `#line` directives in `source` number it.
std::string text_as_numbered(StringRef source, StringRef file) {
  constexpr unsigned kMostLines = 1 << 22;
  SmallVector<StringRef, 0> lines;
  const bool has_directives = for_each_numbered_line(source, file, [&](unsigned number, StringRef line) {
    if (number == 0 || number > kMostLines) return;
    if (lines.size() < number) lines.resize(number);
    lines[number - 1] = line;
  });
  return has_directives ? llvm::join(lines, "\n") : source.str();
}

}  // namespace

void set_debug_level(Module& module, DebugLevel level) {
  module.setModuleFlag(Module::Max, kLevelFlag, static_cast<uint32_t>(level));
}

DebugLevel debug_level(const Module& module) {
  const auto* level = mdconst::extract_or_null<ConstantInt>(module.getModuleFlag(kLevelFlag));
  return level && module.getNamedMetadata(kUnits) ? static_cast<DebugLevel>(level->getZExtValue()) : DebugLevel::none;
}

void drop_wrapper_locations(Module& module) {
  for (Function& function : module) {
    Function* body = body_of(function);
    if (body) rename(*body->getSubprogram(), function.getSubprogram()->getName());
    if (body || function.isDeclaration()) stripDebugInfo(function);
  }
}

void prepare_lines(Module& module, DICompileUnit::DebugEmissionKind kind) {
  DebugInfoFinder found;
  found.processModule(module);
  NamedMDNode& units = *module.getNamedMetadata(kUnits);
  const auto& first = *cast<DICompileUnit>(units.getOperand(0));
  DIFile* file = first.getFile();
  SmallVector<Metadata*> macros;
  for (const MDNode* each : units.operands()) append_range(macros, cast<DICompileUnit>(each)->getMacros());
  for (Function& function : module) {
    if (function.getSubprogram()) file = function.getSubprogram()->getFile();
    for (Instruction& instruction : instructions(function)) instruction.dropDbgRecords();
  }

  const DISourceLanguageName language = first.getSourceLanguage();
  units.clearOperands();
  DICompileUnit* unit =
      DIBuilder(module).createCompileUnit(language, file, "Claro", /*isOptimized=*/false, "", 0, "", kind, 0, false,
                                          false, DICompileUnit::DebugNameTableKind::None);
  if (kind == DICompileUnit::FullDebug && !macros.empty())
    unit->replaceMacros(MDTuple::get(module.getContext(), macros));
  for (DISubprogram* subprogram : found.subprograms()) {
    if (!subprogram->isDefinition()) continue;
    subprogram->replaceUnit(unit);
    subprogram->replaceLinkageName(nullptr);
    subprogram->replaceRetainedNodes({});
    // Without the id that makes it a symbol of its own.
    if (!has_place(*subprogram)) rename(*subprogram, subprogram->getName().rsplit('.').first);
  }
  // The function that has such a type will have another subprogram.
  for (DIType* type : found.types())
    if (isa_and_nonnull<DILocalScope>(type->getScope())) type->replaceOperandWith(kScopeOperand, nullptr);
  for (GlobalVariable& variable : module.globals()) variable.eraseMetadata(LLVMContext::MD_dbg);
}

DICompileUnit& debug_unit(const Module& module) {
  return *cast<DICompileUnit>(module.getNamedMetadata(kUnits)->getOperand(0));
}

void detach_debug_info(Module& module) {
  if (debug_level(module) == DebugLevel::none) return void(StripDebugInfo(module));
  for (Function& function : module) function.setSubprogram(nullptr);
}

uint32_t SourceFiles::add(DIScope& scope) {
  const DIFile* file = scope.getFile();
  const auto [known, is_new] = numbers_.try_emplace(file);
  if (is_new) {
    abi::SourceFile source{file->getFilename().str(),
                           text_as_numbered(file->getSource().value_or(""), file->getFilename())};
    const auto is_same = [&](const abi::SourceFile& each) { return each.fields(each) == source.fields(source); };
    known->second = find_if(list_, is_same) - list_.begin();
    if (known->second == list_.size()) list_.push_back(std::move(source));
  }
  const uint32_t number = known->second;
  if (number == renamed_.size()) {
    renamed_.push_back(DIFile::get(scope.getContext(), abi::path_placeholder(number), ""));
    numbers_[renamed_.back()] = number;
  }
  scope.replaceOperandWith(kFileOperand, renamed_[number]);
  return number;
}

const DISubprogram* FunctionScopes::origin_of(const Function& function) {
  for (const Instruction& instruction : instructions(function))
    if (const DILocation* location = instruction.getDebugLoc()) return location->getInlinedAtScope()->getSubprogram();
  return nullptr;
}

FunctionScopes::FunctionScopes(Function& function, SourceFiles& files) : files_(files) {
  const DISubprogram& origin = *origin_of(function);
  const DILocation* first = has_place(origin) ? nullptr : first_line_of(function);
  outermost_ = subprogram_ = DISubprogram::getDistinct(
      function.getContext(), nullptr, origin.getName(), "", first ? first->getFile() : origin.getFile(),
      first ? first->getLine() : origin.getLine(), origin.getType(), first ? first->getLine() : origin.getScopeLine(),
      nullptr, 0, 0, DINode::FlagPrototyped, DISubprogram::SPFlagDefinition, &debug_unit(*function.getParent()));
  files_.add(*subprogram_);
  function.setSubprogram(subprogram_);
}

void FunctionScopes::begin_copy() {
  moved_.clear();
  outermost_ = DILexicalBlock::getDistinct(subprogram_->getContext(), subprogram_, subprogram_->getFile(),
                                           subprogram_->getLine(), 0);
}

DILocalScope* FunctionScopes::moved(DILocalScope* scope, bool is_inlined) {
  auto* block = dyn_cast<DILexicalBlockBase>(scope);
  if (is_inlined) {
    files_.add(*scope);
    if (block) moved(block->getScope(), true);
    return scope;
  }
  if (!block) return outermost_;
  if (MDNode* known = moved_.lookup(block)) return cast<DILocalScope>(known);
  TempMDNode copy = block->clone();
  cast<DILexicalBlockBase>(*copy).replaceScope(moved(block->getScope(), false));
  auto* own = cast<DILocalScope>(MDNode::replaceWithDistinct(std::move(copy)));
  files_.add(*own);
  moved_[block] = own;
  return own;
}

DILocation* FunctionScopes::moved(DILocation* location) {
  if (MDNode* known = moved_.lookup(location)) return cast<DILocation>(known);
  DILocation* caller = location->getInlinedAt() ? moved(location->getInlinedAt()) : nullptr;
  DILocalScope* scope = moved(location->getScope(), caller != nullptr);
  LLVMContext& context = location->getContext();
  const unsigned line = location->getLine(), column = location->getColumn();
  DILocation* own = location->isDistinct() ? DILocation::getDistinct(context, line, column, scope, caller)
                                           : DILocation::get(context, line, column, scope, caller);
  moved_[location] = own;
  return own;
}

void FunctionScopes::move(Instruction& instruction) {
  updateLoopMetadataDebugLocations(instruction, [](Metadata* each) { return isa<DILocation>(each) ? nullptr : each; });
  DILocation* location = instruction.getDebugLoc();
  // A built-in that SPIR-V calls, or code that was merged from two lines, goes with what comes before it.
  while (location && location->getLine() == 0) location = location->getInlinedAt();
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (location)
    instruction.setDebugLoc(moved(location));
  else if (call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
    instruction.setDebugLoc(DILocation::get(instruction.getContext(), 0, 0, outermost_));  // LLVM asks for one
  else
    instruction.setDebugLoc({});
}

void attach_lines(Module& module, SourceFiles& files) {
  files.add(debug_unit(module));
  for (Function& function : module) {
    if (!FunctionScopes::origin_of(function)) continue;
    FunctionScopes scopes(function, files);
    for (Instruction& instruction : instructions(function)) scopes.move(instruction);
  }
}

}  // namespace claro::compiler
