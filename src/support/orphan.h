#pragma once

// A host that has children may call wait(), which returns any child. So a process that runs between the host's calls
// into Claro must then be no child of the host's.

#include <sys/types.h>

#include <functional>

namespace claro {

/// Stands for one of Claro's own children, from before its start until it has been reaped.
class OwnChild {
 public:
  OwnChild();
  OwnChild(const OwnChild&) = delete;
  ~OwnChild();

  /// As far as can be told: while Claro has others, the host's go unseen.
  [[nodiscard]] bool host_has_children() const { return host_has_children_; }

 private:
  unsigned depth_;
  bool host_has_children_ = false;
};

/// A host that is forking is about to have a child.
enum class ForkStep { before, in_parent, in_child };
void note_fork(ForkStep step);

/// Calls `start` in a process that shares this one's memory, ends at once, and is hidden from wait(). What it starts
/// is left to init. False, without a call, if the system cannot do that or the orphan would come back here or stay a
/// zombie.
bool start_as_orphan(const std::function<void()>& start);
void note_end_of_orphan(pid_t id);

}  // namespace claro
