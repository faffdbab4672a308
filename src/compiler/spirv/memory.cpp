// Loads, stores, copies and addresses.

#include "compiler/spirv/families.h"
#include "compiler/spirv/variables.h"

namespace claro::compiler::spirv {
namespace {

struct Access {
  llvm::MaybeAlign alignment;
  bool is_volatile = false;
};

Access read_access(Operation& in) {
  using Mask = spv::MemoryAccessMask;
  const uint32_t bits = in.has_more() ? in.word() : 0;
  Access access{.is_volatile = has_bit(bits, Mask::Volatile)};
  if (const uint32_t bytes = has_bit(bits, Mask::Aligned) ? in.word() : 0) access.alignment = checked_alignment(bytes);
  for (const Mask with_operand :
       {Mask::MakePointerAvailable, Mask::MakePointerVisible, Mask::AliasScopeINTELMask, Mask::NoAliasINTELMask})
    if (has_bit(bits, with_operand)) in.word();
  return access;
}

Value* load(Operation& in) {
  Type* type = in.result(kData);
  Value* address = in.value(kPointer);
  const Access access = read_access(in);
  const bool is_boolean = type->isIntegerTy(1);
  Value* loaded = in.builder.CreateAlignedLoad(is_boolean ? in.builder.getInt8Ty() : type, address, access.alignment,
                                               access.is_volatile);
  return is_boolean ? in.builder.CreateTrunc(loaded, type) : loaded;
}

void copy(Operation& in) {
  const llvm::DataLayout& layout = in.translation.module.getDataLayout();
  const Pointer to = in.pointer(), from = in.pointer();
  const bool is_sized = in.opcode == Op::OpCopyMemorySized;
  Value* bytes = is_sized ? in.integer(64) : in.builder.getInt64(layout.getTypeAllocSize(to.pointee()));
  const Access written = read_access(in), read = in.has_more() ? read_access(in) : written;
  const llvm::Align usual = is_sized ? llvm::Align() : layout.getABITypeAlign(to.pointee());
  const bool is_volatile = written.is_volatile || read.is_volatile;

  // SPIR-V has no instruction that fills memory, so producers copy from a constant of zeros.
  const auto* source = llvm::dyn_cast<llvm::GlobalVariable>(from.address->stripPointerCasts());
  if (source && source->isConstant() && source->hasInitializer() && source->getInitializer()->isNullValue())
    in.builder.CreateMemSet(to.address, in.builder.getInt8(0), bytes, written.alignment.value_or(usual), is_volatile);
  else
    in.builder.CreateMemCpy(to.address, written.alignment.value_or(usual), from.address, read.alignment.value_or(usual),
                            bytes, is_volatile);
}

bool gives_byte_pointer(const Operation& in) {
  const auto& definitions = in.translation.definitions;
  const Id pointee = definitions.type(in.heading.type).pointee;
  return pointee != 0 && definitions.type(pointee).type->isIntegerTy(8);
}

Value* access_chain(Operation& in, bool has_element, llvm::GEPNoWrapFlags flags) {
  llvm::IRBuilder<>& builder = in.builder;
  const Pointer base = in.pointer();
  llvm::SmallVector<Value*> indices{has_element ? in.value(kInteger) : builder.getInt64(0)};
  Type* type = base.pointee();
  while (in.has_more()) {
    if (!type->isAggregateType() && !type->isVectorTy()) fail("it has more indices than its type has levels");
    if (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0) fail("such a vector's components have no address");
    if (type->isStructTy()) {
      const uint64_t member = in.constant();
      if (member >= type->getStructNumElements()) fail("its index ", member, " is out of range");
      indices.push_back(builder.getInt32(member));
    } else {
      indices.push_back(in.value(kInteger));
    }
    type = llvm::GetElementPtrInst::getTypeAtIndex(type, indices.back());
  }
  // For a constant address in an array, Clang writes an offset in bytes as if it were an index.
  if (base.pointee()->isArrayTy() && indices.size() == 2 && !type->isIntegerTy(8) &&
      llvm::isa<llvm::Constant>(indices[1]) && llvm::isa<llvm::Constant>(base.address) && gives_byte_pointer(in))
    return builder.CreatePtrAdd(builder.CreateGEP(base.pointee(), base.address, indices[0]), indices[1]);
  return builder.CreateGEP(base.pointee(), base.address, indices, "", flags);
}

Value* difference(Operation& in) {
  const Pointer left = in.pointer();
  Value* count = in.builder.CreatePtrDiff(left.pointee(), left.address, in.value(left.address->getType()));
  return in.builder.CreateSExtOrTrunc(count, in.result(kInteger));
}

/// LLVM marks only whole variables.
void mark_lifetime(Operation& in) {
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(in.value(kPointer)->stripPointerCasts());
  const uint32_t bytes = in.word();
  if (!variable || (bytes != 0 && bytes < variable->getDataLayout().getTypeAllocSize(variable->getAllocatedType())))
    return;
  if (in.opcode == Op::OpLifetimeStart)
    in.builder.CreateLifetimeStart(variable);
  else
    in.builder.CreateLifetimeEnd(variable);
}

Value* semantics_of_pointer(Operation& in) {
  using Semantics = spv::MemorySemanticsMask;
  llvm::IRBuilder<>& builder = in.builder;
  Value* local = in.translation.builtins.call_symbol("__to_local", in.pointer(abi::AddressSpace::generic));
  return builder.CreateSelect(builder.CreateIsNull(local),
                              builder.getInt32(static_cast<uint32_t>(Semantics::CrossWorkgroupMemory)),
                              builder.getInt32(static_cast<uint32_t>(Semantics::WorkgroupMemory)));
}

}  // namespace

Outcome read_memory(Operation& in) {
  using Flags = llvm::GEPNoWrapFlags;
  switch (in.opcode) {
    case Op::OpLoad:
      return load(in);
    case Op::OpStore: {
      Value* address = in.value(kPointer);
      const TypeDefinition contents = in.type_of_next();
      Value* value = in.value();
      const Access access = read_access(in);
      store(in.translation, contents, value, address, access.alignment, access.is_volatile);
      return kNoValue;
    }
    case Op::OpCopyMemory:
    case Op::OpCopyMemorySized:
      copy(in);
      return kNoValue;
    case Op::OpAccessChain:
      return access_chain(in, /*has_element=*/false, Flags::none());
    case Op::OpInBoundsAccessChain:
      return access_chain(in, /*has_element=*/false, Flags::inBounds());
    case Op::OpPtrAccessChain:
      return access_chain(in, /*has_element=*/true, Flags::none());
    case Op::OpInBoundsPtrAccessChain:
      return access_chain(in, /*has_element=*/true, Flags::inBounds());
    case Op::OpPtrDiff:
      return difference(in);
    case Op::OpSizeOf: {
      Value* bytes =
          in.builder.getInt64(in.translation.module.getDataLayout().getTypeAllocSize(in.pointer().pointee()));
      return in.builder.CreateZExtOrTrunc(bytes, in.result(kInteger));
    }
    case Op::OpLifetimeStart:
    case Op::OpLifetimeStop:
      mark_lifetime(in);
      return kNoValue;
    case Op::OpGenericPtrMemSemantics:
      return semantics_of_pointer(in);
    default:
      return std::nullopt;
  }
}

}  // namespace claro::compiler::spirv
