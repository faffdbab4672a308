#pragma once

#include "compiler/cpu/checks/origins.h"
#include "compiler/cpu/checks/private_origins.h"
#include "compiler/cpu/checks/watch_reader.h"

namespace claro::compiler {

struct CheckedAccess {
  const MarkedAccess* marked;
  uint32_t site;
  Reach reach;
  llvm::Value* fits;
};

/// Bytes that an instruction reads or writes. If neither pointer is set, nothing is kept about them.
struct TrackedBytes {
  const CheckedAccess* access = nullptr;
  PrivateVariable* variable = nullptr;
  llvm::Value* offset = nullptr;  ///< from the start of the variable, or else of the access
};

/// Emits the code that keeps origins in memory. Private and local memory have one for each granule. A buffer only knows
/// which of its bytes are written, so there a read is the origin. All of it needs an open block.
class StoredOrigins {
 public:
  /// With a `local_granule` of 0, local memory counts as written.
  StoredOrigins(CheckBuilder& builder, uint32_t local_granule) : builder_(builder), local_granule_(local_granule) {}

  [[nodiscard]] bool may_be_unwritten(const TrackedBytes& place) const;
  /// Whether a write needs any code.
  [[nodiscard]] bool keeps(const TrackedBytes& place) const;

  /// Only for a place that cannot be local may `is_guarded` be false: the code then also runs if that is out of bounds.
  Origins read(const TrackedBytes& place, llvm::Type* type, bool is_guarded = true);
  /// In a buffer, the components that have no origin become written, and so do all unless it `is_copy`.
  void write(const TrackedBytes& place, llvm::Type* type, const Origins& origins, bool is_copy);

 private:
  [[nodiscard]] uint64_t size_of(llvm::Type* type) const;
  /// The type in which to read and write what abi::Watch::written says of a value.
  llvm::Type* flags_for(llvm::Type* type);
  llvm::Value* private_log(const TrackedBytes& place);
  llvm::Value* local_log(const TrackedBytes& place, WatchReader& watch);
  Origins load(llvm::Value* log, uint64_t granule, llvm::Type* type);
  void store(llvm::Value* log, uint64_t granule, llvm::Type* type, const Origins& origins);
  /// Where `is_unwritten`, this read becomes the origin, and the device hears of it.
  Origins originate(const TrackedBytes& place, llvm::ArrayRef<llvm::Value*> is_unwritten, Origins origins);

  CheckBuilder& builder_;
  uint32_t local_granule_;
};

}  // namespace claro::compiler
