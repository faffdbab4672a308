#include "cli/trace/trace.h"

#include <poll.h>
#include <sys/utsname.h>

#include <iostream>

#include "cli/command.h"
#include "cli/files/text_file.h"
#include "cli/report/report.h"
#include "cli/run/output_file.h"
#include "cli/run/report.h"
#include "cli/run/supervision.h"
#include "cli/temporary_folder.h"
#include "cli/trace/collector.h"
#include "cli/trace/lines.h"
#include "layer/call_schema.h"
#include "layer/patterns.h"

namespace claro::cli {
namespace {

namespace fs = std::filesystem;

bool is_known_call(const std::string& pattern) {
  return std::ranges::any_of(layer::kCallSchemas, [&](auto* call) { return layer::matches(pattern, call->name); });
}

std::vector<std::string> read_list(const std::string& path) {
  try {
    return read_names(path);
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
}

void read_lists(TraceOptions& options) {
  for (const std::string& path : options.call_lists) {
    for (const std::string& name : read_list(path)) {
      if (!is_known_call(name)) print_notice(cat(path, ": no OpenCL call that is traced matches '", name, "'"));
      options.listed_calls.push_back(name);
    }
  }
  for (const std::string& path : options.kernel_lists) {
    const std::vector<std::string> names = read_list(path);
    if (names.empty()) print_notice(path + " names no kernel, so it leaves none out");
    options.kernels.insert(options.kernels.end(), names.begin(), names.end());
  }
}

bool is_trace(std::string_view start) { return start.starts_with(trace::kOpening); }

fs::path path_of_trace(const TraceOptions& options) {
  fs::path path = output_file("-o", options.output.value_or(kDefaultTraceFile), is_trace,
                              options.output ? NamedBy::user : NamedBy::claro);
  for (const auto* lists : {&options.call_lists, &options.kernel_lists})
    check_output(path, NamedBy::user, is_trace, *lists);
  return path;
}

std::vector<std::string> skipped_calls(const TraceOptions& options) {
  for (const auto* patterns : {&options.calls, &options.skipped_calls})
    for (const std::string& pattern : *patterns)
      if (!is_known_call(pattern)) throw UsageError(cat("no OpenCL call matches '", pattern, "'"));
  std::vector<std::string> skipped;
  for (const layer::CallSchema* call : layer::kCallSchemas)
    if (layer::matches_any(options.skipped_calls, call->name) || layer::matches_any(options.listed_calls, call->name) ||
        !layer::filter_keeps(options.calls, call->name))
      skipped.emplace_back(call->name);
  return skipped;
}

/// Returns the command, with a path that still leads to the program.
std::vector<std::string> enter_surroundings(const TraceOptions& options) {
  for (const std::string& variable : options.variables) {
    const size_t equals = variable.find('=');
    if (equals == 0 || equals == std::string::npos) throw UsageError(cat("'", variable, "' is not NAME=VALUE"));
    setenv(variable.substr(0, equals).c_str(), variable.c_str() + equals + 1, 1);
  }
  std::vector<std::string> command = options.command;
  if (options.directory.empty()) return command;
  std::error_code error;
  if (command[0].find('/') != std::string::npos && fs::exists(command[0], error)) command[0] = fs::absolute(command[0]);
  fs::current_path(options.directory, error);
  if (error) throw UsageError(cat("cannot work in ", options.directory, ": ", error.message()));
  setenv("PWD", fs::current_path().c_str(), 1);
  return command;
}

trace::Header header_for(const TraceOptions& options) {
  utsname machine{};
  uname(&machine);
  std::error_code ignored;
  return {.command = options.command,
          .directory = fs::current_path(ignored),
          .host = machine.nodename,
          .system = cat(machine.sysname, ' ', machine.release),
          .skipped_calls = skipped_calls(options),
          .kernel_filter = options.kernels};
}

trace::Finding finding_of(const Entry& entry) {
  return {entry.call, entry.code,      entry.kind == layer::Kind::probe, entry.rule, entry.what,
          entry.fix,  entry.build_log, place_of(entry.callers)};
}

/// Everything that takes room in the temporary folder.
struct Recording {
  Recording(TraceFile& file, const trace::Header& header, const TraceOptions& options)
      : listener(folder.path()), collector(folder.path(), file, header, options.occupancy) {
    if (options.lines) lines.emplace(folder.path(), options.kernels, file);
  }

  TemporaryFolder folder;
  Listener listener;
  Collector collector;
  std::optional<LineCollector> lines;
};

Outcome run_untraced(const std::vector<std::string>& command, std::optional<double> timeout_seconds) {
  for (Program program(command, timeout_seconds);;) {
    pollfd source{program.events(), POLLIN, 0};
    poll(&source, 1, program.milliseconds_to_next_alarm());
    program.has_outlived_interrupt();
    if (const std::optional<Outcome> outcome = program.attend()) return *outcome;
  }
}

Outcome record(Recording& recording, Attachment attachment, const std::vector<std::string>& command) {
  Recorder recorder(Recorder::Manner::quiet);
  attachment.waits_only = attachment.timeout_seconds.has_value();
  prepare_attachment(attachment, command.front(), recording.folder.path(), recorder);
  Program program(command, attachment.timeout_seconds);
  yield_to_program();

  size_t findings = 0;
  const auto collect = [&] {
    for (const auto& entries = recorder.ledger().entries; findings < entries.size(); ++findings)
      recording.collector.add(finding_of(entries[findings]));
    return static_cast<int>(recording.collector.collect().count());
  };
  const Outcome outcome = supervise(program, recording.listener, recorder, collect);
  collect();
  trace::Ending ending =
      outcome.signal != 0 ? trace::Ending{.signal = outcome.signal} : trace::Ending{outcome.exit_status};
  const auto counters = recording.listener.counts();
  for (const Entry& entry : recorder.ledger().entries) ending.finding_counts.push_back(counters->times.at(entry.id));
  if (recording.lines) recording.lines->write();
  recording.collector.finish(ending);
  if (outcome.signal != 0) print_waits(recorder.waiting_calls());
  if (outcome.stop) print_notice(stop_notice(*outcome.stop));
  if (recorder.ledger().processes.empty()) print_notice(kNeverAttached);
  if (const auto calls = unwatched_calls(recording.folder.path())) print_notice("not traced: " + *calls);
  for (const std::string& pattern : recording.collector.unused_patterns())
    print_notice(cat("no kernel that the program launched matches '", pattern, "'"));
  return outcome;
}

Outcome trace_program(const TraceOptions& options) {
  skipped_calls(options);  // a mistake should not cost the last trace
  const fs::path path = path_of_trace(options);
  const std::vector<std::string> command = enter_surroundings(options);
  require_program(command.front());
  spare_inputs(path, is_trace, command);
  TraceFile file(path);

  std::optional<Recording> recording;
  const auto programs_handler = std::signal(SIGXFSZ, SIG_IGN);
  try {
    recording.emplace(file, header_for(options), options);
  } catch (const std::system_error& error) {
    print_notice(cat(error.what(), "; the program runs without a trace"));
  }
  std::signal(SIGXFSZ, programs_handler);
  if (!recording) return run_untraced(command, options.attachment.timeout_seconds);

  const Outcome outcome = record(*recording, options.attachment, command);
  if (!file.is_regular() || file.events() == 0) return outcome;
  if (options.summary) std::cerr << report::summary_of(path);
  print_notice(cat("wrote ", file.events(), " events to ", path.native(), "; read them with `claro report`"));
  return outcome;
}

}  // namespace

int run_traced(TraceOptions options) {
  read_lists(options);
  if (options.lines) attach_for_lines(options.attachment);
  return end_like_program([&] { return trace_program(options); });
}

}  // namespace claro::cli
