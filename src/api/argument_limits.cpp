#include "api/argument_limits.h"

#include "rules/failure.h"
#include "support/imposed_limits.h"
#include "support/text.h"

namespace claro::api {

void require_imposed_limits(const runtime::Kernel& kernel, const runtime::Device& device) {
  const ImposedLimits& limits = *imposed_limits();
  const abi::KernelInfo& info = kernel.info();
  const auto require = [&](uint64_t needed, uint64_t limit, std::string_view what, const char* query, const char* fix) {
    if (needed > limit)
      throw rules::Failure{"launch-argument-limit",
                           cat("kernel '", info.name, "' has ", needed, ' ', what, ", and ", query, " is ", limit),
                           fix};
  };
  const std::vector<runtime::Reachable> reachable = kernel.reachable_by_arguments(device);
  uint64_t constants = 0, bytes = 0;
  for (size_t index = 0; index < reachable.size(); ++index) {
    const abi::ArgumentInfo& argument = info.arguments[index];
    bytes += argument.size;
    if (argument.kind != abi::ArgumentKind::constant_pointer) continue;
    ++constants;
    if (reachable[index].object.kind == abi::MemoryObject::Kind::unknown) continue;
    require(reachable[index].extent.bytes, limits.constant_bytes,
            cat("bytes in constant argument '", argument.name, '\''), "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE",
            "declare the argument `global const`");
  }
  require(constants, limits.constant_arguments, "constant arguments", "CL_DEVICE_MAX_CONSTANT_ARGS",
          "declare some of them `global const`");
  require(bytes, limits.parameter_bytes, "bytes of arguments", "CL_DEVICE_MAX_PARAMETER_SIZE",
          "pass large structs in a buffer");
}

}  // namespace claro::api
