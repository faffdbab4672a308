#pragma once

#include "layer/findings.h"
#include "layer/order/races.h"

namespace claro::layer {

/// What comes up under the tracker's lock, and has to wait until that is released.
struct Outbox {
  struct Fault {
    rules::Failure failure;
    Origin origin;
    RelatedSite related;
  };

  std::vector<Suspicion> suspicions;
  std::vector<Fault> faults;
  std::vector<const char*> gaps;  ///< what is not checked
  std::vector<std::shared_ptr<HeldEvent>> spent_events;
};

}  // namespace claro::layer
