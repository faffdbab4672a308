#include "cli/run/ledger.h"

#include <CL/cl.h>

#include <algorithm>

#include "cli/run/report.h"

namespace claro::cli {

using layer::FindingId, layer::Kind;

/// A fault is shown for this many places that launch its kernel, and then only counted.
constexpr size_t kMostLaunchSites = 10;

size_t Ledger::problems() const {
  return std::ranges::count_if(entries, [](const Entry& entry) { return entry.kind != Kind::probe; });
}

bool Ledger::has(Kind kind) const { return std::ranges::count(entries, kind, &Entry::kind) != 0; }

FindingId Recorder::hear(const layer::Message& message) {
  if (const auto* found = std::get_if<layer::Found>(&message.news)) return record(*found, message.process);
  if (const auto* told = std::get_if<layer::Notice>(&message.news)) {
    notice(told->text);
  } else if (const auto* gap = std::get_if<layer::Unchecked>(&message.news)) {
    leave_unchecked(gap->what);
  } else if (const auto* waits = std::get_if<layer::Waits>(&message.news)) {
    waits_[message.process] = *waits;
  } else if (const auto* kernel = std::get_if<layer::LaunchedKernel>(&message.news)) {
    launched_kernels_.insert(kernel->name);
  } else if (std::get<layer::Milestone>(message.news) == layer::Milestone::attached) {
    ledger_.processes.push_back({message.process, message.program});
  } else {
    for (Process& process : ledger_.processes) process.finished |= process.id == message.process;
  }
  return layer::kNoFinding;
}

void Recorder::record_printed(const abi::FaultReport& report, int process) {
  launched_kernels_.insert(report.fault.kernel);
  const Manner usual = std::exchange(manner_, Manner::quiet);
  record({.finding = layer::finding_of(report)}, process);
  manner_ = usual;
}

void Recorder::notice(const std::string& text) {
  if (std::ranges::count(ledger_.notices, text) != 0) return;
  ledger_.notices.push_back(text);
  print_notice(text);
}

void Recorder::leave_unchecked(const std::string& what) {
  if (std::ranges::count(ledger_.unchecked, what) == 0) ledger_.unchecked.push_back(what);
}

void Recorder::suspect_probes(const layer::Counters& counters, bool has_failed) {
  if (counters.has_context && !has_failed) return;
  // Of those since the last launch, every search for a device, and the last few queries.
  size_t queries_left = has_failed ? 3 : 0;
  bool has_searched = false;
  for (size_t index = ledger_.entries.size(); index-- > 0;) {
    Entry& entry = ledger_.entries[index];
    const bool is_search = entry.code == CL_DEVICE_NOT_FOUND;
    if (entry.kind != Kind::probe || counters.round_of_probe.at(entry.id) != counters.round ||
        (!is_search && queries_left == 0))
      continue;
    if (!is_search) --queries_left;
    has_searched |= is_search;
    entry.shown = true;
    entry.callers = symbols_.callers(entry.stack);
  }
  // A program that lists all devices and picks by type makes no call that fails.
  if (has_failed && !has_searched && !counters.has_context && counters.device_types != 0 &&
      !(counters.device_types & CL_DEVICE_TYPE_GPU))
    notice(
        "the program failed before it made a context, and no device whose type it asked is a GPU; if it needs one, "
        "`claro doctor` says why a device is missing");
}

FindingId Recorder::record(const layer::Found& found, int process) {
  if (manner_ == Manner::quiet && found.finding.kind == Kind::leak) return layer::kMostFindings;
  if (found.finding.fault && !is_selected(found.finding.fault->kernel)) return layer::kMostFindings;
  layer::Found once = found;
  once.finding.count = 1;
  const Bytes fault = once.finding.fault ? once.finding.fault->identity() + once.finding.rule : Bytes();
  const Bytes key = fault.empty() ? encode(once) : fault + encode(once.stack);
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  // One that was suppressed must not hide the others.
  std::vector<FindingId>& sites = launch_sites_[fault];
  if (sites.size() == kMostLaunchSites) return sites.front();
  const auto id = static_cast<FindingId>(ledger_.entries.size() + 1);
  if (id >= layer::kMostFindings) {
    notice("there are too many different findings; the rest are left out");
    return id;
  }
  if (!find(once.finding.cause)) once.finding.cause = layer::kNoFinding;
  ids_[key] = id;
  Entry& entry = ledger_.entries.emplace_back(
      Entry{once.finding, id, process, found.stack, found.related_role, found.related_stack});
  if (entry.kind != Kind::probe) show(entry);
  if (entry.fault && !entry.suppression) sites.push_back(id);
  return id;
}

void Recorder::show(Entry& entry) {
  if (std::exchange(entry.shown, true)) return;
  if (entry.kind == Kind::probe) entry.kind = Kind::error;  // the program went on as if the answer had been yes
  Entry* cause = find(entry.cause);
  if (cause) show(*cause);
  const Callers frames = symbols_.all_frames(entry.stack);
  entry.callers = own_frames(frames);
  entry.related_callers = symbols_.callers(entry.related_stack);
  const auto& suppressions = selection_.suppressions;
  const auto match = std::ranges::find_if(suppressions, [&](const auto& each) { return each.matches(entry, frames); });
  if (match != suppressions.end())
    entry.suppression = *match;
  else if (cause)
    entry.suppression = cause->suppression;
  if (entry.suppression || entry.kind == Kind::leak) return;
  ledger_.has_reason_to_stop |= entry.kind != Kind::fixed;
  if (manner_ == Manner::aloud) print_finding(entry);
}

bool Recorder::is_selected(const std::string& kernel) const {
  return selection_.kernels.empty() ||
         std::ranges::any_of(selection_.kernels, [&](const std::string& each) { return names_kernel(each, kernel); });
}

void Recorder::note_filter_gaps() {
  for (const std::string& pattern : selection_.kernels) {
    if (std::ranges::any_of(launched_kernels_, [&](const std::string& each) { return names_kernel(pattern, each); }))
      continue;
    notice(cat("no kernel that the program launched matches '", pattern, "'"));
    ledger_.has_unused_filter = true;
  }
  const auto left_out = std::ranges::count_if(launched_kernels_, [&](const auto& each) { return !is_selected(each); });
  if (left_out != 0) leave_unchecked(cat(counted(left_out, "kernel"), " that --kernel leaves out"));
}

std::vector<WaitingCall> Recorder::waiting_calls() {
  std::vector<WaitingCall> calls;
  for (const auto& [process, waits] : waits_) {
    for (const layer::Wait& wait : waits.all) {
      WaitingCall& call = calls.emplace_back(process, wait.thread, wait.call, symbols_.callers(wait.stack));
      for (const layer::Awaited& step : wait.chain)
        call.chain.push_back({step.what, step.kernel, symbols_.callers(step.stack)});
    }
  }
  return calls;
}

Ledger Recorder::close(const layer::Counters& counters, bool locate_probes) && {
  for (Entry& entry : std::exchange(ledger_.entries, {})) {
    entry.count = std::max<uint64_t>(counters.times.at(entry.id), 1);
    if (locate_probes && !entry.shown) entry.callers = symbols_.callers(entry.stack);
    (entry.suppression ? ledger_.suppressed : ledger_.entries).push_back(std::move(entry));
  }
  note_filter_gaps();
  ledger_.waiting = waiting_calls();
  return std::move(ledger_);
}

}  // namespace claro::cli
