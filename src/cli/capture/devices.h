#pragma once

// The devices that an examiner runs launches on. Each one's process starts when it is first needed.

#include <map>

#include "capture/protocol.h"
#include "cli/replay/device_process.h"

namespace claro::cli::capturing {

class Devices {
 public:
  Devices(const std::string& run_folder, const capture::Request& request);

  [[nodiscard]] const replay::Workspace& workspace() const { return workspace_; }

  /// The one that the program ran it on.
  replay::DeviceProcess& own(const capture::EndedLaunch& ended);
  /// The best that --compare's selector matches, and another than the program's if there is a choice.
  replay::DeviceProcess& second(const capture::EndedLaunch& ended);
  replay::DeviceProcess& claros_cpu(const capture::EndedLaunch& ended, replay::DeviceProcess::Mode mode);

 private:
  replay::DeviceProcess& open(const replay::ListedDevice& device, const capture::EndedLaunch& ended,
                              replay::DeviceProcess::Mode mode, const Environment& settings = {});

  replay::Workspace workspace_;
  std::vector<replay::ListedDevice> matches_;
  std::map<Bytes, replay::DeviceProcess> processes_;
};

}  // namespace claro::cli::capturing
