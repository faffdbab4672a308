#include "cli/run/run.h"

#include <cstdio>
#include <cstring>

#include "cli/command.h"
#include "cli/run/crashes.h"
#include "cli/run/output_file.h"
#include "cli/run/printed_faults.h"
#include "cli/run/report.h"
#include "cli/run/supervision.h"
#include "cli/temporary_folder.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cli {
namespace {

std::string cannot_write(const std::string& path) { return cat("cannot write ", path, ": ", std::strerror(errno)); }

bool is_report(std::string_view start) {
  return start.starts_with("{\n  \"version\": ") && start.find(",\n  \"command\": [") != std::string_view::npos;
}

Selection selection_for(const RunOptions& options) {
  Selection selection{.kernels = options.kernels, .stops_at_first = options.stops_at_first};
  std::vector<std::string> files = options.suppression_files;
  if (!options.ignores_shipped_suppressions && std::filesystem::exists(shipped_suppressions_path()))
    files.push_back(shipped_suppressions_path());
  for (const std::string& file : files)
    std::ranges::move(read_suppressions(file), std::back_inserter(selection.suppressions));
  return selection;
}

Outcome run_and_report(const RunOptions& options) {
  Selection selection = selection_for(options);
  const auto path =
      options.json_file ? std::optional(output_file("--json", *options.json_file, is_report)) : std::nullopt;
  require_program(options.command.front());
  if (path) spare_inputs(*path, is_report, options.command);
  if (path) check_output(*path, NamedBy::user, is_report, options.suppression_files);
  options.watch.spare(options.suppression_files, path);

  const TemporaryFolder folder;
  const capturing::LaunchWatch watch(options.watch, options.command, folder.path());
  // Between the options' last check and the run, so that a slip costs neither an earlier report nor a whole run.
  const FileDescriptor json = path ? create_private(*path) : FileDescriptor();
  if (path && !json) throw UsageError(cannot_write(*path));
  const Listener listener(folder.path());
  Recorder recorder(Recorder::Manner::aloud, std::move(selection));
  // The copies and waits around a watched launch would hide the program's races, and add some of their own.
  Attachment attachment = options.attachment;
  attachment.waits_only |= watch.is_on();
  if (attachment.waits_only)
    recorder.leave_unchecked(cat("races between commands and the host's use of their memory, for ",
                                 watch.is_on() ? "--compare, --nan or --capture" : "--no-host-checks"));
  prepare_attachment(attachment, options.command.front(), folder.path(), recorder);

  await_crashes(folder.path());
  await_printed_faults(folder.path());
  Program program(options.command, options.attachment.timeout_seconds);
  Outcome outcome = supervise(program, listener, recorder);
  watch.conclude(recorder);
  if (const auto calls = unwatched_calls(folder.path())) recorder.leave_unchecked(*calls);
  read_printed_faults(folder.path(), recorder);
  const auto counters = listener.counts();
  recorder.suspect_probes(*counters, outcome.exit_status != 0 || is_crash(outcome.signal));
  Ledger ledger = std::move(recorder).close(*counters, path.has_value());
  read_crashes(folder.path(), outcome, ledger);
  print_summary(ledger, outcome);
  if (json && dprintf(json.get(), "%s", to_json(ledger, options.command, outcome).c_str()) < 0)
    throw std::runtime_error(cannot_write(*path));

  // A run that saw nothing has not shown that nothing is wrong.
  const bool unchecked = ledger.processes.empty() && outcome.exit_status == kFine;
  if (ledger.has(layer::Kind::kernel_fault) || ledger.has(layer::Kind::bad_result) ||
      (settings::kCheck.get() && ledger.has(layer::Kind::host_fault)) ||
      (options.stops_at_first && ledger.has_reason_to_stop) ||
      (options.strict && (ledger.problems() != 0 || unchecked || ledger.has_unused_filter)))
    outcome.exit_status = kProblemFound;
  return outcome;
}

}  // namespace

int run_explained(const RunOptions& options) {
  return end_like_program([&] { return run_and_report(options); });
}

}  // namespace claro::cli
