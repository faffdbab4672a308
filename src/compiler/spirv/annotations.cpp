#include "compiler/spirv/annotations.h"

#include <llvm/ADT/STLExtras.h>

namespace claro::compiler::spirv {
namespace {

using spv::Decoration;

constexpr uint32_t kAttributeBits = 32;
/// HostAccessINTEL, which Debian's headers lack, and its number in the extension's draft.
constexpr Decoration kHostAccess[] = {Decoration{6188}, Decoration{6147}};

bool has_effect(Decoration kind) {
  using enum Decoration;
  return llvm::is_contained(
      {CPacked, BuiltIn, Restrict, Volatile, Constant, SaturatedConversion, FPRoundingMode, FPFastMathMode,
       LinkageAttributes, NoContraction, Alignment, AlignmentId, NoSignedWrap, NoUnsignedWrap},
      kind);
}

InstructionSet set_named(llvm::StringRef name) {
  if (name == "OpenCL.std") return InstructionSet::opencl;
  if (name == "OpenCL.DebugInfo.100") return InstructionSet::debug_with_literals;
  if (name.starts_with("NonSemantic.Shader.DebugInfo.")) return InstructionSet::debug_with_ids;
  const bool is_idle = name.starts_with("NonSemantic.") || name == "DebugInfo" || name == "SPIRV.debug";
  return is_idle ? InstructionSet::without_effect : InstructionSet::unknown;
}

llvm::StringRef text_in(const llvm::DenseMap<Id, std::string>& texts, Id id) {
  const auto found = texts.find(id);
  return found != texts.end() ? llvm::StringRef(found->second) : "";
}

}  // namespace

bool Annotations::read(const Instruction& instruction) {
  Operands operands(instruction.operands);
  switch (instruction.opcode) {
    case Op::OpDecorate:
    case Op::OpDecorateId:
      decorate(operands);
      return true;
    case Op::OpGroupDecorate:
      decorate_group(operands);
      return true;
    case Op::OpName: {
      const Id target = operands.id();
      names_[target] = operands.text();
      return true;
    }
    case Op::OpString:
      add_string(operands);
      return true;
    case Op::OpExtInstImport: {
      const Id set = operands.id();
      sets_[set] = set_named(operands.text());
      return true;
    }
    case Op::OpEntryPoint:
      add_entry_point(instruction);
      return true;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
      modes_[operands.id()].push_back(&instruction);
      return true;
    // A capability or an extension matters only through the instructions that it brings.
    case Op::OpCapability:
    case Op::OpExtension:
    case Op::OpMemoryModel:
    case Op::OpNop:
    case Op::OpSourceExtension:
    case Op::OpModuleProcessed:
    case Op::OpMemberName:
    case Op::OpDecorationGroup:
    case Op::OpDecorateString:
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateString:
    case Op::OpGroupMemberDecorate:
    case Op::OpAliasDomainDeclINTEL:
    case Op::OpAliasScopeDeclINTEL:
    case Op::OpAliasScopeListDeclINTEL:
      return true;
    default:
      return false;
  }
}

void Annotations::Decorations::add(Decoration kind, Operands operands) {
  if (!llvm::is_contained(llvm::make_first_range(list), kind)) list.emplace_back(kind, operands);
}

void Annotations::decorate(Operands operands) {
  const Id target = operands.id();
  const auto kind = operands.literal<Decoration>();
  if (llvm::is_contained(kHostAccess, kind)) return decorations_[target].add(kHostAccess[0], operands);
  if (has_effect(kind)) return decorations_[target].add(kind, operands);
  if (kind != Decoration::FuncParamAttr) return;
  if (const uint32_t attribute = operands.word(); attribute < kAttributeBits)
    decorations_[target].parameter_attributes |= 1U << attribute;
}

void Annotations::decorate_group(Operands operands) {
  const Decorations group = decorations_.lookup(operands.id());
  while (operands.has_more()) {
    Decorations& target = decorations_[operands.id()];
    target.parameter_attributes |= group.parameter_attributes;
    for (const auto& [kind, values] : group.list) target.add(kind, values);
  }
}

void Annotations::add_string(Operands operands) {
  const Id id = operands.id();
  const llvm::StringRef text = strings_[id] = operands.text();
  if (!text.starts_with("kernel_arg_type")) return;
  const size_t dot = text.find('.', text.find('.') + 1);
  if (dot != llvm::StringRef::npos) kernel_notes_[text.take_front(dot)] = text.drop_front(dot + 1).str();
}

void Annotations::add_entry_point(const Instruction& instruction) {
  Operands operands(instruction.operands);
  if (operands.literal<spv::ExecutionModel>() != spv::ExecutionModel::Kernel)
    fail("it is a shader's, and OpenCL runs only the execution model Kernel");
  const EntryPoint& added = entry_points_.emplace_back(EntryPoint{&instruction, operands.id(), operands.text()});
  if (!kernel_names_.insert(added.name).second) fail("there is already a kernel '", added.name, '\'');
}

std::optional<Operands> Annotations::decoration(Id target, Decoration kind) const {
  if (const auto found = decorations_.find(target); found != decorations_.end())
    for (const auto& [each, operands] : found->second.list)
      if (each == kind) return operands;
  return std::nullopt;
}

bool Annotations::has(Id target, spv::FunctionParameterAttribute attribute) const {
  const auto found = decorations_.find(target);
  return found != decorations_.end() &&
         has_bit(found->second.parameter_attributes, 1U << static_cast<uint32_t>(attribute));
}

std::optional<Linkage> Annotations::linkage(Id target) const {
  std::optional<Operands> operands = decoration(target, Decoration::LinkageAttributes);
  if (!operands) return std::nullopt;
  return Linkage{operands->text(), operands->literal<spv::LinkageType>()};
}

std::optional<std::string> Annotations::host_name(Id variable) const {
  if (std::optional<Operands> operands = decoration(variable, kHostAccess[0])) {
    operands->word();  // whether it reads or writes
    return operands->text();
  }
  std::optional<Linkage> linked = linkage(variable);
  return linked && linked->type == spv::LinkageType::Export ? std::optional(std::move(linked->name)) : std::nullopt;
}

llvm::StringRef Annotations::name(Id target) const { return text_in(names_, target); }
llvm::StringRef Annotations::string(Id id) const { return text_in(strings_, id); }

std::optional<llvm::StringRef> Annotations::kernel_note(llvm::StringRef key) const {
  const auto found = kernel_notes_.find(key);
  return found != kernel_notes_.end() ? std::optional<llvm::StringRef>(found->second) : std::nullopt;
}

InstructionSet Annotations::instruction_set(Id id) const {
  const auto found = sets_.find(id);
  if (found == sets_.end()) fail('%', id, " is no OpExtInstImport");
  return found->second;
}

llvm::ArrayRef<const Instruction*> Annotations::execution_modes(Id function) const {
  const auto found = modes_.find(function);
  return found != modes_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<const Instruction*>();
}

}  // namespace claro::compiler::spirv
