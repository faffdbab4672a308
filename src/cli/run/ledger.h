#pragma once

// All that the processes of one run have reported.

#include <map>

#include "cli/run/symbols.h"

namespace claro::cli {

struct Entry : layer::Finding {
  layer::FindingId id = layer::kNoFinding;
  int process = 0;  ///< the first that reported it
  std::vector<layer::CodeAddress> stack;
  std::optional<Caller> caller;
  bool shown = false;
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
  std::vector<Entry> entries;  ///< in the order of their ids
  std::vector<Process> processes;
  std::vector<std::string> notices;
  std::vector<std::string> unchecked;  ///< what the tools did not look at

  /// Null for an id that was never given out.
  Entry* find(layer::FindingId id) { return id - 1 < entries.size() ? &entries[id - 1] : nullptr; }

  /// Findings other than probes.
  [[nodiscard]] size_t problems() const;
  [[nodiscard]] bool has_kernel_faults() const;
};

/// Fills a ledger, and shows each finding on standard error the first time that it arrives.
class Recorder {
 public:
  /// A quiet one shows only notices, and ignores leaks.
  enum class Manner { aloud, quiet };

  explicit Recorder(Manner manner = Manner::aloud) : manner_(manner) {}

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  layer::FindingId hear(const layer::Message& message);
  void notice(const std::string& text);
  void leave_unchecked(const std::string& what);

  /// If the program has failed or made no context: marks the probes as shown that may have made it give up, and finds
  /// their callers.
  void suspect_probes(const layer::Counters& counters, bool has_failed);

  /// Finding the callers of probes takes time, and only the JSON report has them.
  Ledger close(const layer::Counters& counters, bool locate_probes) &&;

 private:
  layer::FindingId record(const layer::Found& found, int process);
  void show(Entry& entry);

  Manner manner_;
  Ledger ledger_;
  std::map<Bytes, layer::FindingId> ids_;
  Symbols symbols_;
};

}  // namespace claro::cli
