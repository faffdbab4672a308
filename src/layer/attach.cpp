#include "layer/attach.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "layer/added_driver.h"
#include "layer/added_options.h"
#include "layer/capture/capture.h"
#include "layer/explain/explain.h"
#include "layer/explain/program_grouping.h"
#include "layer/findings.h"
#include "layer/libraries.h"
#include "layer/order/order.h"
#include "layer/pose.h"
#include "layer/record/record.h"
#include "layer/report/supervisor.h"
#include "layer/select.h"
#include "support/debug_settings.h"
#include "support/files.h"
#include "support/imposed_limits.h"
#include "support/settings.h"

namespace claro::layer {
namespace {

std::atomic<pid_t> attached_process = 0;
std::atomic<Ending> chosen_ending = Ending::when_told;

/// Other libraries' destructors may still release objects. A handler that is registered now runs after all of them.
[[gnu::destructor]] void finish_last() {
  if (chosen_ending == Ending::at_exit) on_exit([](int, void*) { finish(); }, nullptr);
}

}  // namespace

const Dispatch& attach(const Dispatch& loader, Ending ending) {
  attached_process = getpid();
  chosen_ending = ending;
  options();  // while the environment is still as `claro run` left it
  tell_supervisor(Milestone::attached);

  // From the loader towards the program. Each stage takes the table below it and returns its own.
  const Dispatch* table = &loader;
  if (run_folder_has(kAddedDriverLink)) table = &list_claro_last(*table, real_path(run_file(kAddedDriverLink)));
  const std::optional<std::string> selector = settings::kDevice.get();
  if (settings::kCheck.get() || settings::kDebug.get() || imposed_limits())
    table = &pose_as_any_type(show_one_device(*table, "claro"), selector.value_or(""));
  else if (settings::kAs.get())
    table = &show_one_device(*table, "claro");
  else if (selector)
    table = &show_one_device(*table, *selector);
  else if (run_folder_has(kAddedVendorsFolder))
    table = &show_each_platform_once(*table);
  if (!is_only_capturing()) table = &follow_order(*table);
  table = &record_calls(*table);
  if (options().fix) table = &follow_binaries(*table);
  table = &explain_calls(*table);
  table = &capture_launches(*table);
  // Above the others, so that they see the options that the driver gets.
  return add_build_options(*table, settings::kBuildOptions.get().value_or(""));
}

void finish() {
  if (attached_process.exchange(0) != getpid()) return;
  finish_following();
  finish_explaining();
  tell_supervisor(Milestone::finished);
}

}  // namespace claro::layer
