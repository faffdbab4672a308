#pragma once

// How the parts of the layer tell the user what they found.

#include <atomic>

#include "layer/finding.h"
#include "layer/report/call_site.h"
#include "rules/failure.h"

namespace claro::layer {

/// What the user asked for by flag.
struct Options {
  bool fix = false;  ///< retry a launch that was refused for its local size
};

/// Read once.
const Options& options();

/// A second place that a finding is about.
struct RelatedSite {
  const char* role = "";  ///< "it was unmapped"
  CallSite site;
};

/// Hands a finding to `claro run`, or prints it if that is not listening. A repeat only adds to the count of the first,
/// and has its id. Safe on any thread; it waits until the finding is shown, so hold no lock that a hot path needs.
FindingId report(const Finding& finding, CallSite site = CallSite::here(), const RelatedSite& related = {}) noexcept;

/// Of a rule that is broken without any call failing.
inline Finding finding_of(Kind kind, std::string_view call, const rules::Failure& failure) {
  return {kind, std::string(call), CL_SUCCESS, std::string(failure.rule), failure.what, failure.fix};
}

/// Reports a call that succeeds and will do harm.
inline FindingId warn(std::string_view call, const rules::Failure& failure) {
  return report(finding_of(Kind::warning, call, failure));
}

/// In this process, repeats included.
inline constinit std::atomic<uint64_t> kernel_faults_reported = 0;

/// Says, for the summary, that `what` was not looked at.
void report_unchecked(const std::string& what) noexcept;

}  // namespace claro::layer
