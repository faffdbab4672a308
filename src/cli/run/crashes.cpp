#include "cli/run/crashes.h"

#include <algorithm>
#include <cstring>

namespace claro::cli {

bool is_crash(int signal) {
  return std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}, signal) != 0;
}

void await_crashes(const std::filesystem::path& folder) { replace_file(folder / layer::kCrashesFile, ""); }

void read_crashes(const std::filesystem::path& folder, const Outcome& outcome, Ledger& ledger) {
  // A doubtful note may be of a fault that the program handled.
  constexpr int kShellsBase = 128;
  const bool has_crashed = is_crash(outcome.signal != 0 ? outcome.signal : outcome.exit_status - kShellsBase);
  const Bytes notes = read_file(folder / layer::kCrashesFile).value_or("");
  layer::CrashNote note;
  for (size_t at = 0; at + sizeof note <= notes.size(); at += sizeof note) {
    std::memcpy(&note, &notes[at], sizeof note);
    note.kernel.back() = '\0';
    for (Process& process : ledger.processes)
      if (process.id == note.process && !process.finished && (note.is_certain || (has_crashed && !process.crash)))
        process.crash = {note.kernel.data(), note.is_certain != 0};
  }
}

}  // namespace claro::cli
