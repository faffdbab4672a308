#include "cli/run/run.h"

#include <poll.h>
#include <sys/prctl.h>

#include <cstdio>
#include <cstring>
#include <memory>

#include "cli/command.h"
#include "cli/run/listener.h"
#include "cli/run/report.h"
#include "cli/temporary_folder.h"
#include "support/settings.h"

namespace claro::cli {
namespace {

/// Opened before the program starts, so that a wrong path does not cost a whole run.
class ReportFile {
 public:
  explicit ReportFile(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "we"), std::fclose) {
    if (!file_) throw UsageError(problem());
  }

  void write(const std::string& text) const {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() || std::fflush(file_.get()) != 0)
      throw std::runtime_error(problem());
  }

 private:
  [[nodiscard]] std::string problem() const { return cat("cannot write ", path_, ": ", std::strerror(errno)); }

  std::string path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

Outcome supervise(Program& program, const Listener& listener, Recorder& recorder) {
  for (;;) {
    pollfd sources[] = {{listener.events(), POLLIN, 0}, {program.events(), POLLIN, 0}};
    poll(sources, std::size(sources), -1);
    const std::optional<Outcome> outcome = program.attend();
    listener.serve([&](const layer::Message& message) { return recorder.hear(message); });
    if (outcome) return *outcome;
  }
}

Outcome run_and_report(const RunOptions& options) {
  std::optional<ReportFile> json;
  if (options.json_file) json.emplace(*options.json_file);
  const TemporaryFolder folder;
  const Listener listener(folder.path());
  Recorder recorder;
  for (const std::string& problem : settings::problems()) recorder.notice(problem);
  Attachment attachment = options.attachment;
  if (!attachment.layer_only && defies_auditing(options.command.front())) {
    attachment.layer_only = true;
    recorder.notice("attaching as with --layer-only, since the program's sanitizer cannot start under LD_AUDIT");
  }
  export_attachment(attachment, folder.path());
  if (const auto added = add_claro_if_needed(folder.path())) recorder.notice(*added);

  Program program(options.command);
  Outcome outcome = supervise(program, listener, recorder);
  const Ledger ledger = std::move(recorder).close(listener.counts(), json.has_value());
  print_summary(ledger, outcome);
  if (json) json->write(to_json(ledger, options.command, outcome));

  // A run that saw nothing has not shown that nothing is wrong.
  const bool unchecked = ledger.processes.empty() && outcome.exit_status == kFine;
  if (options.strict && (ledger.problems() != 0 || unchecked)) outcome.exit_status = kProblemFound;
  return outcome;
}

}  // namespace

int run_explained(const RunOptions& options) {
  constexpr int kSignalBase = 128;
  try {
    const Outcome outcome = run_and_report(options);
    if (outcome.signal == 0) return outcome.exit_status;
    prctl(PR_SET_DUMPABLE, 0);  // our core would replace the program's
    suffer(outcome.signal);
    return kSignalBase + outcome.signal;  // the first process of a container is immune
  } catch (const CannotRun& error) {
    print_notice(error.what());
    return error.exit_status();
  }
}

}  // namespace claro::cli
