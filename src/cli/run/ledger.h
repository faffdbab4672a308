#pragma once

// All that the processes of one run have reported.

#include <map>
#include <set>

#include "cli/run/suppressions.h"

namespace claro::cli {

struct Entry : layer::Finding {
  layer::FindingId id = layer::kNoFinding;
  int process = 0;  ///< the first that reported it
  layer::Stack stack;
  std::string related_role;
  layer::Stack related_stack;
  Callers callers, related_callers;
  bool shown = false;
  std::optional<Suppression> suppression;  ///< that matches it
};

struct WaitingCall {
  struct Step {
    std::string what, kernel;
    Callers callers;
  };

  int process = 0, thread = 0;
  std::string call;
  Callers callers;
  std::vector<Step> chain;
};

/// Which findings count, and what follows from one.
struct Selection {
  std::vector<Suppression> suppressions;
  std::vector<std::string> kernels;  ///< patterns; none stand for all
  bool stops_at_first = false;
};

struct Process {
  struct Crash {
    std::string kernel;
    bool is_certain;
  };

  int id = 0;
  std::string program;
  bool finished = false;  ///< it reached the end at which leaks are counted
  std::optional<Crash> crash;
};

struct Ledger {
  std::vector<Entry> entries;     ///< in the order of their ids
  std::vector<Entry> suppressed;  ///< they move here at the end
  std::vector<WaitingCall> waiting;
  std::vector<Process> processes;
  std::vector<std::string> notices;
  std::vector<std::string> unchecked;  ///< what the tools did not look at
  bool has_reason_to_stop = false;     ///< a finding that was shown at once, and not fixed
  bool has_unused_filter = false;      ///< a pattern of --kernel matched no kernel

  /// Findings other than probes.
  [[nodiscard]] size_t problems() const;
  [[nodiscard]] bool has(layer::Kind kind) const;
};

/// Fills a ledger, and shows each finding on standard error the first time that it arrives.
class Recorder {
 public:
  /// A quiet one shows only notices, and ignores leaks.
  enum class Manner { aloud, quiet };

  explicit Recorder(Manner manner = Manner::aloud, Selection selection = {})
      : manner_(manner), selection_(std::move(selection)) {}

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  layer::FindingId hear(const layer::Message& message);
  /// A fault that the driver has shown already.
  void record_printed(const abi::FaultReport& report, int process);
  void notice(const std::string& text);
  void leave_unchecked(const std::string& what);

  [[nodiscard]] bool wants_stop() const { return selection_.stops_at_first && ledger_.has_reason_to_stop; }
  /// As their processes last told.
  std::vector<WaitingCall> waiting_calls();

  /// If the program has failed or made no context: marks the probes as shown that may have made it give up, and finds
  /// their callers.
  void suspect_probes(const layer::Counters& counters, bool has_failed);

  /// Finding the callers of probes takes time, and only the JSON report has them.
  Ledger close(const layer::Counters& counters, bool locate_probes) &&;

 private:
  layer::FindingId record(const layer::Found& found, int process);
  void show(Entry& entry);
  /// Null for an id that was never given out.
  Entry* find(layer::FindingId id) { return id - 1 < ledger_.entries.size() ? &ledger_.entries[id - 1] : nullptr; }
  [[nodiscard]] bool is_selected(const std::string& kernel) const;
  void note_filter_gaps();

  Manner manner_;
  Selection selection_;
  Ledger ledger_;
  std::map<int, layer::Waits> waits_;
  std::set<std::string> launched_kernels_;
  std::map<Bytes, std::vector<layer::FindingId>> launch_sites_;  ///< of each fault
  std::map<Bytes, layer::FindingId> ids_;
  Symbols symbols_;
};

}  // namespace claro::cli
