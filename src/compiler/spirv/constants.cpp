#include "compiler/spirv/constants.h"

#include "compiler/spirv/families.h"

namespace claro::compiler::spirv {
namespace {

using llvm::Constant;

/// Composites that repeat each other make a vast constant of a few words.
constexpr uint64_t kMostScalars = uint64_t{1} << 24;

constexpr Kind kNumber{"a scalar number",
                       [](const Type* type) { return type->isIntegerTy() || type->isFloatingPointTy(); }};

Constant* number(Operation& in) {
  const unsigned bits = in.result(kNumber)->getScalarSizeInBits();
  return llvm::ConstantExpr::getBitCast(in.builder.getIntN(bits, in.number(bits)), in.type);
}

Constant* composite(Operation& in) {
  Type* type = in.result(kComposite);
  if (in.translation.definitions.type(in.heading.type).scalars > kMostScalars)
    fail("it has more than ", kMostScalars, " scalars");
  // A text may lack its last zeros.
  const uint64_t count = parts_in(type), given = in.rest().size();
  if (given > count || count - given > (type->isArrayTy() ? given : 0))
    fail("it has ", given, " constituents, and needs ", count);

  std::vector<Constant*> parts;
  while (parts.size() < count) {
    Type* wanted = part_type(type, parts.size());
    parts.push_back(in.has_more() ? llvm::dyn_cast<Constant>(in.value(wanted)) : zero_of(wanted));
    if (!parts.back()) fail("one of its constituents cannot be part of a constant");
  }
  return composite_constant(type, parts);
}

/// In the bits of OpenCL C's CLK_ constants.
Constant* sampler_modes(Operation& in) {
  constexpr uint32_t kNearest = 0x10, kLinear = 0x20;
  in.result(Handle::sampler);
  const uint32_t addressing = in.word(), is_normalized = in.word(), filter = in.word();
  if (addressing > static_cast<uint32_t>(spv::SamplerAddressingMode::RepeatMirrored) || is_normalized > 1 ||
      filter > static_cast<uint32_t>(spv::SamplerFilterMode::Linear))
    fail("one of its modes is unknown");
  return in.builder.getInt32(addressing << 1 | is_normalized | (filter != 0 ? kLinear : kNearest));
}

void define_by_call(Operation& in, llvm::StringRef builtin, Constant* argument) {
  in.translation.definitions.define(in.heading.result, ValueDefinition{argument, in.heading.type, builtin});
}

void define_null(Operation& in) {
  Constant* zero = zero_of(in.result(kData));
  if (is_handle(*in.type, Handle::device_event)) return define_by_call(in, "__null_event", zero);
  if (is_handle(*in.type, Handle::reservation)) return define_by_call(in, "__null_reserve_id", zero);
  in.define(zero);
}

/// LLVM's builder folds the instruction that is named.
void evaluate(Operation& in) {
  const auto opcode = in.literal<Op>();
  std::vector<uint32_t> words{in.heading.type, in.heading.result};
  llvm::append_range(words, in.rest());
  const Instruction inner{opcode, in.instruction.position, words};
  Operation operation(in.translation, inner);
  if (operation.heading.type == 0) fail("the operation that it names has no result");
  const llvm::BasicBlock& block = *in.builder.GetInsertBlock();
  const llvm::Instruction* last = block.empty() ? nullptr : &block.back();
  read_operation(operation);
  if (last != (block.empty() ? nullptr : &block.back()) ||
      !llvm::isa<Constant>(in.translation.definitions.value(in.heading.result).value))
    fail("its value is not known before the program runs");
}

}  // namespace

bool read_constant(Operation& in) {
  switch (in.opcode) {
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue:
      in.define(in.builder.getTrue());
      return true;
    case Op::OpConstantFalse:
    case Op::OpSpecConstantFalse:
      in.define(in.builder.getFalse());
      return true;
    case Op::OpConstant:
    case Op::OpSpecConstant:
      in.define(number(in));
      return true;
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite:
      in.define(composite(in));
      return true;
    case Op::OpConstantSampler:
      define_by_call(in, "__translate_sampler_initializer", sampler_modes(in));
      return true;
    case Op::OpConstantNull:
      define_null(in);
      return true;
    case Op::OpUndef:
      in.define(zero_of(in.result(kData)));
      return true;
    case Op::OpSpecConstantOp:
      evaluate(in);
      return true;
    default:
      return false;
  }
}

Constant* composite_constant(Type* type, llvm::ArrayRef<Constant*> parts) {
  if (type->isVectorTy()) return llvm::ConstantVector::get(parts);
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) return llvm::ConstantStruct::get(record, parts);
  return llvm::ConstantArray::get(llvm::cast<llvm::ArrayType>(type), parts);
}

Constant* zero_of(Type* type) {
  return is_handle(*type, Handle::image) ? llvm::PoisonValue::get(type) : Constant::getNullValue(type);
}

}  // namespace claro::compiler::spirv
