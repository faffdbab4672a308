#pragma once

#include "devices/cpu/checks/extent_finder.h"
#include "devices/cpu/checks/launch_check.h"

namespace claro::cpu {

/// One thread's part in a checked launch. While it lives, it answers the hooks of abi/checks.h on that thread.
class ThreadCheck {
 public:
  struct Item {
    uint64_t origin;
    uint32_t number;
  };

  ThreadCheck(LaunchCheck& launch, std::byte* local_memory);
  ThreadCheck(const ThreadCheck&) = delete;
  ~ThreadCheck();

  static ThreadCheck& of_this_thread();

  void begin(const abi::CpuTask& task) { task_ = task; }

  const abi::Extent& find_extent(uint64_t address);
  void bad_access(uint32_t site, uint32_t object, int64_t offset, uint64_t bytes, Item item);
  void local_hazard(uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, Item item);
  void global_access(uint32_t site, uint32_t object, int64_t offset, std::span<const std::byte> bytes, uint32_t digest,
                     Item item);
  void enter_region(uint32_t region, uint64_t origin);

 private:
  using Id = std::array<uint64_t, 3>;
  using Kind = abi::KernelFault::Kind;

  /// One side of a fault. The id is global, and turned as the code's range is.
  struct Party {
    uint32_t site;
    Id id;
  };

  [[nodiscard]] Id id_of(Item item) const;
  [[nodiscard]] abi::ItemAction action_of(const Party& party) const;
  [[nodiscard]] abi::MemoryObject object_numbered(uint32_t object) const;
  [[nodiscard]] bool is_read_only(uint32_t object) const;
  [[nodiscard]] Kind kind_of_bad_access(const abi::CheckSite& site, uint32_t object, int64_t offset,
                                        uint64_t bytes) const;
  void add(Kind kind, const Party& party, const std::optional<Party>& other, uint32_t object, int64_t offset,
           uint64_t bytes);
  void describe_pixel(abi::KernelFault& fault, const abi::CheckSite& site, uint32_t image) const;

  [[nodiscard]] std::span<uint32_t> stamps(size_t logs) const;
  void advance_epoch();
  void check_arrivals(uint32_t region, uint64_t origin);

  LaunchCheck& launch_;
  const abi::CheckTables& tables_;
  abi::GroupState& state_;
  uint64_t local_memory_;
  std::optional<ExtentFinder> finder_;
  FaultLog faults_;
  abi::CpuTask task_{};
  uint32_t global_epoch_ = 0;
  bool has_diverged_ = false;  ///< the group at hand
};

}  // namespace claro::cpu
