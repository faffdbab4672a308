#include "devices/cpu/code.h"

#include <bit>

#include "devices/cpu/perf_map.h"

namespace claro::cpu {
namespace {

template <class T>
T decoded(const Bytes& bytes, const auto& is_sound) {
  std::optional<T> value = decode<T>(bytes);
  if (!value || !is_sound(*value)) throw runtime::DeviceError("the kernel's native code is malformed");
  return std::move(*value);
}

}  // namespace

Code::Code(const abi::KernelInfo& info, const Bytes& made_for, const Bytes& code)
    : kernel(info),
      variant(decoded<abi::CpuVariant>(made_for, [](const auto& value) { return value.axis < 3; })),
      layout(decoded<abi::CpuCode>(
          code, [](const auto& value) { return std::has_single_bit(value.width) && value.traversal.best_axis < 3; })),
      image_bytes(layout.image.size()),
      image(layout) {
  add_to_perf_map({image.start(), image_bytes}, kernel.name);
  if (layout.debug) line_counts = LineCounts::open(kernel.name, layout.debug->lines, {image.start(), image_bytes});
  if (layout.debug && !line_counts) debugger_entry.emplace(*layout.debug, image.start(), kernel.name);
  layout.debug.reset();
  Bytes().swap(layout.image);
}

}  // namespace claro::cpu
