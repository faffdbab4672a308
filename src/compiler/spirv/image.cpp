// Images. They have one level of detail and one sample.

#include "compiler/spirv/families.h"

namespace claro::compiler::spirv {
namespace {

/// OpenCL's numbers for SPIR-V's first channel order and first channel type.
constexpr uint32_t kFirstOrder = 0x10B0, kFirstChannelType = 0x10D0;
constexpr unsigned kChannels = 4;

constexpr Kind kNumbers{"a number or a vector",
                        [](const Type* type) { return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy(); }};
constexpr Kind kSampledImage{"a sampled image", [](const Type* type) {
                               return type->isStructTy() && type->isSized() && type->getStructNumElements() == 2 &&
                                      is_handle(*type->getStructElementType(0), Handle::image) &&
                                      is_handle(*type->getStructElementType(1), Handle::sampler);
                             }};

/// Cuts `value` to `count` components, or adds zeros. A count of 1 is a scalar.
Value* resize(llvm::IRBuilder<>& builder, Value* value, unsigned count) {
  Type* type = value->getType();
  if (components_in(type) == count) return value;
  if (count == 1) return builder.CreateExtractElement(value, uint64_t{0});
  Value* result = llvm::Constant::getNullValue(llvm::FixedVectorType::get(type->getScalarType(), count));
  for (unsigned index = 0; index < std::min(count, components_in(type)); ++index)
    result = builder.CreateInsertElement(
        result, type->isVectorTy() ? builder.CreateExtractElement(value, index) : value, index);
  return result;
}

Argument coordinates(Operation& in, const Value& image) {
  const unsigned rank = describe_image(*image.getType()).rank();
  Value* given = in.value(kNumbers);
  if (components_in(given->getType()) < rank) fail("it has too few coordinates for its image");
  return {resize(in.builder, given, rank == 3 ? kChannels : rank), Sign::with};
}

/// The image's format decides whether its integers have a sign, so the operands that say so change nothing.
void skip_image_operands(Operation& in) {
  using enum spv::ImageOperandsMask;
  if (in.has_more() && has_bit(in.word(), ConstOffset | Offset | ConstOffsets | Sample))
    fail("OpenCL has no offsets or samples in images");
}

const char* suffix_for(const Type* texel) {
  return texel->isIntOrIntVectorTy() ? "ui" : texel->getScalarType()->isHalfTy() ? "h" : "f";
}

/// `sampler` may be null.
Value* read(Operation& in, Value* image, Value* sampler) {
  llvm::SmallVector<Argument, 3> arguments{image};
  if (sampler) arguments.emplace_back(sampler);
  arguments.push_back(coordinates(in, *image));
  skip_image_operands(in);
  Value* texel = in.call(cat("read_image", suffix_for(in.result(kNumbers))), arguments);
  return resize(in.builder, texel, components_in(in.type));
}

void write(Operation& in) {
  Value* image = in.value(Handle::image);
  const Argument place = coordinates(in, *image);
  Value* texel = resize(in.builder, in.value(kNumbers), describe_image(*image->getType()).is_depth ? 1 : kChannels);
  skip_image_operands(in);
  in.call(cat("write_image", suffix_for(texel->getType())), {image, place, texel});
}

Value* size(Operation& in) {
  constexpr const char* kExtents[] = {"get_image_width", "get_image_height", "get_image_depth"};
  llvm::IRBuilder<>& builder = in.builder;
  Value* image = in.value(Handle::image);
  const ImageType shape = describe_image(*image->getType());
  Type* type = in.result(kIntegers);
  Value* sizes = llvm::Constant::getNullValue(llvm::FixedVectorType::get(type->getScalarType(), kChannels));
  for (unsigned axis = 0; axis < shape.rank(); ++axis) {
    Value* extent =
        in.call(shape.is_array && axis + 1 == shape.rank() ? "get_image_array_size" : kExtents[axis], {image});
    sizes = builder.CreateInsertElement(sizes, builder.CreateZExtOrTrunc(extent, type->getScalarType()), axis);
  }
  return resize(builder, sizes, components_in(type));
}

Value* query(Operation& in, const char* builtin, uint32_t first) {
  Value* number = in.builder.CreateSub(in.call(builtin, {in.value(Handle::image)}), in.builder.getInt32(first));
  return in.builder.CreateZExtOrTrunc(number, in.result(kInteger));
}

/// Lowering specialises on samplers that it can see.
Value* part_of_sampled(llvm::IRBuilder<>& builder, Value* pair, unsigned index) {
  for (Value* from = pair; const auto* insertion = llvm::dyn_cast<llvm::InsertValueInst>(from);) {
    if (insertion->getIndices().front() == index) return insertion->getOperand(1);
    from = insertion->getOperand(0);
  }
  return builder.CreateExtractValue(pair, index);
}

}  // namespace

Outcome read_image(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  switch (in.opcode) {
    case Op::OpSampledImage: {
      Value* pair = llvm::PoisonValue::get(in.result(kSampledImage));
      pair = builder.CreateInsertValue(pair, in.value(in.type->getStructElementType(0)), 0);
      return builder.CreateInsertValue(pair, in.value(Handle::sampler), 1);
    }
    case Op::OpImage:
      return part_of_sampled(builder, in.value(kSampledImage), 0);
    case Op::OpImageSampleExplicitLod: {
      Value* pair = in.value(kSampledImage);
      Value* image = part_of_sampled(builder, pair, 0);
      return read(in, image, part_of_sampled(builder, pair, 1));
    }
    case Op::OpImageRead:
    case Op::OpImageFetch:
      return read(in, in.value(Handle::image), nullptr);
    case Op::OpImageWrite:
      write(in);
      return kNoValue;
    case Op::OpImageQuerySize:
    case Op::OpImageQuerySizeLod:
      return size(in);
    case Op::OpImageQueryFormat:
      return query(in, "get_image_channel_data_type", kFirstChannelType);
    case Op::OpImageQueryOrder:
      return query(in, "get_image_channel_order", kFirstOrder);
    case Op::OpImageQueryLevels:
    case Op::OpImageQuerySamples:
      return llvm::ConstantInt::get(in.result(kInteger), 1);
    default:
      return std::nullopt;
  }
}

}  // namespace claro::compiler::spirv
