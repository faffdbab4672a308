#include "cli/capture/devices.h"

#include "support/settings.h"
#include "support/text.h"

namespace claro::cli::capturing {

using capture::EndedLaunch, replay::DeviceProcess, replay::ListedDevice;

Devices::Devices(const std::string& run_folder, const capture::Request& request)
    : workspace_(run_folder, request.drivers) {
  if (request.compare) matches_ = workspace_.devices(*request.compare);
}

DeviceProcess& Devices::own(const EndedLaunch& ended) {
  Environment settings;
  if (const auto type = settings::kAs.get()) settings.push_back(cat(settings::kAs.name, '=', *type));
  return open({ended.launch.device}, ended, DeviceProcess::Mode::plain, settings);
}

DeviceProcess& Devices::second(const EndedLaunch& ended) {
  const auto other = std::ranges::find_if(
      matches_, [&](const ListedDevice& each) { return !each.device.is_like(ended.launch.device); });
  return open(other == matches_.end() ? matches_.front() : *other, ended, DeviceProcess::Mode::plain);
}

DeviceProcess& Devices::claros_cpu(const EndedLaunch& ended, DeviceProcess::Mode mode) {
  return open(replay::kClarosCpu, ended, mode);
}

DeviceProcess& Devices::open(const ListedDevice& device, const EndedLaunch& ended, DeviceProcess::Mode mode,
                             const Environment& settings) {
  constexpr double kMostSlowdown = 500;  // a CPU beside a GPU
  DeviceProcess& process =
      processes_.try_emplace(encode(device, mode, settings), workspace_, device, mode, settings).first->second;
  process.time_limit =
      replay::kDefaultTimeLimit + std::chrono::seconds(static_cast<int64_t>(kMostSlowdown * ended.seconds));
  return process;
}

}  // namespace claro::cli::capturing
