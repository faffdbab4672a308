#include "compiler/lowering/lower_printf.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>
#include <cstddef>
#include <optional>

#include "abi/printf_buffer.h"
#include "abi/printf_format.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using llvm::BasicBlock;
using llvm::Value;
using Builder = llvm::IRBuilder<>;
using Kind = abi::PrintfOperand::Kind;

constexpr llvm::Align kWordAlignment = llvm::Align::Constant<abi::kPrintfWord>();
constexpr uint32_t kNoLimit = UINT32_MAX;

/// i64 (ptr text, i64 limit): like strnlen, and 0 for a null pointer.
llvm::Function& text_length_function(llvm::Module& module, llvm::Type* pointer) {
  const std::string name = "claro.text_length.p" + std::to_string(pointer->getPointerAddressSpace());
  if (llvm::Function* existing = module.getFunction(name)) return *existing;
  Builder builder(module.getContext());
  llvm::Type* word = builder.getInt64Ty();
  auto* function = llvm::Function::Create(llvm::FunctionType::get(word, {pointer, word}, false),
                                          llvm::GlobalValue::InternalLinkage, name, module);
  const auto block = [&](const char* label) { return BasicBlock::Create(module.getContext(), label, function); };
  BasicBlock *entry = block("entry"), *test = block("test"), *step = block("step"), *done = block("done");
  Value* text = function->getArg(0);

  builder.SetInsertPoint(entry);
  Value* limit = builder.CreateSelect(builder.CreateIsNull(text), builder.getInt64(0), function->getArg(1));
  builder.CreateBr(test);
  builder.SetInsertPoint(test);
  llvm::PHINode* length = builder.CreatePHI(word, 2);
  length->addIncoming(builder.getInt64(0), entry);
  builder.CreateCondBr(builder.CreateICmpULT(length, limit), step, done);
  builder.SetInsertPoint(step);
  Value* character = builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(text, length));
  length->addIncoming(builder.CreateAdd(length, builder.getInt64(1)), step);
  builder.CreateCondBr(builder.CreateIsNull(character), done, test);
  builder.SetInsertPoint(done);
  builder.CreateRet(length);
  return *function;
}

/// One abi::PrintfOperand and its data.
struct Operand {
  Kind kind;
  uint16_t bits;
  Value* count;
  Value* data;  ///< for text, a pointer to it
  Value* data_bytes;
};

Operand text_operand(Builder& builder, Value* text, uint32_t limit) {
  Value* length = nullptr;
  if (llvm::StringRef literal; llvm::getConstantStringInfo(text, literal)) {
    length = builder.getInt64(std::min<uint64_t>(literal.size(), limit));
  } else {
    llvm::Function& measure = text_length_function(*builder.GetInsertBlock()->getModule(), text->getType());
    length = builder.CreateCall(&measure, {text, builder.getInt64(limit)});
  }
  Value* padded = builder.CreateAdd(length, builder.getInt64(abi::kPrintfWord - 1));
  return {Kind::text, 8, length, text, builder.CreateAnd(padded, -abi::kPrintfWord)};
}

Operand number_operand(Builder& builder, Value* value) {
  if (value->getType()->isPointerTy()) value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  const bool is_floating = value->getType()->isFPOrFPVectorTy();
  if (!is_floating && !value->getType()->isIntOrIntVectorTy()) value = builder.getInt64(0);
  llvm::Type* type = value->getType();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const uint64_t lanes = vector != nullptr ? vector->getNumElements() : 1;
  Value* words = is_floating ? builder.CreateFPCast(value, type->getWithNewType(builder.getDoubleTy()))
                             : builder.CreateZExtOrTrunc(value, type->getWithNewBitWidth(64));
  return {is_floating ? Kind::floating : Kind::integer, static_cast<uint16_t>(type->getScalarSizeInBits()),
          builder.getInt64(lanes), words, builder.getInt64(lanes * abi::kPrintfWord)};
}

std::vector<abi::PrintfConversion> conversions_of(llvm::StringRef format) {
  std::vector<abi::PrintfConversion> conversions;
  for (const abi::PrintfPiece& piece : abi::parse_printf_format(format))
    if (piece.conversion) conversions.push_back(*piece.conversion);
  return conversions;
}

std::vector<Operand> operands_of(Builder& builder, llvm::CallInst& call) {
  llvm::StringRef format;
  const bool format_is_known = llvm::getConstantStringInfo(call.getArgOperand(0), format);
  const std::vector<abi::PrintfConversion> conversions = conversions_of(format_is_known ? format : "");

  std::vector<Operand> operands{text_operand(builder, call.getArgOperand(0), kNoLimit)};
  for (unsigned index = 0; index + 1 < call.arg_size(); ++index) {
    if (format_is_known && index == conversions.size()) break;
    Value* argument = call.getArgOperand(index + 1);
    // Where the format is chosen at run time, string literals are told by their address space.
    const bool is_text = format_is_known ? conversions[index].specifier == 's' && argument->getType()->isPointerTy()
                                         : points_into(*argument, abi::AddressSpace::constant);
    const uint32_t limit = format_is_known && conversions[index].precision ? *conversions[index].precision : kNoLimit;
    operands.push_back(is_text ? text_operand(builder, argument, limit) : number_operand(builder, argument));
  }
  return operands;
}

Value* operand_header(Builder& builder, const Operand& operand) {
  const auto fixed_part = std::bit_cast<uint64_t>(abi::PrintfOperand{operand.kind, operand.bits, 0});
  return builder.CreateOr(builder.CreateShl(operand.count, 8 * offsetof(abi::PrintfOperand, count)), fixed_part);
}

void write_operands(Builder& builder, Value* cursor, llvm::ArrayRef<Operand> operands) {
  for (const Operand& operand : operands) {
    builder.CreateAlignedStore(operand_header(builder, operand), cursor, kWordAlignment);
    Value* data = builder.CreatePtrAdd(cursor, builder.getInt64(sizeof(abi::PrintfOperand)));
    if (operand.kind == Kind::text)
      builder.CreateMemCpy(data, kWordAlignment, operand.data, llvm::Align(1), operand.count);
    else
      builder.CreateAlignedStore(operand.data, data, kWordAlignment);
    if (&operand != &operands.back()) cursor = builder.CreatePtrAdd(data, operand.data_bytes);
  }
}

void lower_call(llvm::CallInst& call) {
  Builder builder(&call);
  const std::vector<Operand> operands = operands_of(builder, call);
  Value* word_size = builder.getInt64(abi::kPrintfWord);
  Value* size = builder.getInt64(abi::kPrintfWord + operands.size() * sizeof(abi::PrintfOperand));
  for (const Operand& operand : operands) size = builder.CreateAdd(size, operand.data_bytes);

  llvm::Type* global_pointer = builder.getPtrTy(static_cast<unsigned>(abi::AddressSpace::global));
  Value* buffer =
      builder.CreateCall(call.getModule()->getOrInsertFunction(abi::primitive::kPrintfBuffer, global_pointer));
  const auto at = [&](uint64_t offset) { return builder.CreatePtrAdd(buffer, builder.getInt64(offset)); };
  Value* capacity =
      builder.CreateAlignedLoad(builder.getInt64Ty(), at(offsetof(abi::PrintfHeader, capacity)), kWordAlignment);
  Value* start = builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, at(offsetof(abi::PrintfHeader, used)), size,
                                         kWordAlignment, llvm::AtomicOrdering::Monotonic);
  Value* record = builder.CreatePtrAdd(at(sizeof(abi::PrintfHeader)), start);
  Value* fits = builder.CreateICmpULE(builder.CreateAdd(start, size), capacity);
  Value* size_fits = builder.CreateICmpULE(builder.CreateAdd(start, word_size), capacity);

  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(size_fits, &call, /*Unreachable=*/false));
  builder.CreateAlignedStore(builder.CreateSelect(fits, size, builder.getInt64(0)), record, kWordAlignment);
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(fits, &call, /*Unreachable=*/false));
  write_operands(builder, builder.CreatePtrAdd(record, word_size), operands);
  builder.SetInsertPoint(&call);
  call.replaceAllUsesWith(builder.CreateSExt(builder.CreateNot(fits), call.getType()));
  call.eraseFromParent();
}

}  // namespace

void lower_printf(llvm::Module& module) {
  const auto printf = llvm::find_if(module, is_printf);
  if (printf == module.end()) return;
  for (llvm::User* user : llvm::make_early_inc_range(printf->users())) lower_call(*llvm::cast<llvm::CallInst>(user));
  printf->eraseFromParent();
}

}  // namespace claro::compiler
