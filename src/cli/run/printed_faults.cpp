#include "cli/run/printed_faults.h"

#include <algorithm>

#include "abi/printed_faults.h"

namespace claro::cli {

void await_printed_faults(const std::filesystem::path& folder) { make_folders(folder / abi::kPrintedFaultsFolder); }

void read_printed_faults(const std::filesystem::path& folder, Recorder& recorder) {
  const std::filesystem::path faults = folder / abi::kPrintedFaultsFolder;
  std::vector<std::string> names = names_in(faults);
  std::ranges::sort(names);
  for (const std::string& name : names)
    if (const auto told = decode<abi::PrintedFault>(read_file(faults / name).value_or("")))
      recorder.record_printed(told->report, told->process);
}

}  // namespace claro::cli
