#pragma once

// The stored format, which docs/trace-format.md describes. Later releases may add members, and must read these.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace claro::trace {

inline constexpr int kFormatVersion = 1;

/// Between these lines there is one event on each line, and a comma before all but the first.
inline constexpr std::string_view kOpening = "{\"traceEvents\":[\n", kClosing = "],\"displayTimeUnit\":\"ns\"}\n";

/// Unique in a file among the commands, or among the devices, queues and kernels. 0 is none.
using Id = uint64_t;

// Each of these is the `args` of a metadata event with the name kEvent.

#define CLARO_MEMBER(member) visit(#member, self.member)

struct Header {
  static constexpr std::string_view kEvent = "claro_trace";

  int version = 0;
  std::string release;
  std::vector<std::string> command;
  std::string directory, host, system;
  int64_t epoch_ns = 0;  ///< the wall clock at time 0
  std::vector<std::string> skipped_calls, kernel_filter;

  static void members(auto& self, auto visit) {
    CLARO_MEMBER(version), CLARO_MEMBER(release), CLARO_MEMBER(command), CLARO_MEMBER(directory), CLARO_MEMBER(host);
    CLARO_MEMBER(system), CLARO_MEMBER(epoch_ns), CLARO_MEMBER(skipped_calls), CLARO_MEMBER(kernel_filter);
  }
};

struct Ending {
  static constexpr std::string_view kEvent = "claro_end";

  std::optional<int> exit_status, signal;
  uint64_t lost_records = 0;
  std::vector<uint64_t> finding_counts;  ///< how often each happened, in their order

  static void members(auto& self, auto visit) {
    CLARO_MEMBER(exit_status), CLARO_MEMBER(signal), CLARO_MEMBER(lost_records), CLARO_MEMBER(finding_counts);
  }
};

struct Process {
  static constexpr std::string_view kEvent = "process_name";

  std::string name;
  std::optional<int> rank;

  static void members(auto& self, auto visit) { CLARO_MEMBER(name), CLARO_MEMBER(rank); }
};

struct Track {
  static constexpr std::string_view kEvent = "thread_name";

  std::string name;

  static void members(auto& self, auto visit) { CLARO_MEMBER(name); }
};

/// The values of Device::model.
inline constexpr std::string_view kNvidiaModel = "nvidia", kAmdModel = "amd", kCpuModel = "claro-cpu";
inline constexpr std::string_view kClaroPlatform = "Claro";

struct Device {
  static constexpr std::string_view kEvent = "claro_device";

  Id id = 0;
  std::string handle, name, version, driver_version, platform, platform_vendor, platform_version;
  uint32_t compute_units = 0, address_bits = 0;
  std::string model;         ///< of occupancy; empty if none applies
  std::string architecture;  ///< "sm_90" or "gfx1030"; empty if unknown
  std::vector<std::string> failed_queries;

  static void members(auto& self, auto visit) {
    CLARO_MEMBER(id), CLARO_MEMBER(handle), CLARO_MEMBER(name), CLARO_MEMBER(version), CLARO_MEMBER(driver_version);
    CLARO_MEMBER(platform), CLARO_MEMBER(platform_vendor), CLARO_MEMBER(platform_version), CLARO_MEMBER(compute_units);
    CLARO_MEMBER(address_bits), CLARO_MEMBER(model), CLARO_MEMBER(architecture), CLARO_MEMBER(failed_queries);
  }
};

struct Queue {
  static constexpr std::string_view kEvent = "claro_queue";

  Id id = 0, device = 0;
  std::string handle, context;
  bool out_of_order = false;

  static void members(auto& self, auto visit) {
    CLARO_MEMBER(id), CLARO_MEMBER(device), CLARO_MEMBER(handle), CLARO_MEMBER(context), CLARO_MEMBER(out_of_order);
  }
};

/// A kernel on one device, with one set of sizes for its local arguments.
struct Kernel {
  static constexpr std::string_view kEvent = "claro_kernel";

  Id id = 0, device = 0;
  std::string name;
  std::optional<uint64_t> max_group_size, local_bytes;
  bool fixed_group_size = false;
  std::string binary;  ///< a hash, if the program's binary was examined
  std::vector<std::string> failed_queries;

  static void members(auto& self, auto visit) {
    CLARO_MEMBER(id), CLARO_MEMBER(device), CLARO_MEMBER(name), CLARO_MEMBER(max_group_size), CLARO_MEMBER(local_bytes);
    CLARO_MEMBER(fixed_group_size), CLARO_MEMBER(binary), CLARO_MEMBER(failed_queries);
  }
};

/// What a kernel's binary says of it, or why that is unknown.
struct Resources {
  static constexpr std::string_view kEvent = "claro_resources";

  Id kernel = 0;
  std::optional<uint32_t> registers, scalar_registers, wave_size;
  std::optional<uint64_t> static_local_bytes;
  bool cu_mode = false;  ///< on RDNA, a work-group keeps to one half of a work-group processor
  std::string problem;

  static void members(auto& self, auto visit) {
    CLARO_MEMBER(kernel), CLARO_MEMBER(registers), CLARO_MEMBER(scalar_registers), CLARO_MEMBER(wave_size);
    CLARO_MEMBER(static_local_bytes), CLARO_MEMBER(cu_mode), CLARO_MEMBER(problem);
  }
};

/// Why a call failed, or a warning about one that did not.
struct Finding {
  static constexpr std::string_view kEvent = "claro_finding";

  std::string call;
  int32_t code = 0;
  bool probe = false;  ///< the call only asked whether something is there
  std::string rule, what, fix, build_log, caller;
  uint64_t count = 0;  ///< stored in the Ending; 0 if unknown

  static void members(auto& self, auto visit) {
    CLARO_MEMBER(call), CLARO_MEMBER(code), CLARO_MEMBER(probe), CLARO_MEMBER(rule), CLARO_MEMBER(what);
    CLARO_MEMBER(fix), CLARO_MEMBER(build_log), CLARO_MEMBER(caller);
  }
};

/// The `args` of an event of the category "build".
struct Build {
  std::string content;  ///< a hash of what the program was created from; empty if unknown
  std::string origin, options;
  int32_t error = 0;

  static void members(auto& self, auto visit) {
    CLARO_MEMBER(content), CLARO_MEMBER(origin), CLARO_MEMBER(options), CLARO_MEMBER(error);
  }
};

#undef CLARO_MEMBER

}  // namespace claro::trace
