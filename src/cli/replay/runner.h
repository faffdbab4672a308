#pragma once

// Runs launches on a device of this process.

#include <functional>
#include <map>

#include "cli/replay/job.h"
#include "cli/replay/launch_objects.h"
#include "support/hash.h"

namespace claro::cli::replay {

/// A device, and where the loader has it, which tells it from its twins.
struct ListedDevice {
  capture::Device device;
  std::string position;

  static auto fields(auto& self) { return std::tie(self.device, self.position); }
};

/// Stands for Claro's CPU device, whatever its name.
inline const ListedDevice kClarosCpu{{.platform = "Claro"}};

/// The best first. Throws std::runtime_error, which lists all devices, if there is none.
std::vector<ListedDevice> devices_here(const std::string& selector);

class Runner {
 public:
  /// Throws std::runtime_error if the device is not there.
  explicit Runner(const ListedDevice& wanted);

  /// Makes outcomes have the faults that Claro's checks find, which the driver would otherwise print.
  void collect_faults();

  /// Calls `on_built` between the build and the launch.
  Outcome run(const Job& job, const std::function<void()>& on_built);

 private:
  capture::Held<cl_kernel> kernel_of(const capture::Launch& launch);
  [[nodiscard]] GroupLimits limits_of(cl_kernel kernel) const;
  cl_command_queue default_device_queue();
  double launch(cl_kernel kernel, const capture::Range& range, Outcome& outcome) const;
  void execute(const Job& job, cl_kernel kernel, Outcome& outcome);

  OpenDevice device_;
  capture::Held<cl_context> context_;
  capture::Held<cl_command_queue> queue_, device_queue_;
  std::map<Digest, capture::Held<cl_program>> programs_;
};

}  // namespace claro::cli::replay
