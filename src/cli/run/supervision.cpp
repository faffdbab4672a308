#include "cli/run/supervision.h"

#include <poll.h>
#include <sys/prctl.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/run/report.h"
#include "layer/libraries.h"
#include "support/settings.h"

namespace claro::cli {
namespace {

/// -1 is never.
int sooner(int milliseconds, int other) { return std::min<unsigned>(milliseconds, other); }

}  // namespace

void prepare_attachment(Attachment attachment, const std::string& program, const std::filesystem::path& folder,
                        Recorder& recorder) {
  for (const std::string& problem : settings::problems()) recorder.notice(problem);
  if (!attachment.layer_only && defies_auditing(program)) {
    attachment.layer_only = true;
    recorder.notice("attaching as with --layer-only, since the program's sanitizer cannot start under LD_AUDIT");
  }
  if (attachment.waits_only) replace_file(folder / layer::kWaitsOnlyFile, "");
  export_attachment(attachment, folder);
  if (const auto added = add_claro_if_needed(folder)) recorder.notice(*added);
}

std::optional<std::string> unwatched_calls(const std::filesystem::path& folder) {
  std::error_code absent;
  const std::filesystem::path loader = std::filesystem::read_symlink(folder / layer::kSecondLoaderLink, absent);
  if (absent) return std::nullopt;
  return cat("calls through ", loader.native(), ", the second loader in its process");
}

Outcome supervise(Program& program, const Listener& listener, Recorder& recorder, const std::function<int()>& between) {
  for (;;) {
    pollfd sources[] = {{listener.events(), POLLIN, 0}, {program.events(), POLLIN, 0}};
    poll(sources, std::size(sources), sooner(between(), program.milliseconds_to_next_alarm()));
    const std::optional<Outcome> outcome = program.attend();
    listener.serve([&](const layer::Message& message) {
      const layer::FindingId id = recorder.hear(message);
      if (!outcome && recorder.wants_stop()) program.stop(Stop::at_finding);  // while the process waits for the answer
      return id;
    });
    if (outcome) return *outcome;
    // Python's handler, for one, only takes effect once the call has returned.
    if (program.has_outlived_interrupt()) print_surviving_waits(recorder.waiting_calls());
  }
}

int end_like_program(const std::function<Outcome()>& run) {
  constexpr int kSignalBase = 128, kTimedOut = 124;  // as a shell and `timeout` have them
  try {
    const Outcome outcome = run();
    if (outcome.stop) return outcome.stop == Stop::at_timeout ? kTimedOut : kProblemFound;
    if (outcome.signal == 0) return outcome.exit_status;
    prctl(PR_SET_DUMPABLE, 0);  // our core would replace the program's
    take_default_action(outcome.signal);
    return kSignalBase + outcome.signal;  // the first process of a container is immune
  } catch (const CannotRun& error) {
    print_notice(error.what());
    return error.exit_status();
  }
}

}  // namespace claro::cli
