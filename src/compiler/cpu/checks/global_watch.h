#pragma once

#include "compiler/cpu/checks/watch_reader.h"

namespace claro::compiler {

/// Emits the code that finds races on global memory, for one access that is in bounds.
///
/// As in a LocalWatch, lanes find each other by reading a stamp back. Other threads use the same logs without a lock,
/// so a race whose two sides come at the very same moment may go unseen.
class GlobalWatch {
 public:
  GlobalWatch(const MarkedAccess& access, uint32_t site, const Reach& reach, const abi::RaceNeeds& needs,
              CheckBuilder& builder, Tables& tables);

  void before_access();
  /// For an access that the builder has just passed.
  void after_access();

 private:
  /// Runs `body` for the access's stamps if its object may have a race: for all at once, or else in a loop.
  void for_stamps(llvm::function_ref<void()> body);
  llvm::Value* layout(size_t member);
  llvm::Value* own_stamp();
  /// The same value for each of the stamps at hand.
  llvm::Value* each(llvm::Value* word);
  llvm::Value* slot(abi::GlobalLog log);
  llvm::Value* load(llvm::Value* address) { return builder_.CreateAlignedLoad(type_, address, llvm::Align(4)); }
  void store(llvm::Value* stamps, abi::GlobalLog log);
  llvm::Value* are_rivals(llvm::Value* stamps);
  /// One of `stamps` that is a rival's, or else `otherwise`.
  llvm::Value* rival_in(llvm::Value* stamps, llvm::Value* otherwise);
  [[nodiscard]] bool keeps(abi::GlobalLog log) const { return (logs_ & bit_of(log)) != 0; }
  void add_witness(abi::GlobalLog log);
  /// The two are stamps or 0. A writer is no rival if it has stored the same value.
  void report(llvm::Value* writer, llvm::Value* other);

  const MarkedAccess& access_;
  uint32_t site_, stamped_site_, granule_;
  uint8_t logs_;
  Reach reach_;
  CheckBuilder& builder_;
  const abi::CheckTables& tables_;
  WatchReader watch_;
  llvm::StoreInst* store_;
  llvm::Type* type_ = nullptr;  ///< of the stamps at hand
  llvm::Value *stamp_ = nullptr, *within_ = nullptr;
};

}  // namespace claro::compiler
