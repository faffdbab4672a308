#include "compiler/spirv/builtin_calls.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Demangle/Demangle.h>

#include "compiler/common/scalar_names.h"
#include "compiler/library/builtin_library.h"
#include "compiler/lowering/spir.h"
#include "compiler/spirv/handle_types.h"
#include "compiler/spirv/instruction.h"

namespace claro::compiler::spirv {
namespace {

using llvm::Type;

struct NumberType {
  bool is_real;
  unsigned bits;
  std::string_view code, unsigned_code;
};

constexpr NumberType kNumberTypes[] = {{false, 8, "c", "h"},  {false, 16, "s", "t"},  {false, 32, "i", "j"},
                                       {false, 64, "l", "m"}, {true, 16, "Dh", "Dh"}, {true, 32, "f", "f"},
                                       {true, 64, "d", "d"}};

const NumberType& number_type(const Type& type) {
  if (type.isIntOrIntVectorTy() || type.isFPOrFPVectorTy())
    for (const NumberType& each : kNumberTypes)
      if (each.is_real == type.isFPOrFPVectorTy() && each.bits == type.getScalarSizeInBits()) return each;
  fail("it is not defined for values of this type");
}

/// The part of the Itanium scheme that the built-ins need. A type that is not a plain number is spelled once, and
/// afterwards named by its place among such types.
class Mangler {
 public:
  std::string parameter(const Argument& argument) {
    if (!argument.type_name.empty()) return named(argument.type_name).text;
    if (!argument.pointee) return plain(*argument.value->getType(), argument.sign).text;
    const unsigned space = argument.value->getType()->getPointerAddressSpace();
    const std::string qualifiers = cat(space != 0 ? cat("U3AS", space) : "", argument.points_to_const ? "K" : "");
    const Spelling pointee = plain(*argument.pointee, argument.sign);
    return compound("P", qualifiers.empty() ? pointee : compound(qualifiers, pointee)).text;
  }

 private:
  struct Spelling {
    std::string full, text;
  };

  Spelling compound(const std::string& prefix, const Spelling& inner) {
    const std::string full = prefix + inner.full;
    const size_t place = llvm::find(seen_, full) - seen_.begin();
    if (place < seen_.size()) return {full, cat('S', place == 0 ? "" : cat(place - 1), '_')};
    seen_.push_back(full);
    return {full, prefix + inner.text};
  }

  Spelling named(llvm::StringRef name) { return compound(cat(name.size(), name), {}); }

  Spelling plain(const Type& type, Sign sign) {
    if (const auto* handle = llvm::dyn_cast<llvm::TargetExtType>(&type)) return named(mangled_name_of(*handle));
    const std::string code(sign == Sign::with ? number_type(type).code : number_type(type).unsigned_code);
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
    return vector ? compound(cat("Dv", vector->getNumElements(), '_'), {code, code}) : Spelling{code, code};
  }

  std::vector<std::string> seen_;
};

bool fits(const Type* given, const Type* wanted) {
  return given == wanted || (given->isTargetExtTy() && wanted->isPointerTy() &&
                             wanted->getPointerAddressSpace() == static_cast<unsigned>(abi::AddressSpace::global));
}

}  // namespace

Argument Argument::pointer(llvm::Value* address, Type* pointee, Sign sign) {
  Argument argument(address, sign);
  argument.pointee = pointee;
  return argument;
}

Argument Argument::const_pointer(llvm::Value* address, Type* pointee) {
  Argument argument = pointer(address, pointee);
  argument.points_to_const = true;
  return argument;
}

Argument Argument::enumeration(llvm::Value* value, llvm::StringRef type_name) {
  Argument argument(value);
  argument.type_name = type_name;
  return argument;
}

std::string number_type_name(const Type& type, Sign sign) {
  const NumberType& number = number_type(type);
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
  return cat(number.is_real ? real_name(number.bits) : integer_name(number.bits, sign == Sign::with),
             vector ? cat(vector->getNumElements()) : "");
}

llvm::CallInst* BuiltinCalls::call(const llvm::Twine& name, llvm::ArrayRef<Argument> arguments, Type* handle) {
  const std::string plain = name.str();
  std::string symbol = cat("_Z", plain.size(), plain, arguments.empty() ? "v" : "");
  for (Mangler mangler; const Argument& argument : arguments) symbol += mangler.parameter(argument);
  return call_symbol(symbol, llvm::map_to_vector(arguments, [](const Argument& each) { return each.value; }), handle);
}

llvm::CallInst* BuiltinCalls::call_symbol(const llvm::Twine& symbol, llvm::ArrayRef<llvm::Value*> arguments,
                                          Type* handle) {
  const std::string name = symbol.str();
  const llvm::FunctionType* own = type_of(name);
  if (!own) fail("OpenCL has no such function as ", llvm::demangle(name));
  auto* type = llvm::FunctionType::get(
      handle ? handle : own->getReturnType(),
      llvm::map_to_vector(arguments, [](const llvm::Value* each) { return each->getType(); }), /*isVarArg=*/false);
  check_import(name, *type);
  if (const llvm::GlobalValue* namesake = module_.getNamedValue(name);
      namesake && namesake->hasExternalLinkage() && namesake->getValueType() != type)
    fail("it needs ", llvm::demangle(name), ", which the module uses with other types");

  llvm::Function& builtin = declare_builtin(module_, name, *type);
  builtin.setConvergent();
  builtin.setDoesNotThrow();
  llvm::CallInst* call = builder_.CreateCall(&builtin, arguments);
  call->setCallingConv(builtin.getCallingConv());
  call->setConvergent();
  return call;
}

void BuiltinCalls::check_import(llvm::StringRef symbol, const llvm::FunctionType& type) {
  if (const llvm::FunctionType* own = type_of(symbol);
      own && !std::ranges::equal(type.subtypes(), own->subtypes(), fits))
    fail("its types are not those of ", llvm::demangle(symbol));
}

llvm::FunctionType* BuiltinCalls::type_of(llvm::StringRef symbol) {
  const auto [entry, is_new] = types_.try_emplace(symbol);
  if (is_new) entry->second = builtin_type(symbol, module_);
  return entry->second;
}

}  // namespace claro::compiler::spirv
