#include "cli/run/crashes.h"

#include <cstring>

namespace claro::cli {

void await_crashes(const std::filesystem::path& folder) { replace_file(folder / layer::kCrashesFile, ""); }

void read_crashes(const std::filesystem::path& folder, Ledger& ledger) {
  const Bytes notes = read_file(folder / layer::kCrashesFile).value_or("");
  layer::CrashNote note;
  for (size_t at = 0; at + sizeof note <= notes.size(); at += sizeof note) {
    std::memcpy(&note, &notes[at], sizeof note);
    note.kernel.back() = '\0';
    for (Process& process : ledger.processes)
      if (process.id == note.process && !process.finished) process.crash = {note.kernel.data(), note.is_certain != 0};
  }
}

}  // namespace claro::cli
