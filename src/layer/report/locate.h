#pragma once

#include "layer/protocol.h"
#include "layer/report/call_site.h"

namespace claro::layer {

/// The frames of a site, in terms that hold outside the process. It takes the dynamic linker's lock.
Stack locate(CallSite site);

}  // namespace claro::layer
