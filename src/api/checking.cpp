#include "api/checking.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>

#include "abi/printed_faults.h"
#include "api/fault_wording.h"
#include "api/guard.h"
#include "api/launch_site.h"
#include "support/files.h"
#include "support/fork.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::api {
namespace {

constinit std::atomic<abi::FaultListener> fault_listener = nullptr;

bool is_news(const abi::FaultReport& report) {
  static ForkSafeMutex mutex;
  static auto& told = *new std::set<Bytes>;
  const std::scoped_lock lock(mutex);
  return told.insert(report.identity()).second;
}

void leave_for_claro_run(const abi::FaultReport& report) {
  const std::optional<std::string> folder = settings::kRunFolder.get();
  if (!folder) return;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  replace_file(cat(*folder, '/', abi::kPrintedFaultsFolder, '/', now, '-', gettid()),
               encode(abi::PrintedFault{getpid(), report}));
}

void tell(const abi::KernelFault& fault, uint64_t count, runtime::ErrorListener context) {
  const rules::Failure failure = word_fault(fault);
  const abi::FaultReport report{fault, std::string(failure.rule), failure.what, failure.fix, count};
  if (const abi::FaultListener listener = fault_listener) {
    const Bytes bytes = encode(report);
    return listener(bytes.data(), bytes.size());
  }
  if (!is_news(report)) return;
  leave_for_claro_run(report);
  const abi::SourceLine& line = fault.action.line;
  std::string text = cat("kernel '", fault.kernel, "', ", line.file, ':', line.number, " [", report.rule,
                         "]: ", report.what, "\n  ", line.text);
  for (const abi::SourceCall& call : fault.action.calls)
    text += cat("\n  in ", call.function, ", called at ", call.line.file, ':', call.line.number);
  text = printable(cat(text, "\n  fix: ", report.fix));
  print_explanation(text);
  if (context.function) context.function(text.c_str(), nullptr, 0, context.user_data);
}

}  // namespace

std::unique_ptr<runtime::Checking> make_checking(runtime::Queue& queue, const runtime::Kernel& kernel) {
  const auto tell_safely = [context = queue.context().listener(), site = LaunchSite()](const abi::KernelFault& fault,
                                                                                       uint64_t count) {
    site.announce();
    try {
      tell(fault, count, context);
    } catch (const std::bad_alloc&) {
      return;  // there is not even room to say so
    }
  };
  std::vector<runtime::Reachable> arguments = kernel.reachable_by_arguments(queue.device());
  for (const runtime::Reachable& argument : arguments)
    if (argument.extent.object == abi::kUnknownObject)
      tell_unchecked(
          printable(cat("accesses through argument '", argument.object.name, "' of kernel '", kernel.info().name,
                        "', a plain pointer whose bounds are unknown; allocate its memory with clSVMAlloc, "
                        "or claro_alloc for a wrapper")));
  return std::make_unique<runtime::Checking>(
      runtime::Checking{std::move(arguments), kernel.on(queue.device())->module->variable_bytes(),
                        &queue.context().shared_memory, tell_safely, tell_unchecked});
}

void listen_to_faults(abi::FaultListener listener) noexcept { fault_listener = listener; }

}  // namespace claro::api
