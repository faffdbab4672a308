#include "compiler/spirv/types.h"

#include <llvm/Support/MathExtras.h>

namespace claro::compiler::spirv {
namespace {

// LLVM walks a type by recursion, and counts its bits in 64.
constexpr unsigned kDeepest = 255;
constexpr uint64_t kMostScalars = uint64_t{1} << 36;
constexpr unsigned kMostComponents = 64, kWidestInteger = 64;

TypeDefinition part_of(Operation& in) {
  const TypeDefinition part = in.type_operand();
  if (!part.type->isSized()) fail("one of its parts has no size");
  return part;
}

TypeDefinition handle(Type* type) { return {.type = type, .holds_handle = true}; }

Type* real_type(Operation& in) {
  const uint32_t bits = in.word();
  if (in.has_more()) fail("Claro has only IEEE's encodings of real numbers");
  if (bits == 16) return in.builder.getHalfTy();
  if (bits == 32) return in.builder.getFloatTy();
  if (bits == 64) return in.builder.getDoubleTy();
  fail("there are no real numbers of ", bits, " bits");
}

TypeDefinition vector_type(Operation& in) {
  Type* component = in.type_operand().type;
  const uint32_t count = in.word();
  if (!component->isIntegerTy() && !component->isFloatingPointTy()) fail("its components should be scalars");
  if (count < 2 || count > kMostComponents) fail("there are no vectors of ", count);
  return {.type = llvm::FixedVectorType::get(component, count), .scalars = count};
}

TypeDefinition array_type(Operation& in) {
  const TypeDefinition element = part_of(in);
  const uint64_t length = in.opcode == Op::OpTypeArray ? in.constant() : 0;
  return {.type = llvm::ArrayType::get(element.type, length),
          .scalars = llvm::SaturatingMultiply(element.scalars, std::max<uint64_t>(length, 1)),
          .depth = element.depth + 1,
          .holds_handle = element.holds_handle};
}

TypeDefinition struct_type(Operation& in) {
  TypeDefinition whole{.scalars = in.has_more() ? 0U : 1U};
  llvm::SmallVector<Type*> members;
  while (in.has_more()) {
    const TypeDefinition member = part_of(in);
    members.push_back(member.type);
    whole.scalars = llvm::SaturatingAdd(whole.scalars, member.scalars);
    whole.depth = std::max(whole.depth, member.depth + 1);
    whole.holds_handle |= member.holds_handle;
  }
  whole.type = llvm::StructType::get(in.builder.getContext(), members, in.has(spv::Decoration::CPacked));
  return whole;
}

Type* function_type(Operation& in) {
  Type* result = in.type_operand().type;
  if (!result->isVoidTy() && !result->isSized()) fail("its result has no size");
  llvm::SmallVector<Type*> parameters;
  while (in.has_more()) parameters.push_back(part_of(in).type);
  return llvm::FunctionType::get(result, parameters, /*isVarArg=*/false);
}

TypeDefinition pointer_type(Operation& in) {
  Type* type = in.translation.pointer_type(address_space_of(in.literal<spv::StorageClass>()));
  const Definitions& definitions = in.translation.definitions;
  if (definitions.is_type(in.heading.result) && definitions.type(in.heading.result).type != type)
    fail("its storage class is not that of its OpTypeForwardPointer");
  return {.type = type, .pointee = in.id()};
}

void announce_pointer(Operation& in) {
  const Id id = in.id();
  Type* type = in.translation.pointer_type(address_space_of(in.literal<spv::StorageClass>()));
  if (!in.translation.definitions.is_type(id)) in.translation.definitions.define(id, TypeDefinition{type});
}

Type* read_image_type(Operation& in) {
  in.type_operand();  // of its texels, which is void
  ImageType image{.dimensions = in.literal<spv::Dim>(), .is_depth = in.word() == 1, .is_array = in.word() != 0};
  if (in.word() != 0) fail("Claro has no multisampled images");
  in.word();  // whether it is sampled, and its format, are known only at run time
  in.word();
  image.access = in.has_more() ? in.literal<spv::AccessQualifier>() : spv::AccessQualifier::ReadOnly;
  return image_type(in.builder.getContext(), image);
}

Type* sampled_image_type(Operation& in) {
  Type* image = in.type_operand().type;
  if (!is_handle(*image, Handle::image)) fail("its operand should be a type of image");
  return llvm::StructType::get(image, handle_type(image->getContext(), Handle::sampler));
}

std::optional<TypeDefinition> declared_type(Operation& in) {
  llvm::LLVMContext& context = in.builder.getContext();
  switch (in.opcode) {
    case Op::OpTypeVoid:
      return {{in.builder.getVoidTy()}};
    case Op::OpTypeBool:
      return {{in.builder.getInt1Ty()}};
    case Op::OpTypeInt: {
      const uint32_t bits = in.word();
      if (bits == 0 || bits > kWidestInteger) fail("there are no integers of ", bits, " bits");
      return {{in.builder.getIntNTy(bits)}};
    }
    case Op::OpTypeFloat:
      return {{real_type(in)}};
    case Op::OpTypeVector:
      return vector_type(in);
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray:
      return array_type(in);
    case Op::OpTypeStruct:
      return struct_type(in);
    case Op::OpTypeOpaque:
      return {{llvm::StructType::create(context)}};
    case Op::OpTypePointer:
      return pointer_type(in);
    case Op::OpTypeFunction:
      return {{function_type(in)}};
    case Op::OpTypeImage:
      return handle(read_image_type(in));
    case Op::OpTypeSampledImage:
      return handle(sampled_image_type(in));
    case Op::OpTypePipe:
      return handle(pipe_type(context, in.literal<spv::AccessQualifier>()));
    case Op::OpTypeSampler:
      return handle(handle_type(context, Handle::sampler));
    case Op::OpTypeEvent:
      return handle(handle_type(context, Handle::event));
    case Op::OpTypeDeviceEvent:
      return handle(handle_type(context, Handle::device_event));
    case Op::OpTypeReserveId:
      return handle(handle_type(context, Handle::reservation));
    case Op::OpTypeQueue:
      return handle(handle_type(context, Handle::queue));
    default:
      return std::nullopt;
  }
}

}  // namespace

bool read_type(Operation& in) {
  if (in.opcode == Op::OpTypeForwardPointer) {
    announce_pointer(in);
    return true;
  }
  const std::optional<TypeDefinition> type = declared_type(in);
  if (!type) return false;
  if (type->depth > kDeepest) fail("it nests arrays and structs more than ", kDeepest, " deep");
  if (type->scalars > kMostScalars) fail("it has more than ", kMostScalars, " scalars");
  if (in.opcode != Op::OpTypePointer && in.translation.definitions.is_type(in.heading.result))
    fail("OpTypeForwardPointer has announced it as a pointer");
  in.translation.definitions.define(in.heading.result, *type);
  return true;
}

abi::AddressSpace address_space_of(spv::StorageClass storage) {
  using enum spv::StorageClass;
  switch (storage) {
    case Function:
    case Private:
    case Input:
      return abi::AddressSpace::private_memory;
    case CrossWorkgroup:
    case DeviceOnlyINTEL:
    case HostOnlyINTEL:
      return abi::AddressSpace::global;
    case UniformConstant:
      return abi::AddressSpace::constant;
    case Workgroup:
      return abi::AddressSpace::local;
    case Generic:
      return abi::AddressSpace::generic;
    default:
      fail("OpenCL has no storage class ", static_cast<uint32_t>(storage));
  }
}

}  // namespace claro::compiler::spirv
