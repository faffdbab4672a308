#include "trace/gpu_models.h"

#include <algorithm>

#include "support/arithmetic.h"
#include "support/split.h"
#include "support/text.h"

namespace claro::trace {
namespace {

struct NvidiaRow {
  uint64_t first, last;  ///< compute capabilities, times ten
  uint64_t warps, blocks, shared_kib;
};

constexpr NvidiaRow kNvidia[] = {
    {60, 60, 64, 32, 64},   {61, 61, 64, 32, 96},    {70, 70, 64, 32, 96},    {75, 75, 32, 16, 64},
    {80, 80, 64, 32, 164},  {86, 86, 48, 16, 100},   {87, 87, 48, 16, 164},   {89, 89, 48, 24, 100},
    {90, 109, 64, 32, 228}, {110, 110, 48, 24, 228}, {120, 129, 48, 24, 100},
};

struct AmdRow {
  std::string_view prefixes;  ///< of the name after "gfx"; the first row that has one applies
  uint64_t waves_per_simd, registers, granule, scalar_registers, scalar_granule, local_kib;
};

// RDNA's rows, which have no limit on scalar registers, are for waves of 32 on a work-group processor.
constexpr AmdRow kAmd[] = {
    {"6 7", 10, 256, 4, 512, 8, 64},
    {"950", 8, 512, 8, 800, 1, 160},
    {"90a 94", 8, 512, 8, 800, 1, 64},
    {"8 90", 10, 256, 4, 800, 1, 64},
    {"101", 20, 1024, 8, 0, 1, 128},
    {"1100 1101 1151 120", 16, 1536, 24, 0, 1, 128},
    {"103 1102 1103 1150 1152 1153", 16, 1024, 16, 0, 1, 128},
};

bool has_prefix(std::string_view name, std::string_view prefixes) {
  return std::ranges::any_of(split_at(prefixes, ' '),
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

uint64_t WaveLimits::least() const { return std::min({by_groups, by_registers, by_scalar_registers, by_local_memory}); }

std::optional<GpuModel> GpuModel::nvidia(std::string_view architecture) {
  const uint64_t level = architecture.starts_with("sm_") ? parse_number(architecture.substr(3)).value_or(0) : 0;
  for (const NvidiaRow& row : kNvidia) {
    if (level < row.first || level > row.last) continue;
    const uint64_t partitions = level == 60 ? 2 : 4;
    return GpuModel{.wave_size = 32,
                    .max_waves = row.warps,
                    .max_groups = row.blocks,
                    .simds = partitions,
                    .registers = 65536 / 32 / partitions,
                    .register_granule = 8,
                    .max_registers = 255,
                    .local_bytes = row.shared_kib * kKiB,
                    .local_granule = level >= 80 ? 128U : 256U,
                    .local_reserve = level >= 80 ? kKiB : 0};
  }
  return std::nullopt;
}

std::optional<GpuModel> GpuModel::amd(std::string_view architecture, uint64_t wave_size, bool cu_mode) {
  if (!architecture.starts_with("gfx") || (wave_size != 32 && wave_size != 64)) return std::nullopt;
  for (const AmdRow& row : kAmd) {
    if (!has_prefix(architecture.substr(3), row.prefixes)) continue;
    const bool rdna = row.scalar_registers == 0;
    const uint64_t halves = rdna && cu_mode ? 2 : 1, pairs = rdna ? wave_size / 32 : 1;
    return GpuModel{.wave_size = wave_size,
                    .max_waves = row.waves_per_simd * 4 / halves,
                    .max_groups = rdna ? 32 / halves : 16,
                    .lone_waves_are_no_groups = true,
                    .simds = 4 / halves,
                    .registers = row.registers / pairs,
                    .register_granule = row.granule / pairs,
                    .max_registers = rdna ? 256 : row.registers,
                    .scalar_registers = row.scalar_registers,
                    .scalar_granule = row.scalar_granule,
                    .local_bytes = row.local_kib * kKiB / halves,
                    .local_granule = 1};
  }
  return std::nullopt;
}

WaveLimits GpuModel::limits(const Demand& demand) const {
  const uint64_t waves = std::max<uint64_t>(divide_up(demand.group_size, wave_size), 1);
  const uint64_t slots = max_waves / waves;
  const uint64_t groups = waves == 1 && lone_waves_are_no_groups ? slots : std::min(slots, max_groups);
  const auto room = [&](uint64_t total, uint64_t used, uint64_t granule) {
    return used > total ? 0 : total / round_up(std::max<uint64_t>(used, 1), granule);
  };
  const auto capped = [&](uint64_t count) { return std::min(count, groups) * waves; };
  return {
      .by_groups = groups * waves,
      .by_registers = capped(simds * room(registers, demand.registers, register_granule) / waves),
      .by_scalar_registers = capped(
          scalar_registers == 0 ? groups
                                : simds * room(scalar_registers, demand.scalar_registers, scalar_granule) / waves),
      .by_local_memory = capped(room(local_bytes, saturating_add(demand.local_bytes, local_reserve), local_granule)),
  };
}

double GpuModel::occupancy(const Demand& demand) const {
  return static_cast<double>(limits(demand).least()) / static_cast<double>(max_waves);
}

}  // namespace claro::trace
