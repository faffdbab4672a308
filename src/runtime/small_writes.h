#pragma once

// Programs change or drop the source of a small write as soon as its call returns, since GPUs' drivers have copied it
// by then. So does this one, unless the source may rightly change before the write's turn.

#include <optional>

#include "runtime/work.h"
#include "support/intrusive_list.h"

namespace claro::runtime {

/// The addresses of the source, if `work` is a small copy from host memory that is not SVM.
std::optional<ByteRange> small_source_of(const Work& work, const Context& context);
/// Gives such a copy its own source. It must not be moved after that.
void take_source(Copy& copy);

/// Whether any host memory may change by the time that it ends.
bool involves_host(const Work& work);

/// The host memory that one command is known to write.
class HostTargets {
 public:
  /// Call it once.
  void find_in(const Work& work);
  [[nodiscard]] bool overlap(ByteRange addresses) const;

  // Those of all unfinished commands are listed. These need the graph's lock.
  void list();
  void unlist();
  static bool any_listed_overlap(ByteRange addresses);

 private:
  InlineArray<ByteRange, 1> ranges_;
  ListLink<HostTargets> link_;

  static IntrusiveList<HostTargets, &HostTargets::link_> listed_;
  static ByteRange bounds_;  ///< of all that have been listed since the list was empty
};

}  // namespace claro::runtime
