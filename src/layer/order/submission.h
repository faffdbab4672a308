#pragma once

#include <span>

#include "layer/order/waits.h"

namespace claro::layer {

class Tracker;
struct Outbox;

/// Takes one command through the call that enqueues it: fill in `command`, and call `begin` before the driver and `end`
/// after it.
class Submission {
 public:
  /// What a map or an unmap does beyond its effects.
  struct MappingChange {
    cl_mem memory = nullptr;
    bool is_unmap = false;
    Region addresses;  ///< of an unmap, only the start
  };

  Submission(const CallInfo& call, cl_command_queue queue) noexcept;

  /// False if the command is not followed, and `end` is not to be called.
  bool begin(std::span<const cl_event> wait_list) noexcept;
  /// `event` may be null. The stage takes it over unless `is_programs`.
  void end(cl_int status, cl_event event, bool is_programs) noexcept;

  CommandRef command;  ///< null if there is no memory
  MappingChange mapping;

 private:
  void prepare_mapping(Tracker& tracker);
  bool change_mapping(Tracker& tracker, bool is_mapped_in_place, Outbox& outbox) const;
  void settle(const HeldEvent& event) const;

  cl_command_queue queue_;
  bool follows_unknown_ = false;
  std::optional<Waiting> waiting_;
};

/// Makes a queue known, or reads its properties again.
void note_queue(cl_command_queue queue, bool is_new) noexcept;

}  // namespace claro::layer
