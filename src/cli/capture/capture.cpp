#include "cli/capture/capture.h"

#include "cli/command.h"
#include "cli/run/report.h"
#include "cli/run/supervision.h"
#include "cli/temporary_folder.h"

namespace claro::cli::capturing {

int run_captured(const CaptureOptions& options) {
  return end_like_program([&] {
    require_program(options.command.front());
    const TemporaryFolder folder;
    const LaunchWatch watch(options.watch, options.command, folder.path());
    const Listener listener(folder.path());
    Recorder recorder(Recorder::Manner::quiet);
    Attachment attachment = options.attachment;
    attachment.waits_only = attachment.timeout_seconds.has_value();
    prepare_attachment(attachment, options.command.front(), folder.path(), recorder);
    Program program(options.command, options.attachment.timeout_seconds);
    Outcome outcome = supervise(program, listener, recorder);
    if (recorder.ledger().processes.empty()) print_notice(kNeverAttached);
    if (outcome.stop) {
      print_waits(recorder.waiting_calls());
      print_notice(stop_notice(*outcome.stop));
    }
    if (watch.conclude(recorder)) return outcome;
    for (const std::string& gap : recorder.ledger().unchecked) print_notice("not captured: " + gap);
    if (outcome.exit_status == kFine) outcome.exit_status = kProblemFound;
    return outcome;
  });
}

}  // namespace claro::cli::capturing
