#include "differential/runner/variants.h"

#include <algorithm>

#include "support/text.h"

namespace claro::differential {
namespace {

constexpr std::string_view kPassings[] = {"buffers apart", "overlapping buffers", "SVM"};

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
    if (program.idle) variants.push_back({.hides_local_size = true, .passing = passing});
    for (const int width : {1, 4, 8, 16, 32, 64}) {
      variants.push_back({.width = width, .passing = passing});
      if (program.idle) variants.push_back({.width = width, .hides_local_size = true, .passing = passing});
    }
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
  const int width = random.pick({4, 8, 16, 32, 64});
  const bool hides = program.idle != nullptr;
  if (rounds) return {{.width = 1}, {}, {.width = width, .hides_local_size = hides, .passing = together}};
  return {{.width = 1}, {.width = random.percent(50) ? width : 0, .hides_local_size = hides, .passing = any}};
}

std::string describe(const Variant& variant, const DeviceFacts& device) {
  const std::string code = device.is_gpu ? (variant.tuned ? "tuned" : "untuned") : cat("width ", variant.width);
  return cat(code, ", ", kPassings[static_cast<int>(variant.passing)],
             variant.hides_local_size ? ", local size unknown" : "");
}

}  // namespace claro::differential
