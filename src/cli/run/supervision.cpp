#include "cli/run/supervision.h"

#include <poll.h>
#include <sys/prctl.h>

#include "cli/run/report.h"
#include "support/settings.h"

namespace claro::cli {

void prepare_attachment(Attachment attachment, const std::string& program, const std::filesystem::path& folder,
                        Recorder& recorder) {
  for (const std::string& problem : settings::problems()) recorder.notice(problem);
  if (!attachment.layer_only && defies_auditing(program)) {
    attachment.layer_only = true;
    recorder.notice("attaching as with --layer-only, since the program's sanitizer cannot start under LD_AUDIT");
  }
  export_attachment(attachment, folder);
  if (const auto added = add_claro_if_needed(folder)) recorder.notice(*added);
}

Outcome supervise(Program& program, const Listener& listener, Recorder& recorder, const std::function<int()>& between) {
  for (;;) {
    pollfd sources[] = {{listener.events(), POLLIN, 0}, {program.events(), POLLIN, 0}};
    poll(sources, std::size(sources), between());
    const std::optional<Outcome> outcome = program.attend();
    listener.serve([&](const layer::Message& message) { return recorder.hear(message); });
    if (outcome) return *outcome;
  }
}

int end_like_program(const std::function<Outcome()>& run) {
  constexpr int kSignalBase = 128;
  try {
    const Outcome outcome = run();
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
