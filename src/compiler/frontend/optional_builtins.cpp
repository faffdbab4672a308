#include "compiler/frontend/optional_builtins.h"

#include <llvm/ADT/StringExtras.h>

#include "abi/feature_table.h"

namespace claro::compiler {
namespace {

/// Unless they end in "_explicit", these are sequentially consistent across the device.
constexpr std::string_view kC11Atomics[] = {"atomic_load",   "atomic_store", "atomic_exchange",
                                            "atomic_fetch_", "atomic_flag_", "atomic_compare_exchange_"};

}  // namespace

std::vector<std::string_view> features_of_builtin(std::string_view name) {
  std::string_view best;
  size_t longest = 0;
  for (const abi::Feature& feature : abi::kAllFeatures)
    for (const llvm::StringRef prefix : llvm::split(feature.prefixes, ' '))
      if (prefix.size() > longest && name.starts_with(prefix))
        std::tie(best, longest) = std::pair(feature.name, prefix.size());
  if (longest > 0) return {best};
  for (const std::string_view prefix : kC11Atomics)
    if (name.starts_with(prefix) && !name.ends_with("_explicit"))
      return {"__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device"};
  return {};
}

}  // namespace claro::compiler
