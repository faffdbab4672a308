#include "cli/run/ledger.h"

#include <CL/cl.h>

#include <algorithm>

#include "cli/run/report.h"

namespace claro::cli {

using layer::FindingId, layer::Kind;

size_t Ledger::problems() const {
  return std::ranges::count_if(entries, [](const Entry& entry) { return entry.kind != Kind::probe; });
}

bool Ledger::has_kernel_faults() const { return std::ranges::count(entries, Kind::kernel_fault, &Entry::kind) != 0; }

FindingId Recorder::hear(const layer::Message& message) {
  if (const auto* found = std::get_if<layer::Found>(&message.news)) return record(*found, message.process);
  if (const auto* told = std::get_if<layer::Notice>(&message.news)) {
    notice(told->text);
  } else if (const auto* gap = std::get_if<layer::Unchecked>(&message.news)) {
    leave_unchecked(gap->what);
  } else if (std::get<layer::Milestone>(message.news) == layer::Milestone::attached) {
    ledger_.processes.push_back({message.process, message.program});
  } else {
    for (Process& process : ledger_.processes) process.finished |= process.id == message.process;
  }
  return layer::kNoFinding;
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
    entry.caller = symbols_.caller(entry.stack);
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
  layer::Found once = found;
  once.finding.count = 1;
  const Bytes key = once.finding.fault ? once.finding.fault->identity() + once.finding.rule : encode(once);
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  const auto id = static_cast<FindingId>(ledger_.entries.size() + 1);
  if (id >= layer::kMostFindings) {
    notice("there are too many different findings; the rest are left out");
    return id;
  }
  if (!ledger_.find(once.finding.cause)) once.finding.cause = layer::kNoFinding;
  ids_[key] = id;
  Entry& entry = ledger_.entries.emplace_back(Entry{once.finding, id, process, found.stack});
  if (entry.kind != Kind::probe) show(entry);
  return id;
}

void Recorder::show(Entry& entry) {
  if (std::exchange(entry.shown, true)) return;
  if (entry.kind == Kind::probe) entry.kind = Kind::error;  // the program went on as if the answer had been yes
  if (Entry* cause = ledger_.find(entry.cause)) show(*cause);
  entry.caller = symbols_.caller(entry.stack);
  if (entry.kind != Kind::leak && manner_ == Manner::aloud) print_finding(entry);
}

Ledger Recorder::close(const layer::Counters& counters, bool locate_probes) && {
  for (Entry& entry : ledger_.entries) {
    entry.count = std::max<uint64_t>(counters.times.at(entry.id), 1);
    if (locate_probes && !entry.shown) entry.caller = symbols_.caller(entry.stack);
  }
  return std::move(ledger_);
}

}  // namespace claro::cli
