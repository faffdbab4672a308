#pragma once

#include <llvm/IR/Module.h>

#include "abi/job.h"

namespace claro::compiler {

struct NativeResult {
  Bytes code;
  std::string remarks;  ///< lines for the build log
  std::string listing;
};

/// What a kind of device has in the compiler.
class Backend {
 public:
  /// From portable bitcode, which may be lazy, to code for the kernel that `key` names.
  /// Throws std::runtime_error, with text for the build log, if it cannot.
  [[nodiscard]] virtual NativeResult compile(std::unique_ptr<llvm::Module> module, const abi::KernelInfo& kernel,
                                             const abi::CodeKey& key, abi::Listing listing) const = 0;
  /// That of the likeliest launch.
  [[nodiscard]] virtual Bytes usual_variant() const = 0;
  /// Does beforehand what only the first compilation for `target` has to.
  virtual void warm_up(std::string_view /*target*/) const {}

 protected:
  ~Backend() = default;

  template <class Variant>
  static Variant variant_of(const abi::CodeKey& key) {
    std::optional<Variant> variant = decode<Variant>(key.variant);
    if (!variant) throw std::runtime_error("the job names no valid variant of kernel '" + key.kernel + "'");
    return std::move(*variant);
  }
};

}  // namespace claro::compiler
