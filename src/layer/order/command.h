#pragma once

// A command as this stage sees it. Once it is handed to the tracker, that one's lock guards it.

#include <memory>
#include <optional>

#include "layer/order/driver.h"
#include "layer/order/kernel_facts.h"
#include "layer/order/region.h"
#include "layer/order/timeline.h"
#include "layer/report/call_site.h"

namespace claro::layer {

struct Storage;

/// The call that made a command.
struct Origin {
  const CallInfo* call = nullptr;
  CallSite site;
  uint32_t queue = 0;  ///< from 1, in the order of their making
};

enum class Mode : uint8_t { none, read, write, atomic, read_or_write };

/// How a launch got some memory.
struct KernelArgument {
  std::shared_ptr<const KernelFacts> kernel;
  uint32_t index = 0;
  uint64_t items = 0, first_item = 0;  ///< of the range; the first is its offset along x
  bool is_linear = false, has_offset = false;
  uint64_t pointer = 0;  ///< the place in the storage that the kernel is given

  bool operator==(const KernelArgument&) const = default;
};

struct Touch {
  Region region;  ///< of a launch, all that it could reach
  Mode mode = Mode::none;
  KernelArgument argument;  ///< has no kernel unless it is a launch's

  bool operator==(const Touch&) const = default;
};

struct Access : Touch {
  std::shared_ptr<Storage> storage;
};

/// Memory of the host that the driver may touch for a command.
struct HostUse {
  enum class Kind : uint8_t {
    source,       ///< the command's `ptr`
    destination,  ///< likewise
    backing,      ///< where a buffer lies or is mapped, or what a kernel may reach by address
    unmapped,
  };

  [[nodiscard]] bool is_of_transfer() const { return kind == Kind::source || kind == Kind::destination; }

  Region region;
  Kind kind;
};

/// What a command does to memory.
struct Effects {
  std::vector<Access> accesses;
  std::vector<HostUse> host_uses;
  std::shared_ptr<const KernelFacts> kernel;  ///< if it is a launch
  bool may_await_host = false;                ///< it has pointers through which it could poll the host
};

struct Command;
using CommandRef = std::shared_ptr<Command>;

struct Command {
  enum class Role : uint8_t { work, marker, barrier, user_event };

  Origin origin;
  Role role = Role::work;
  Effects effects;
  bool is_blocking = false;

  // Its place in the order. It has none while it waits for a user event, since the host can still order it by hand.
  bool is_placed = false;
  bool is_cancelled = false;  ///< by a user event that failed
  Stamp stamp;
  VectorClock clock;
  uint32_t unplaced_before = 0;
  std::vector<CommandRef> held_back;

  // How far the driver has got, which the program may not know.
  bool has_finished = false;
  cl_int status = CL_QUEUED;
  std::vector<CommandRef> before;  ///< what it waits for, until it has finished
  std::shared_ptr<HeldEvent> event;
};

}  // namespace claro::layer
