// Pipes. The library's functions have the instructions' operands, in their order.

#include "compiler/spirv/families.h"
#include "compiler/spirv/scopes.h"

namespace claro::compiler::spirv {
namespace {

Value* call(Operation& in, const llvm::Twine& symbol, Type* handle = nullptr) {
  llvm::SmallVector<Value*> arguments{in.value(Handle::pipe)};
  for (Value* operand : in.values()) {
    if (operand->getType()->isIntegerTy()) operand = in.builder.CreateZExtOrTrunc(operand, in.builder.getInt32Ty());
    if (operand->getType()->isPointerTy())
      operand = in.builder.CreateAddrSpaceCast(operand, in.translation.pointer_type(abi::AddressSpace::generic));
    arguments.push_back(operand);
  }
  return in.translation.builtins.call_symbol(symbol, arguments, handle);
}

Value* call_in_group(Operation& in, const char* name, Type* handle = nullptr) {
  return call(in, cat("__", prefix_of(read_group_scope(in)), name), handle);
}

Value* query(Operation& in, const char* name) {
  Operation ahead = in;
  const bool writes = access_of(*ahead.value(Handle::pipe)->getType()) == spv::AccessQualifier::WriteOnly;
  return call(in, cat(name, writes ? "_wo" : "_ro"));
}

}  // namespace

Outcome read_pipe(Operation& in) {
  const auto reservation = [&] { return in.result(Handle::reservation); };
  // clang-format off
  switch (in.opcode) {
    case Op::OpReadPipe: return call(in, "__read_pipe_2");
    case Op::OpWritePipe: return call(in, "__write_pipe_2");
    case Op::OpReservedReadPipe: return call(in, "__read_pipe_4");
    case Op::OpReservedWritePipe: return call(in, "__write_pipe_4");
    case Op::OpReserveReadPipePackets: return call(in, "__reserve_read_pipe", reservation());
    case Op::OpReserveWritePipePackets: return call(in, "__reserve_write_pipe", reservation());
    case Op::OpCommitReadPipe: return call(in, "__commit_read_pipe");
    case Op::OpCommitWritePipe: return call(in, "__commit_write_pipe");
    case Op::OpGroupReserveReadPipePackets: return call_in_group(in, "reserve_read_pipe", reservation());
    case Op::OpGroupReserveWritePipePackets: return call_in_group(in, "reserve_write_pipe", reservation());
    case Op::OpGroupCommitReadPipe: return call_in_group(in, "commit_read_pipe");
    case Op::OpGroupCommitWritePipe: return call_in_group(in, "commit_write_pipe");
    case Op::OpGetNumPipePackets: return query(in, "__get_pipe_num_packets");
    case Op::OpGetMaxPipePackets: return query(in, "__get_pipe_max_packets");
    case Op::OpIsValidReserveId: return in.call("is_valid_reserve_id", {in.value(Handle::reservation)});
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace claro::compiler::spirv
