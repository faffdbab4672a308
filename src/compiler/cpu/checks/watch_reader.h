#pragma once

#include "compiler/cpu/checks/accesses.h"
#include "compiler/cpu/checks/provenance.h"

namespace claro::compiler {

/// Emits the code that finds what the device keeps about the memory of one access.
class WatchReader {
 public:
  WatchReader(const MarkedAccess& access, const Reach& reach, CheckBuilder& builder)
      : access_(access), reach_(reach), builder_(builder) {}

  /// Whether its object has any of `concerns`.
  llvm::Value* has(uint32_t concerns);
  /// The address of the first of its bytes in abi::Watch::written.
  llvm::Value* written();
  /// The address of the stamp for the byte that is `within` the access.
  llvm::Value* stamps(abi::GlobalLog log, uint32_t granule, llvm::Value* within);
  /// The number of that byte's window, in 32 bits.
  llvm::Value* window(llvm::Value* within);

  llvm::Value* is_local();
  /// In 32 bits. It means something only if the access is local.
  llvm::Value* local_offset();

 private:
  llvm::Value* member(size_t offset, llvm::Type* type);
  llvm::Value* table(size_t offset);
  llvm::Value* offset();
  llvm::Value* offset_among_windows(llvm::Value* within);
  llvm::Value* window_shift() { return member(offsetof(abi::Watch, window_shift), builder_.getInt64Ty()); }
  llvm::Value* start_in_local_memory();

  const MarkedAccess& access_;
  Reach reach_;
  CheckBuilder& builder_;
};

/// The number of the kernel's argument through which alone the access can reach memory, if there is one.
std::optional<uint32_t> sole_argument_of(const MarkedAccess& access, const abi::KernelInfo& kernel);

}  // namespace claro::compiler
