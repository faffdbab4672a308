#pragma once

#include "layer/explain/objects.h"
#include "layer/order/command.h"

namespace claro::layer {

/// A function that the layer does not know may have ordered commands or waited for them.
inline bool has_lost_track() {
  if (!objects::incomplete) return false;
  report_unchecked("the host's use of memory and the order of commands, once an unknown extension function was called");
  return true;
}

/// Hold no lock.
inline void report_host_fault(const rules::Failure& failure, const Origin& origin, const RelatedSite& related = {}) {
  if (has_lost_track()) return;
  report(finding_of(Kind::host_fault, origin.call->name, failure), origin.site, related);
}

inline void report_host_gap(const std::string& what) {
  if (!has_lost_track()) report_unchecked(what);
}

}  // namespace claro::layer
