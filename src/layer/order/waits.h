#pragma once

// Tells `claro run` of calls that have waited for a while, and for what, so that it knows whenever the process dies.

#include "layer/order/command.h"
#include "support/intrusive_list.h"

namespace claro::layer {

/// Lives while a call waits. Hold no lock when it is made or destroyed.
class Waiting {
 public:
  Waiting(const Origin& call, std::vector<CommandRef> awaited) noexcept;
  ~Waiting();
  Waiting(const Waiting&) = delete;

  [[nodiscard]] const std::vector<CommandRef>& awaited() const { return awaited_; }

 private:
  friend class WaitWatcher;

  const Origin call_;
  const std::vector<CommandRef> awaited_;
  const int32_t thread_;
  ListLink<Waiting> link_;
  bool is_linked_ = false;
  uint32_t ticks_ = 0;
};

/// A program that asks again and again whether a command has ended waits too.
void note_poll(const Origin& call, const CommandRef& command) noexcept;

/// The child of a fork has none of its parent's threads.
void forget_waits_in_child();

}  // namespace claro::layer
