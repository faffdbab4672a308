#pragma once

#include "compiler/cpu/checks/watch_reader.h"

namespace claro::compiler {

/// Emits the code that finds races on local memory, for one access that is in bounds.
///
/// It is one work-item's code, and the vectorizer widens it like any other. Lanes that write one granule at once leave
/// one stamp there, so the others find their rival by reading it back.
class LocalWatch {
 public:
  LocalWatch(const MarkedAccess& access, uint32_t site, const Reach& reach, CheckBuilder& builder, Tables& tables);

  void before_access();
  /// For an access that the builder has just passed.
  void after_access();

 private:
  void if_local(llvm::function_ref<void()> body);
  void for_each_granule(llvm::function_ref<void()> body);
  llvm::Value* slot(abi::Log log);
  llvm::Value* stamp_in(abi::Log log);
  llvm::Value* is_rival(llvm::Value* stamp);
  /// A stamp that another work-item left in this epoch, or 0.
  llvm::Value* find_rival(llvm::ArrayRef<abi::Log> logs, bool read_back = false);
  void add_witness(abi::Log first, abi::Log second);
  void check_writers(bool read_back);
  void report(llvm::Value* stamp);

  const MarkedAccess& access_;
  uint32_t site_, stamped_site_;
  Reach reach_;
  CheckBuilder& builder_;
  const abi::CheckTables& tables_;
  llvm::StoreInst* store_;
  llvm::Value *offset_ = nullptr, *stamp_ = nullptr;
  llvm::Value* granule_ = nullptr;  ///< the offset in a log of the granule at hand
};

}  // namespace claro::compiler
