#pragma once

#include <llvm/ADT/DenseMap.h>

#include "abi/cpu_kernel.h"
#include "compiler/cpu/checks/accesses.h"

namespace claro::compiler {

/// Decides which logs of global memory a kernel keeps. A buffer that nothing writes needs none.
class RacePlan {
 public:
  RacePlan(const abi::KernelInfo& kernel, const abi::CpuVariant& variant)
      : kernel_(kernel), overlaps_(variant.overlapping_buffers), is_common_(overlaps_) {}

  /// Order: for all accesses, before the rest is called.
  void add(const MarkedAccess& access);
  /// Without `places`.
  [[nodiscard]] abi::RaceNeeds needs_of(const MarkedAccess& access) const;
  /// `offset` is that of the access in its object.
  void add_place(const MarkedAccess& access, const llvm::Value* offset);
  void write_to(abi::CheckTables& tables) const;

 private:
  struct Object {
    Acts acts;
    uint32_t granule = UINT32_MAX;
    std::vector<abi::AccessPlace> places;
    bool has_other_places = false;
  };

  const abi::KernelInfo& kernel_;
  bool overlaps_;
  bool is_common_;  ///< an access may reach several objects, which must then have the same logs
  llvm::DenseMap<const llvm::Value*, Object> objects_;  ///< null stands for any
  Object all_;
};

}  // namespace claro::compiler
