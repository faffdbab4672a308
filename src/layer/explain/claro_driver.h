#pragma once

// What Claro's own driver tells the layer, beyond the API.

#include "layer/report/call_site.h"
#include "rules/failure.h"

namespace claro::layer {

/// Of the launch that this thread is enqueuing. The driver keeps it for the faults that it finds.
inline constinit thread_local CallSite site_of_launch;

/// Asks Claro's driver, if it is among the platforms, to say why it refuses calls and what its checks find.
void listen_to_claro();
bool is_claros(cl_kernel kernel);
/// What it said of `call`, which has just failed on this thread.
rules::Verdict take_claros_reason(std::string_view call);

}  // namespace claro::layer
