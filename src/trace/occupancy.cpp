#include "trace/occupancy.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::trace {
namespace {

constexpr uint64_t kLargestGroup = 1024;
/// A smaller gain is not worth a change.
constexpr double kWorthwhile = 0.05;
/// Claro's CPU device makes vectors narrower than this only because the groups are small.
constexpr uint64_t kGoodVectorWidth = 16;

double ratio(uint64_t part, uint64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

uint64_t largest_group(const Kernel& kernel) {
  return std::min(kernel.max_group_size.value_or(kLargestGroup), kLargestGroup);
}

/// Of the local sizes that divide the range, the nearest to the present one among those with the best score.
std::optional<Size3> find_better(const OccupancyInputs& inputs, const std::function<double(uint64_t)>& score) {
  const LaunchShape& shape = inputs.shape;
  if (inputs.kernel.fixed_group_size || shape.driver_chose_local || !inputs.kernel.max_group_size) return std::nullopt;
  const auto distance = [&](const Size3& local) {
    return std::abs(std::log2(ratio(local[0], shape.local[0]))) +
           1.1 * std::abs(std::log2(ratio(local[1], shape.local[1])));
  };
  const uint64_t room = largest_group(inputs.kernel) / shape.local[2];
  std::optional<Size3> best;
  double best_score = score(volume(shape.local)) + kWorthwhile;
  for (uint64_t x = 1; x <= std::min(room, shape.global[0]); ++x) {
    for (uint64_t y = 1; shape.global[0] % x == 0 && y <= std::min(room / x, shape.global[1]); ++y) {
      if (shape.global[1] % y != 0) continue;
      const Size3 local{x, y, shape.local[2]};
      const double value = score(volume(local));
      if (value < best_score || (value == best_score && best && distance(local) >= distance(*best))) continue;
      best = local;
      best_score = value;
    }
  }
  return best;
}

/// A forecast of lanes in use times workers in use.
double cpu_score(const LaunchShape& shape, uint64_t group_size) {
  const uint64_t width = std::max<uint64_t>(shape.vector_width, kGoodVectorWidth);
  return ratio(group_size, round_up(group_size, width)) *
         std::min(1.0, ratio(divide_up(volume(shape.global), group_size), shape.workers));
}

Occupancy assess_cpu(const OccupancyInputs& inputs) {
  const LaunchShape& shape = inputs.shape;
  if (shape.vector_width == 0 || shape.workers == 0) return {.reason = "the driver did not describe the launch"};
  const double workers = inputs.busy_workers / shape.workers;
  const uint64_t group_size = volume(shape.local);
  const bool narrowed = !shape.ignores_groups && group_size != 0 && group_size < kGoodVectorWidth;
  const double lanes = narrowed ? ratio(group_size, kGoodVectorWidth) : shape.lane_use;
  Occupancy result{.share = lanes * workers};
  if (*result.share < 1 - kWorthwhile)
    result.limit = workers < lanes ? "busy workers" : narrowed ? "vector width" : "lane use";
  if (shape.ignores_groups || group_size == 0 || result.limit.empty()) return result;
  // A kernel whose code is scalar at a good local size stays scalar at any other.
  if (shape.vector_width == 1 && !narrowed && volume(shape.global) / group_size >= shape.workers) return result;
  result.better_local = find_better(inputs, std::bind_front(cpu_score, shape));
  if (result.better_local) result.better_share = cpu_score(shape, volume(*result.better_local));
  return result;
}

std::string limit_of(const GpuModel& gpu, const Demand& demand) {
  const WaveLimits limits = gpu.limits(demand);
  const uint64_t least = limits.least();
  if (least == gpu.max_waves) return "";
  if (least == limits.by_groups) return "work-group size";
  if (least == limits.by_registers) return "registers";
  return least == limits.by_local_memory ? "local memory" : "scalar registers";
}

/// Fills in the model and the demand, and returns a sentence for each input that is missing.
std::vector<std::string> gather_gpu(const OccupancyInputs& inputs, Occupancy& result) {
  const auto& [device, kernel, found, shape, busy_workers] = inputs;
  const Resources resources = shape.registers != 0 ? Resources{.registers = shape.registers}
                              : found              ? *found
                                                   : Resources{};
  std::optional<uint64_t> local_bytes = shape.registers != 0 ? shape.shared_bytes : kernel.local_bytes;
  if (local_bytes) local_bytes = std::max(*local_bytes, resources.static_local_bytes.value_or(0));
  const auto gpu = device.model == kNvidiaModel
                       ? GpuModel::nvidia(device.architecture)
                       : GpuModel::amd(device.architecture, resources.wave_size.value_or(64), resources.cu_mode);

  std::vector<std::string> missing;
  if (!gpu)
    missing.push_back(device.architecture.empty() ? "the device's architecture is unknown"
                                                  : "there is no model of " + device.architecture);
  if (!resources.registers)
    missing.push_back(resources.problem.empty() ? "the trace has no register count for the kernel" : resources.problem);
  if (!local_bytes) missing.emplace_back("the kernel's use of local memory is unknown");
  if (missing.empty()) {
    result.gpu = gpu;
    result.demand = {volume(shape.local), *resources.registers, resources.scalar_registers.value_or(0), *local_bytes};
  }
  if (volume(shape.local) == 0) missing.emplace_back("the driver chose the local size, and does not say which");
  return missing;
}

Occupancy assess_gpu(const OccupancyInputs& inputs) {
  Occupancy result;
  result.reason = join(gather_gpu(inputs, result), "; ");
  if (!result.reason.empty()) return result;
  const GpuModel& gpu = *result.gpu;
  result.share = gpu.occupancy(result.demand);
  result.limit = limit_of(gpu, result.demand);

  const auto share_at = [&](uint64_t group_size) {
    Demand demand = result.demand;
    demand.group_size = group_size;
    return gpu.occupancy(demand);
  };
  // Empty lanes count against a size, and so do too few groups to go round the compute units.
  result.better_local = find_better(inputs, [&](uint64_t size) {
    const uint64_t waves = divide_up(size, gpu.wave_size), groups = divide_up(volume(inputs.shape.global), size);
    const uint64_t units = std::max(inputs.device.compute_units, 1U);
    const double resident =
        std::min(share_at(size), ratio(saturating_multiply(divide_up(groups, units), waves), gpu.max_waves));
    return resident * ratio(size, waves * gpu.wave_size) * std::min(1.0, ratio(groups, units));
  });
  if (result.better_local) result.better_share = share_at(volume(*result.better_local));
  return result;
}

Curve sample(std::string input, uint64_t current, uint64_t step, uint64_t last,
             const std::function<double(uint64_t)>& share) {
  Curve curve{std::move(input)};
  if (current != 0) curve.current = current;
  for (uint64_t value = step; value <= last; value += step) {
    curve.values.push_back(value);
    curve.shares.push_back(std::round(share(value) * 1000) / 1000);
  }
  return curve;
}

}  // namespace

Occupancy assess(const OccupancyInputs& inputs) {
  const std::string& model = inputs.device.model;
  Occupancy result = model == kCpuModel ? assess_cpu(inputs)
                     : model == kNvidiaModel || model == kAmdModel
                         ? assess_gpu(inputs)
                         : Occupancy{.reason = "there is no model of this device"};
  std::vector<std::string> failed = inputs.device.failed_queries;
  failed.insert(failed.end(), inputs.kernel.failed_queries.begin(), inputs.kernel.failed_queries.end());
  if (!result.share && !failed.empty()) result.reason += cat("; the driver refused ", join(failed, ", "));
  return result;
}

std::vector<Curve> curves(const OccupancyInputs& inputs, const Occupancy& occupancy) {
  const LaunchShape& shape = inputs.shape;
  if (!occupancy.gpu) {
    if (!occupancy.share || shape.ignores_groups) return {};
    return {sample("Work-group size", volume(shape.local), 2, std::min<uint64_t>(largest_group(inputs.kernel), 256),
                   std::bind_front(cpu_score, shape))};
  }
  const GpuModel& gpu = *occupancy.gpu;
  const auto vary = [&](const char* input, uint64_t Demand::* member, uint64_t step, uint64_t last) {
    return sample(input, occupancy.demand.*member, step, last, [&](uint64_t value) {
      Demand demand = occupancy.demand;
      demand.*member = value;
      return gpu.occupancy(demand);
    });
  };
  std::vector all{vary("Work-group size", &Demand::group_size, gpu.wave_size, largest_group(inputs.kernel))};
  if (!occupancy.share) return all;
  all.push_back(vary("Registers", &Demand::registers, 4, gpu.max_registers));
  all.push_back(vary("Local memory (bytes)", &Demand::local_bytes, 512, 64 * kKiB));
  all.back().current = occupancy.demand.local_bytes;
  return all;
}

}  // namespace claro::trace
