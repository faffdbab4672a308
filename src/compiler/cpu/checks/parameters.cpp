#include "compiler/cpu/checks/parameters.h"

#include "abi/check_layout.h"
#include "abi/primitives.h"

namespace claro::compiler {

using namespace llvm;
using Kind = Role::Kind;

void add_check_parameters(SmallVectorImpl<RoleParameter>& parameters, SmallVectorImpl<RoleParameter>& passed_on,
                          LLVMContext& context, const abi::KernelInfo& kernel) {
  Type* word = Type::getInt64Ty(context);
  Type* pointer = PointerType::get(context, static_cast<unsigned>(abi::AddressSpace::global));
  for (uint32_t offset = 0; offset < sizeof(abi::CheckHeader); offset += sizeof(uint64_t))
    passed_on.push_back({{Kind::argument, abi::check_header_offset(kernel) + offset}, word});
  for (const auto& [index, argument] : enumerate(kernel.arguments)) {
    if (!argument.is_pointer() && argument.kind != abi::ArgumentKind::image) continue;
    const uint32_t watch = abi::watch_offset(kernel, index);
    // What is kept about a buffer is as small as that, and as separate.
    const auto annotations = parameters[index].annotations;
    parameters.push_back({{Kind::argument_address, watch}, PointerType::get(context, 0)});
    for (uint32_t offset = 0; offset < sizeof(abi::Watch); offset += sizeof(uint64_t))
      if (offset < offsetof(abi::Watch, written))
        parameters.push_back({{Kind::argument, watch + offset}, word});
      else if (argument.takes_buffer())
        parameters.push_back({{Kind::argument, watch + offset}, pointer, annotations});
  }
}

}  // namespace claro::compiler
