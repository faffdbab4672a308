#pragma once

// `claro bench` loads no driver itself. It sends a Task to a worker process, and then an empty message for each Reply
// that it wants.

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace claro::cli {

struct DeviceAddress {
  std::string library;
  uint32_t platform = 0, device = 0;
  bool is_checked = false;  // as under `claro run --check`

  static auto fields(auto& self) { return std::tie(self.library, self.platform, self.device, self.is_checked); }
};

struct DeviceFacts {
  DeviceAddress address;
  std::string suffix, platform, version, name;
  uint32_t compute_units = 0;
  bool is_gpu = false;

  static auto fields(auto& self) {
    return std::tie(self.address, self.suffix, self.platform, self.version, self.name, self.compute_units, self.is_gpu);
  }
};

/// How much work goes into each figure.
struct Effort {
  int doublings = 0;  // of each kernel's standard problem
  double sample_seconds = 0.08;
  int endurance_launches = 1'000'000;
  int count = 0;  // of what a scaling measure varies; 0 to compare two counts

  static auto fields(auto& self) {
    return std::tie(self.doublings, self.sample_seconds, self.endurance_launches, self.count);
  }
};

struct Task {
  DeviceAddress address;
  std::string folder;   // for the loader's files and the driver's caches
  std::string measure;  // empty to list the driver's devices
  Effort effort;

  static auto fields(auto& self) { return std::tie(self.address, self.folder, self.measure, self.effort); }
};

enum class Status { ok, wrong_result, error, crash, timeout, skipped };

struct Reply {
  Status status = Status::ok;
  std::string problem;
  double value = 0;
  std::vector<DeviceFacts> devices;

  static auto fields(auto& self) { return std::tie(self.status, self.problem, self.value, self.devices); }
};

}  // namespace claro::cli
