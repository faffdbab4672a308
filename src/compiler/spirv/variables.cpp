#include "compiler/spirv/variables.h"

#include "compiler/lowering/marks.h"
#include "compiler/lowering/program_variables.h"
#include "compiler/lowering/spir.h"
#include "compiler/spirv/constants.h"
#include "compiler/spirv/symbols.h"
#include "compiler/spirv/types.h"

namespace claro::compiler::spirv {
namespace {

using abi::AddressSpace;
using llvm::Constant;
using llvm::GlobalVariable;

constexpr uint64_t kMostAlignment = uint64_t{1} << 29, kMostScalarsInStore = 16;

/// What the variable holds.
TypeDefinition contents_of(Operation& in, AddressSpace space) {
  if (in.type != in.translation.pointer_type(space)) fail("its type should be a pointer to its storage class");
  const Definitions& definitions = in.translation.definitions;
  const TypeDefinition contents = definitions.type(definitions.type(in.heading.type).pointee);
  if (!contents.type->isSized()) fail("what it holds has no size");
  return contents;
}

Constant* initial_value(Operation& in, Type* type, AddressSpace space) {
  auto* value = in.has_more() ? llvm::dyn_cast<Constant>(in.value(type)) : zero_of(type);
  if (!value) fail("its initializer is no constant");
  if (space != AddressSpace::local) return value;
  if (!value->isNullValue()) fail("local memory cannot have an initializer");
  return llvm::UndefValue::get(type);
}

}  // namespace

void read_program_variable(Operation& in) {
  Translation& translation = in.translation;
  const Id id = in.heading.result;
  const auto storage = in.literal<spv::StorageClass>();
  const TypeDefinition contents = contents_of(in, address_space_of(storage));
  // DPC++ has such variables, though no memory is generic.
  const AddressSpace space = storage == spv::StorageClass::Generic ? AddressSpace::global : address_space_of(storage);
  if (contents.holds_handle) fail("an image, an event or the like cannot be in a variable outside functions");
  auto* variable =
      new GlobalVariable(translation.module, contents.type, /*isConstant=*/false, GlobalVariable::ExternalLinkage,
                         nullptr, "", nullptr, GlobalVariable::NotThreadLocal, static_cast<unsigned>(space));

  if (std::optional<Operands> builtin = translation.annotations.decoration(id, spv::Decoration::BuiltIn)) {
    translation.builtin_variables.push_back({&in.instruction, variable, builtin->literal<spv::BuiltIn>()});
    return in.define(in.builder.CreateAddrSpaceCast(variable, in.type));
  }
  variable->setConstant(space == AddressSpace::constant ||
                        (in.has(spv::Decoration::Constant) && space != AddressSpace::local));
  if (space == AddressSpace::private_memory && !variable->isConstant())
    fail("a variable outside functions cannot have the storage class ", static_cast<uint32_t>(storage));
  if (!is_import(translation, id)) variable->setInitializer(initial_value(in, contents.type, space));
  if (const auto name = translation.annotations.host_name(id); name && space == AddressSpace::global)
    export_to_host(*variable, *name);
  const llvm::Align natural = translation.module.getDataLayout().getABITypeAlign(contents.type);
  variable->setAlignment(std::max(natural, alignment_of(translation, id).valueOrOne()));
  in.define(in.builder.CreateAddrSpaceCast(&name_global(translation, *variable, id), in.type));
}

void read_private_variable(Operation& in) {
  Translation& translation = in.translation;
  if (in.literal<spv::StorageClass>() != spv::StorageClass::Function)
    fail("a variable in a function must have the storage class Function");
  const TypeDefinition contents = contents_of(in, AddressSpace::private_memory);
  Type* type = contents.type;
  llvm::AllocaInst* variable = translation.variable(type->isIntegerTy(1) ? in.builder.getInt8Ty() : type);
  variable->setAlignment(std::max(variable->getAlign(), alignment_of(translation, in.heading.result).valueOrOne()));
  if (translation.settings.keeps_source) {
    llvm::LLVMContext& context = type->getContext();
    const llvm::StringRef name = translation.annotations.name(in.heading.result).split('.').first;
    variable->setMetadata(mark::kName, llvm::MDNode::get(context, llvm::MDString::get(context, name)));
  }
  if (in.has_more())
    store(translation, contents, in.value(type), variable, variable->getAlign(), /*is_volatile=*/false);
  in.define(variable);
}

llvm::MaybeAlign alignment_of(const Translation& translation, Id id) {
  if (std::optional<Operands> bytes = translation.annotations.decoration(id, spv::Decoration::Alignment))
    return checked_alignment(bytes->word());
  std::optional<Operands> constant = translation.annotations.decoration(id, spv::Decoration::AlignmentId);
  if (!constant) return std::nullopt;
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(translation.definitions.value(constant->id()).value);
  if (!bytes) fail("its alignment is no integer constant");
  return checked_alignment(bytes->getZExtValue());
}

llvm::Align checked_alignment(uint64_t bytes) {
  if (!llvm::isPowerOf2_64(bytes) || bytes > kMostAlignment) fail(bytes, " is no alignment");
  return llvm::Align(bytes);
}

void store(Translation& translation, const TypeDefinition& contents, Value* value, Value* address,
           llvm::MaybeAlign alignment, bool is_volatile) {
  llvm::IRBuilder<>& builder = translation.builder;
  Type* type = value->getType();
  const llvm::DataLayout& layout = translation.module.getDataLayout();
  const uint64_t bytes = layout.getTypeAllocSize(type);
  auto* constant = llvm::dyn_cast<Constant>(value);
  if (!constant || !type->isAggregateType() || contents.holds_handle || contents.scalars <= kMostScalarsInStore) {
    if (type->isIntegerTy(1)) value = builder.CreateZExt(value, builder.getInt8Ty());
    builder.CreateAlignedStore(value, address, alignment, is_volatile);
    return;
  }
  alignment = layout.getValueOrABITypeAlignment(alignment, type);
  if (constant->isNullValue()) {
    builder.CreateMemSet(address, builder.getInt8(0), bytes, alignment, is_volatile);
    return;
  }
  auto* source =
      new GlobalVariable(translation.module, type, /*isConstant=*/true, GlobalVariable::InternalLinkage, constant, "",
                         nullptr, GlobalVariable::NotThreadLocal, static_cast<unsigned>(AddressSpace::constant));
  source->setAlignment(alignment);
  builder.CreateMemCpy(address, alignment, source, alignment, bytes, is_volatile);
}

}  // namespace claro::compiler::spirv
