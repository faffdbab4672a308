#pragma once

// Watches the host's side of each non-blocking transfer, until the program has waited for it. What counts is what the
// program knows, and not how far the driver happens to be.

#include <map>

#include "layer/order/host_memory.h"
#include "layer/order/outbox.h"
#include "layer/order/traps.h"

namespace claro::layer {

/// The tracker's lock guards it.
class PendingTransfers {
 public:
  /// Call it before the driver gets the command, which may touch the memory at once.
  void make_way_for(const CommandRef& command, Outbox& outbox);
  /// For a command that has just been placed.
  void watch(const Command& command, Outbox& outbox);
  void watch_mapping(const Command& map, const Region& addresses, Outbox& outbox);

  /// Whether `guard_result` would do anything.
  [[nodiscard]] static bool has_pages_to_guard(const Command& command);
  /// For a command that has finished without the program's knowing.
  void guard_result(const Command& command);

  /// Looks for sources and results that are gone, before the driver crashes on one.
  void check_before_wait(Outbox& outbox);
  void check_crash_at(uint64_t address, Outbox& outbox);
  void end_awaited(const Timeline& timeline, Outbox& outbox);
  void report_abandoned(Outbox& outbox);
  /// Stops watching those that are pending now.
  void give_up(Outbox& outbox);

  /// Whether an unfinished command other than `apart` may touch some of `addresses`; or write some.
  [[nodiscard]] bool is_in_use(const Region& addresses, const Command* apart = nullptr, bool by_writer = false) const;

 private:
  struct Use : HostUse {
    CommandRef command;
  };

  struct Watch {
    enum class Role : uint8_t { source, result, mapping };

    Role role;
    Region addresses;
    Origin origin;
    Stamp stamp;
    std::optional<Liveness> liveness;
    Region hashed;  ///< all of a source, or a sample
    std::optional<Digest> contents;
    std::unique_ptr<Trap> trap;
    bool is_reported = false;
  };

  /// What has been spent on the transfers of one site.
  struct Effort {
    uint64_t transfers = 0, bytes_hashed = 0;
  };

  Watch* add_watch(Watch::Role role, const Region& addresses, const Command& command, Outbox& outbox);
  void note_memory(Watch& watch, const Command& command, Outbox& outbox);
  static void set_trap(Watch& watch, Outbox& outbox);
  static void report_freed(Watch& watch, Outbox& outbox);
  static void verify(Watch& watch, Outbox& outbox);

  std::vector<Use> uses_;  ///< some may have finished
  std::vector<Watch> watches_;
  uint64_t lowest_ = 0, highest_ = 0;  ///< no watch lies outside
  std::map<CallSite, Effort> efforts_;
};

}  // namespace claro::layer
