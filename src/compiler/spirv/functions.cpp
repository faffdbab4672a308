#include "compiler/spirv/functions.h"

#include "compiler/spirv/operation.h"
#include "compiler/spirv/symbols.h"
#include "compiler/spirv/variables.h"

namespace claro::compiler::spirv {
namespace {

using llvm::Attribute;
using ParameterAttribute = spv::FunctionParameterAttribute;

constexpr uint64_t kMostBytesByValue = UINT32_MAX, kMostAlignmentByValue = 1 << 14;

llvm::AttrBuilder attributes_of(const Operation& in) {
  const Translation& translation = in.translation;
  const Id id = in.heading.result;
  const auto has = [&](ParameterAttribute attribute) { return translation.annotations.has(id, attribute); };
  llvm::AttrBuilder attributes(in.type->getContext());
  if (in.type->isIntegerTy() && (has(ParameterAttribute::Sext) || has(ParameterAttribute::Zext)))
    attributes.addAttribute(has(ParameterAttribute::Sext) ? Attribute::SExt : Attribute::ZExt);
  if (!in.type->isPointerTy()) return attributes;
  if (has(ParameterAttribute::NoAlias) || in.has(spv::Decoration::Restrict))
    attributes.addAttribute(Attribute::NoAlias);
  if (!has(ParameterAttribute::ByVal)) return attributes;

  const TypeDefinition copied = translation.definitions.type(translation.definitions.type(in.heading.type).pointee);
  const llvm::DataLayout& layout = translation.module.getDataLayout();
  if (!copied.type->isSized() || layout.getTypeAllocSize(copied.type) > kMostBytesByValue)
    fail("what it points to cannot be passed by value");
  const llvm::Align alignment = layout.getValueOrABITypeAlignment(alignment_of(translation, id), copied.type);
  if (alignment > kMostAlignmentByValue) fail("its alignment is over ", kMostAlignmentByValue);
  // LLVM would not rewrite a handle's type in an attribute.
  Type* type = copied.holds_handle ? llvm::ArrayType::get(in.builder.getInt8Ty(), layout.getTypeAllocSize(copied.type))
                                   : copied.type;
  attributes.addByValAttr(type).addAlignmentAttr(alignment);
  return attributes;
}

void read_parameter(Translation& translation, const Instruction& instruction, FunctionDefinition& definition) {
  const Operation in(translation, instruction);
  llvm::Function& function = *definition.function;
  const size_t index = definition.parameters.size();
  if (index == function.arg_size() || function.getArg(index)->getType() != in.type)
    fail("the function's type has no such parameter");
  if (const llvm::AttrBuilder attributes = attributes_of(in); attributes.hasAttributes())
    function.addParamAttrs(index, attributes);
  definition.parameters.push_back({in.heading.result, in.heading.type});
}

void read_signature(Translation& translation, Instructions whole, FunctionDefinition& definition) {
  constexpr unsigned kMostParameters = 4096;
  Operation in(translation, whole.front());
  in.word();  // Claro decides by itself what to inline
  auto* type = llvm::dyn_cast<llvm::FunctionType>(in.type_operand().type);
  if (!type || type->getReturnType() != in.type) fail("its function type does not fit it");
  if (type->getNumParams() > kMostParameters) fail("it has over ", kMostParameters, " parameters");
  definition.id = in.heading.result;
  definition.function = &create_function(translation.module, type, llvm::CallingConv::SPIR_FUNC);

  const auto first_block = std::ranges::find(whole, Op::OpLabel, &Instruction::opcode);
  definition.body = {first_block, whole.end()};
  for (const Instruction& instruction : Instructions(whole.begin(), first_block))
    if (instruction.opcode == Op::OpFunctionParameter)
      blame(instruction, [&] { read_parameter(translation, instruction, definition); });
  if (definition.parameters.size() != type->getNumParams()) fail("it has fewer parameters than its type");

  const bool imported = is_import(translation, definition.id);
  if (imported != definition.body.empty()) fail(imported ? "it is imported, but has a body" : "it has no body");
  llvm::Function& function =
      *llvm::cast<llvm::Function>(&name_global(translation, *definition.function, definition.id));
  definition.function = &function;
  if (imported) translation.builtins.check_import(function.getName(), *type);
  if (function.isIntrinsic()) {
    function.setCallingConv(llvm::CallingConv::C);
    function.setAttributes(llvm::Intrinsic::getAttributes(type->getContext(), function.getIntrinsicID(), type));
  }
  translation.definitions.define(definition.id, ValueDefinition{&function, in.heading.type});
}

}  // namespace

FunctionDefinition declare_function(Translation& translation, Instructions whole) {
  FunctionDefinition definition{};
  blame(whole.front(), [&] { read_signature(translation, whole, definition); });
  return definition;
}

llvm::Function& create_function(llvm::Module& module, llvm::FunctionType* type, llvm::CallingConv::ID convention) {
  llvm::Function& function = *llvm::Function::Create(type, llvm::Function::ExternalLinkage, "", module);
  function.setCallingConv(convention);
  function.setConvergent();
  function.setDoesNotThrow();
  return function;
}

llvm::CallInst* create_call(llvm::IRBuilder<>& builder, llvm::Function& callee, llvm::ArrayRef<Value*> arguments) {
  llvm::CallInst* call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(callee.getAttributes().removeFnAttributes(callee.getContext()));
  call->setConvergent();
  return call;
}

}  // namespace claro::compiler::spirv
