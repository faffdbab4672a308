// The extended instructions of OpenCL.std. Most are a built-in of their own name.

#include <llvm/IR/MDBuilder.h>
#include <spirv/unified1/OpenCL.std.h>

#include "compiler/spirv/families.h"
#include "compiler/spirv/rounding.h"

namespace claro::compiler::spirv {
namespace {

using Std = OpenCLLIB::Entrypoints;

bool is_among(uint32_t number, std::initializer_list<Std> set) { return llvm::is_contained(set, number); }

/// Under the name that OpenCL C has for it, with a sign for its integers.
struct Builtin {
  llvm::StringRef name;
  Sign sign;
};

Builtin builtin_for(uint32_t number) {
  llvm::StringRef name = opencl_std_name(number);
  if (name.empty()) fail("OpenCL.std has no instruction ", number);
  if (name.consume_front("s_")) return {name, Sign::with};
  if (name.consume_front("u_")) return {name, Sign::none};
  if (number == Std::FClamp || name.consume_back("_common")) name.consume_front("f");
  const bool takes_int = is_among(number, {Std::Frexp, Std::Ldexp, Std::Lgamma_r, Std::Pown, Std::Remquo, Std::Rootn});
  return {name, takes_int ? Sign::with : Sign::none};
}

Value* call_namesake(Operation& in, uint32_t number) {
  constexpr float kUlpsOfSquareRoot = 3;
  llvm::IRBuilder<>& builder = in.builder;
  const Builtin builtin = builtin_for(number);
  llvm::SmallVector<Argument, 3> arguments;
  for (Value* operand : in.values()) {
    Type* type = operand->getType();
    // Producers leave OpenCL C's overloads that take one scalar for all components.
    if (in.type->isVectorTy() && (type->isIntegerTy() || type->isFloatingPointTy()))
      operand = builder.CreateVectorSplat(components_in(in.type), operand);
    const bool is_low_half = number == Std::S_Upsample && !arguments.empty();
    Type* output = builtin.sign == Sign::with ? in.type->getWithNewType(builder.getInt32Ty()) : in.type;
    arguments.push_back(type->isPointerTy() ? Argument::pointer(operand, output, builtin.sign)
                                            : Argument(operand, is_low_half ? Sign::none : builtin.sign));
  }
  llvm::CallInst* call = in.call(builtin.name, arguments);
  if (number == Std::Sqrt && call->getType()->getScalarType()->isFloatTy() && !in.translation.settings.rounds_division)
    call->setMetadata(llvm::LLVMContext::MD_fpmath,
                      llvm::MDBuilder(builder.getContext()).createFPMath(kUlpsOfSquareRoot));
  return call;
}

/// "4" for a vector of four, and nothing for a scalar.
std::string width_of(const Type* type) { return type->isVectorTy() ? cat(components_in(type)) : ""; }

Value* load_vector(Operation& in, const char* stem, Type* stored) {
  return in.call(cat(stem, width_of(in.type)), {in.integer(64), Argument::const_pointer(in.value(kPointer), stored)});
}

/// `stored` is null if memory holds the value's own components.
Value* store_vector(Operation& in, const char* stem, Type* stored, bool has_rounding) {
  Value* value = in.value();
  const std::array<Argument, 3> arguments{
      value, in.integer(64),
      Argument::pointer(in.value(kPointer), stored ? stored : value->getType()->getScalarType())};
  return in.call(cat(stem, width_of(value->getType()), has_rounding ? rounding_suffix(in) : ""), arguments);
}

Value* print(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  llvm::Module& module = in.translation.module;
  Type* text = in.translation.pointer_type(abi::AddressSpace::constant);
  auto* type = llvm::FunctionType::get(builder.getInt32Ty(), text, /*isVarArg=*/true);
  if (const llvm::GlobalValue* namesake = module.getNamedValue("printf"); namesake && namesake->getValueType() != type)
    fail("the module has something else named 'printf'");
  auto* printf = llvm::cast<llvm::Function>(module.getOrInsertFunction("printf", type).getCallee());
  printf->setCallingConv(llvm::CallingConv::SPIR_FUNC);

  llvm::SmallVector<Value*> arguments{builder.CreateAddrSpaceCast(in.value(kPointer)->stripPointerCasts(), text)};
  llvm::append_range(arguments, in.values());
  llvm::CallInst* call = builder.CreateCall(printf, arguments);
  call->setCallingConv(printf->getCallingConv());
  return call;
}

}  // namespace

Outcome read_opencl_std(Operation& in) {
  if (in.opcode != Op::OpExtInst) return std::nullopt;
  if (in.translation.annotations.instruction_set(in.id()) != InstructionSet::opencl)
    fail("Claro does not know its set of extended instructions");
  Type* half = in.builder.getHalfTy();
  // clang-format off
  switch (const uint32_t number = in.word()) {
    case Std::Vloadn: return load_vector(in, "vload", in.type->getScalarType());
    case Std::Vload_half:
    case Std::Vload_halfn: return load_vector(in, "vload_half", half);
    case Std::Vloada_halfn: return load_vector(in, in.type->isVectorTy() ? "vloada_half" : "vload_half", half);
    case Std::Vstoren: return store_vector(in, "vstore", nullptr, /*has_rounding=*/false);
    case Std::Vstore_half:
    case Std::Vstore_halfn: return store_vector(in, "vstore_half", half, /*has_rounding=*/false);
    case Std::Vstore_half_r:
    case Std::Vstore_halfn_r: return store_vector(in, "vstore_half", half, /*has_rounding=*/true);
    case Std::Vstorea_halfn: return store_vector(in, "vstorea_half", half, /*has_rounding=*/false);
    case Std::Vstorea_halfn_r: return store_vector(in, "vstorea_half", half, /*has_rounding=*/true);
    case Std::Printf: return print(in);
    case Std::Prefetch: return kNoValue;  // as in the library
    default: return call_namesake(in, number);
  }
  // clang-format on
}

}  // namespace claro::compiler::spirv
