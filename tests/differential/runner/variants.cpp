#include "differential/runner/variants.h"

#include <algorithm>

#include "support/text.h"

namespace claro::differential {
namespace {

constexpr std::string_view kPassings[] = {"buffers apart", "overlapping buffers", "SVM"};
constexpr std::array<uint8_t, 8> kWidths{1, 2, 4, 8, 16, 32, 64, 128};

/// Group functions fix the width on the CPU.
bool has_widths(const Program& program, const DeviceFacts& device) {
  return device.is_claro && !device.is_gpu && program.sub_group_size == 0;
}

std::vector<Passing> passings(const DeviceFacts& device) {
  if (!device.is_claro) return {Passing::apart};
  return {Passing::apart, Passing::overlapping, Passing::svm};
}

}  // namespace

std::vector<Variant> all_variants(const Program& program, const DeviceFacts& device) {
  std::vector<Variant> variants;
  for (const Passing passing : passings(device)) {
    variants.push_back({.passing = passing});
    if (device.is_claro && device.is_gpu) variants.push_back({.tuned = true, .passing = passing});
    if (!has_widths(program, device)) continue;
    for (const uint8_t width : kWidths)
      for (const bool sized : {false, true}) variants.push_back({{.width = width, .sized = sized}, false, passing});
    for (int axis = 0; axis < program.range.dimensions; ++axis)
      for (const bool tiles : {false, true}) variants.push_back({{.axis = axis, .tiles = tiles}, false, passing});
  }
  return variants;
}

std::vector<Variant> some_variants(const Program& program, const DeviceFacts& device, Random& random) {
  if (!device.is_claro) return {{}};
  const bool rounds =
      std::ranges::any_of(program.kernel.parameters, [](const Variable* each) { return each->type.rounded; });
  const Passing together = random.pick({Passing::overlapping, Passing::svm});
  const Passing any = random.percent(65) ? Passing::apart : together;
  if (device.is_gpu) {
    if (rounds) return {{}, {.tuned = true}, {.tuned = true, .passing = together}};
    return {{}, {.tuned = true, .passing = any}};
  }
  if (!has_widths(program, device)) {
    if (rounds) return {{}, {.passing = together}};
    return {{.passing = any}};
  }
  const abi::CpuPlan scalar{.width = 1, .sized = random.percent(50)};
  abi::CpuPlan forced{
      .axis = random.below(program.range.dimensions), .tiles = random.percent(50), .sized = !*scalar.sized};
  if (rounds || random.percent(60)) forced.width = kWidths[random.between(1, kWidths.size() - 1)];
  if (rounds) return {{scalar}, {}, {forced, false, together}};
  return {{scalar}, {forced, false, any}};
}

std::string describe(const Variant& variant, const DeviceFacts& device) {
  const std::string plan = variant.plan == abi::CpuPlan() ? "no forced plan" : variant.plan.text();
  return cat(device.is_gpu ? (variant.tuned ? "tuned" : "untuned") : plan, ", ",
             kPassings[static_cast<int>(variant.passing)]);
}

}  // namespace claro::differential
