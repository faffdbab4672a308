#include "compiler/spirv/lines.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

namespace claro::compiler::spirv {
namespace {

// SPV_KHR_relaxed_extended_instruction, which Debian's headers lack.
constexpr auto kExtInstWithForwardReferences = static_cast<Op>(4433);

bool is_extended(Op opcode) { return opcode == Op::OpExtInst || opcode == kExtInstWithForwardReferences; }

bool is_line(const Instruction& instruction, const Annotations& annotations) {
  if (!is_extended(instruction.opcode)) return instruction.opcode == Op::OpLine;
  bool result = false;
  blame(instruction, [&] {
    Operands operands(instruction.operands);
    read_heading(Op::OpExtInst, operands);
    result = annotations.instruction_set(operands.id()) == InstructionSet::debug_with_ids &&
             operands.word() == NonSemanticShaderDebugInfo100DebugLine;
  });
  return result;
}

}  // namespace

Lines::Lines(Translation& translation, Instructions module) : translation_(translation) {
  if (llvm::none_of(module, [&](const Instruction& each) { return is_line(each, translation.annotations); })) return;
  llvm::DIBuilder& builder = builder_.emplace(translation.module);
  unit_ = builder.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_OpenCL),
                                    builder.createFile("<SPIR-V>", ""), "", /*isOptimized=*/true, "", 0, "",
                                    llvm::DICompileUnit::NoDebug);
  translation.module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
}

bool Lines::read(const Instruction& instruction) {
  Operands operands(instruction.operands);
  if (is_extended(instruction.opcode)) {
    const Id result = read_heading(Op::OpExtInst, operands).result;
    const InstructionSet set = translation_.annotations.instruction_set(operands.id());
    if (set == InstructionSet::opencl || set == InstructionSet::unknown) return false;
    if (set != InstructionSet::without_effect) read_extended(result, set, operands);
    return true;
  }
  switch (instruction.opcode) {
    case Op::OpLine: {
      const Id source = operands.id();
      const uint32_t line = operands.word();
      move_to(source, line, operands.word());
      return true;
    }
    case Op::OpNoLine:
      forget();
      return true;
    case Op::OpSource:
      read_source(operands);
      return true;
    case Op::OpSourceContinued:
      if (last_source_ && translation_.settings.keeps_source) sources_[last_source_].text += operands.text();
      return true;
    default:
      return false;
  }
}

void Lines::read_source(Operands operands) {
  operands.word();  // the language and its version
  operands.word();
  last_source_ = operands.has_more() ? operands.id() : 0;
  if (operands.has_more() && translation_.settings.keeps_source) sources_[last_source_].text = operands.text();
}

/// The two sets agree on the number and the operands of DebugSource.
void Lines::read_extended(Id result, InstructionSet set, Operands operands) {
  const uint32_t kind = operands.word();
  const auto add_text = [&] {
    constexpr size_t kLongestSource = size_t{16} << 20;
    if (!last_source_ || !operands.has_more() || !translation_.settings.keeps_source) return;
    if (std::string& text = sources_[last_source_].text; text.size() < kLongestSource)
      text += translation_.annotations.string(operands.id());
  };
  if (kind == NonSemanticShaderDebugInfo100DebugSource) {
    last_source_ = names_of_sources_[result] = operands.id();
    if (sources_[last_source_].text.empty()) add_text();
  } else if (set != InstructionSet::debug_with_ids) {
    return;
  } else if (kind == NonSemanticShaderDebugInfo100DebugSourceContinued) {
    add_text();
  } else if (kind == NonSemanticShaderDebugInfo100DebugNoLine) {
    forget();
  } else if (kind == NonSemanticShaderDebugInfo100DebugLine) {
    const Id source = operands.id();
    const uint32_t line = number(operands.id());
    operands.id();  // the last line
    move_to(names_of_sources_.lookup_or(source, source), line, number(operands.id()));
  }
}

uint32_t Lines::number(Id constant) const {
  const auto* value = llvm::dyn_cast_or_null<llvm::ConstantInt>(translation_.definitions.find_value(constant).value);
  return value ? value->getLimitedValue(UINT32_MAX) : 0;
}

llvm::DIFile* Lines::file_of(Id source) {
  Source& found = sources_[source];
  if (!found.file)
    found.file =
        llvm::DIFile::get(translation_.module.getContext(), translation_.annotations.string(source), "", std::nullopt,
                          found.text.empty() ? std::nullopt : std::optional<llvm::StringRef>(found.text));
  return found.file;
}

void Lines::move_to(Id source, uint32_t line, uint32_t column) {
  if (!function_) return;
  llvm::LLVMContext& context = function_->getContext();
  llvm::DIFile* file = file_of(source);
  llvm::DILocalScope* scope = llvm::DILexicalBlockFile::get(context, function_, file, 0);
  translation_.builder.SetCurrentDebugLocation(llvm::DILocation::get(context, line, column, scope));
}

void Lines::forget() {
  if (function_)
    translation_.builder.SetCurrentDebugLocation(llvm::DILocation::get(function_->getContext(), 0, 0, function_));
}

void Lines::enter(llvm::Function& function) {
  if (!builder_) return;
  llvm::DIFile* file = unit_->getFile();
  function_ = builder_->createFunction(file, function.getName(), "", file, 0,
                                       builder_->createSubroutineType(builder_->getOrCreateTypeArray({})), 0,
                                       llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
  function.setSubprogram(function_);
  forget();
}

void Lines::finish() {
  if (builder_) builder_->finalize();
}

}  // namespace claro::compiler::spirv
