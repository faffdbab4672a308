#pragma once

// Runs workloads through the OpenCL API. Errors are std::runtime_error.

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/workload.h"
#include "cli/bench/protocol.h"

namespace claro::cli {

struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The device lacks an optional feature that the workload needs.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::vector<DeviceFacts> list_devices(const std::string& library);

/// A context and a queue on one device, with at most one workload.
class Session {
 public:
  explicit Session(const DeviceAddress& address);
  ~Session();

  /// Builds `source`, fills the buffers and sets every launch's arguments.
  void load(const std::string& source, bench::Workload workload);
  /// Refills the buffers that launches update in place.
  void reset();
  void enqueue();
  /// From now on, `enqueue` replays a command buffer of the launches.
  void record();
  /// Enqueues `runs` times behind a user event, so that all are queued at once, and then lets them go.
  void enqueue_held_back(int runs);
  /// Makes and writes `count` small buffers, and releases them once all are alive.
  void hold_buffers(int count);
  void finish();
  /// Reads the results.
  void fetch();
  /// Reads and checks them. Throws WrongResult.
  void verify();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace claro::cli
