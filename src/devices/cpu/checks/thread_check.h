#pragma once

#include "devices/cpu/checks/copy_tracker.h"
#include "devices/cpu/checks/extent_finder.h"
#include "devices/cpu/checks/unwritten_reads.h"

namespace claro::cpu {

/// One thread's part in a checked launch. While it lives, it answers the hooks of abi/check_layout.h on that thread.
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

  const abi::Watch& find_watch(uint64_t address);
  void bad_access(uint32_t site, uint32_t object, int64_t offset, uint64_t bytes, Item item);
  void local_race(uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, Item item);
  void global_race(uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, Item item);
  void unwritten_read(uint32_t site, uint32_t object, int64_t offset, Item item);
  void unwritten_use(uint32_t site, uint32_t origin, Item item);
  uint64_t start_copy(uint32_t site, const CopyTracker::Arguments& arguments, uint64_t event, Item item);
  void wait(uint32_t site, uint64_t event, Item item) { copies_.wait({site, id_of(item)}, item.number, event); }
  void enter_region(uint32_t region, uint64_t origin);

 private:
  using Id = std::array<uint64_t, 3>;
  using Kind = abi::KernelFault::Kind;

  /// Where in memory a fault is.
  struct Spot {
    uint32_t object = abi::kUnknownObject;
    int64_t offset = 0;
    uint64_t bytes = 0;  ///< the object's
    std::array<int64_t, 2> range{};
  };

  [[nodiscard]] Id id_of(Item item) const;
  /// Null for a variable.
  [[nodiscard]] const WatchedMemory* memory_numbered(uint32_t object) const;
  [[nodiscard]] abi::MemoryObject object_numbered(uint32_t object) const;
  [[nodiscard]] Kind kind_of_bad_access(const abi::CheckSite& site, const Spot& spot) const;
  void judge_access_in_bounds(const Party& party, Spot spot);
  /// The site that a stamp's `number` stands for, unless it is unknown or atomics may order it before `later`.
  [[nodiscard]] std::optional<uint32_t> rival_site(const std::vector<uint32_t>& numbered, uint32_t number,
                                                   uint32_t later) const;
  void add(Kind kind, const Party& party, const std::optional<Party>& other, const Spot& spot);
  void describe_pixel(abi::KernelFault& fault, const abi::CheckSite& site, uint32_t image) const;
  [[nodiscard]] std::optional<Party> end_of_kernel(Party party) const;
  void name_waits();

  [[nodiscard]] std::span<uint32_t> log(abi::Log which) const;
  void clear_stamps();
  void advance_epoch();
  void check_arrivals(uint32_t region, uint64_t origin);

  LaunchCheck& launch_;
  const abi::CheckTables& tables_;
  abi::GroupState& state_;
  uint64_t local_memory_;
  std::optional<ExtentFinder> finder_;
  FaultLog faults_;
  abi::CpuTask task_{};
  UnwrittenReads unwritten_;
  CopyTracker copies_;
  // Of the group at hand.
  uint64_t global_barriers_ = 0;
  bool has_diverged_ = false;
};

}  // namespace claro::cpu
