#include "layer/findings.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>

#include "layer/report/locate.h"
#include "layer/report/supervisor.h"
#include "rules/failure.h"
#include "support/cancellation.h"
#include "support/debug_stops.h"
#include "support/fork.h"
#include "support/settings.h"

namespace claro::layer {
namespace {

/// One site that breaks one rule with ever new values is told this often, and then only counted.
constexpr size_t kMostVariants = 10;

/// So that what the program has printed so far comes before the finding.
void flush_output() {
  if (ftrylockfile(stdout) != 0) return;
  fflush_unlocked(stdout);
  funlockfile(stdout);
}

std::string plain_text(const Finding& finding) {
  const std::string detail =
      finding.fault ? cat("line ", finding.fault->action.line.number) : rules::code_name(finding.code);
  std::string text = cat(finding.call, ": ", detail, " [", finding.rule, "]: ", finding.what);
  if (!finding.build_log.empty()) text += '\n' + finding.build_log;
  return finding.fix.empty() ? text : cat(text, "\n  fix: ", finding.fix);
}

class Journal {
 public:
  static Journal& instance() {
    static Journal& journal = *new Journal;  // never destroyed: exit handlers still make calls
    return journal;
  }

  FindingId record(const Finding& finding, CallSite site, const RelatedSite& related) {
    const Source source{site, finding.kind, finding.code, finding.call, finding.rule};
    const std::string variant = finding.fault ? finding.fault->identity() : finding.what + finding.build_log;
    FindingId id = recall(source, variant);
    if (id == kNoFinding) {
      id = announce(finding, site, related);  // unlocked, since it takes the dynamic linker's lock
      const std::lock_guard lock(mutex_);
      told_[source].emplace(variant, id);
    }
    count_finding(id, finding);
    if (finding.kind == Kind::kernel_fault) ++kernel_faults_reported;
    return id;
  }

  bool is_new_gap(const std::string& what) {
    const std::lock_guard lock(mutex_);
    return gaps_.insert(what).second;
  }

 private:
  using Source = std::tuple<CallSite, Kind, int32_t, std::string, std::string>;

  FindingId recall(const Source& source, const std::string& variant) {
    const std::lock_guard lock(mutex_);
    const auto& variants = told_[source];
    if (const auto same = variants.find(variant); same != variants.end()) return same->second;
    const Kind kind = std::get<Kind>(source);
    const bool has_room = variants.size() < kMostVariants || kind == Kind::kernel_fault || kind == Kind::bad_result;
    return has_room ? kNoFinding : variants.begin()->second;
  }

  static FindingId announce(const Finding& finding, CallSite site, const RelatedSite& related) {
    const bool shown = finding.kind != Kind::probe;
    if (shown) flush_output();
    if (const auto id = tell_supervisor(Found{finding, locate(site), related.role, locate(related.site)})) return *id;
    if (shown) print_directly(plain_text(finding));
    static std::atomic<FindingId> unheard = kMostFindings;
    return unheard++;
  }

  ForkSafeMutex mutex_;
  std::map<Source, std::map<std::string, FindingId>> told_;
  std::set<std::string> gaps_;
};

}  // namespace

const Options& options() {
  static const Options chosen{.fix = settings::kFix.get() != 0};
  return chosen;
}

FindingId report(const Finding& finding, CallSite site, const RelatedSite& related) noexcept {
  const DeferCancellation deferred;
  const int programs_errno = errno;
  const ShownFindings shown;
  FindingId id = kNoFinding;
  try {
    id = Journal::instance().record(finding, site, related);
  } catch (const std::exception&) {
    std::fputs("claro: out of memory while reporting a finding\n", stderr);
  }
  if (!finding.fault && shown.call_for_stop()) std::raise(SIGTRAP);  // a kernel stops by itself, at its line
  errno = programs_errno;
  return id;
}

void report_unchecked(const std::string& what) noexcept {
  const int programs_errno = errno;
  try {
    if (Journal::instance().is_new_gap(what) && !tell_supervisor(Unchecked{what}))
      print_directly("not checked: " + what);
  } catch (const std::exception&) {
    std::fputs("claro: out of memory while reporting what is not checked\n", stderr);
  }
  errno = programs_errno;
}

}  // namespace claro::layer
