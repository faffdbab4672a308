#include "differential/runner/isolated_device.h"

#include <cstdlib>

#include "differential/runner/device.h"
#include "support/child_process.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::differential {
namespace {

struct Answer {
  bool succeeded = false;
  Bytes contents;  // the result, or why there is none

  static auto fields(auto& self) { return std::tie(self.succeeded, self.contents); }
};

}  // namespace

void IsolatedDevice::start() {
  std::optional<Device> device;
  process_.emplace([&](const Bytes& question) {
    try {
      if (!device && !cpu_target_.empty()) setenv(settings::kCpuTarget.name, cpu_target_.c_str(), 1);
      if (!device) device.emplace();
      return encode(
          Answer{true, question.empty() ? encode(device->facts()) : device->run(decode<Launch>(question).value())});
    } catch (const std::exception& error) {
      return encode(Answer{false, error.what()});
    }
  });
}

Bytes IsolatedDevice::ask(const Bytes& question) {
  if (!process_) start();
  const Deadline deadline = std::chrono::steady_clock::now() + time_limit_;
  send_message(process_->socket(), question, deadline);
  std::optional<Answer> answer = decode<Answer>(receive_message(process_->socket(), deadline).value_or(""));
  if (answer && answer->succeeded) return std::move(answer->contents);

  // After an error too, since a GPU that faulted is lost to its process.
  const bool is_late = std::chrono::steady_clock::now() >= deadline;
  const int status = process_->stop();
  process_.reset();
  if (answer) throw DeviceFailure(Cause::error, answer->contents);
  if (is_late) throw DeviceFailure(Cause::hang, cat("no result after ", time_limit_.count(), " s"));
  throw DeviceFailure(Cause::crash, cat("crashed: ", describe_status(status)));
}

}  // namespace claro::differential
