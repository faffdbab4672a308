#include "devices/cpu/kernel.h"

#include <algorithm>
#include <bit>

#include "devices/cpu/launch_plan.h"
#include "devices/cpu/perf_map.h"
#include "runtime/arguments.h"
#include "support/settings.h"

namespace claro::cpu {
namespace {

abi::CpuCode decode_code(std::string_view bytes) {
  std::optional<abi::CpuCode> code = decode<abi::CpuCode>(bytes);
  if (!code || !std::has_single_bit(code->width) || code->traversal.best_axis > 2)
    throw runtime::DeviceError("the kernel's native code is malformed");
  return std::move(*code);
}

}  // namespace

Code::Code(const abi::KernelInfo& info, const abi::CpuVariant& made_for, abi::CpuCode code)
    : kernel(info), variant(made_for), image(code), layout(std::move(code)) {
  add_to_perf_map({image.start(), layout.image.size()}, kernel.name);
  Bytes().swap(layout.image);
}

Kernel::Kernel(const runtime::Device& device, runtime::Module& module, const abi::KernelInfo& info, unsigned threads)
    : device_(device),
      module_(module),
      info_(info),
      threads_(threads),
      max_group_size_(cpu::max_group_size(info)),
      widest_(std::bit_floor(std::min<uint64_t>(settings::kVectorWidth.get(), max_group_size_))),
      checks_(abi::checks_in_force()) {}

void Kernel::prepare(runtime::Launch& launch) {
  launch.program_variables = module_.variables_address();
  const runtime::Size3 given = launch.range.local;
  const auto code_along = [&](unsigned axis) {
    launch.range.local = given;
    abi::CpuVariant variant = plan(launch.range, axis);
    variant.large_buffers = launch.widest_reach > abi::kSmallBufferBytes;
    variant.overlapping_buffers = launch.buffers.size() > 1 && !has_separate_buffers(launch, info_, device_);
    return &code_for(variant);
  };
  const unsigned assumed = best_axis_.load(std::memory_order_relaxed);
  Code* code = code_along(assumed);
  if (const uint8_t best = code->layout.traversal.best_axis; assumed == 0 && best != 0) {
    best_axis_.store(best, std::memory_order_relaxed);
    code = code_along(best);
  }
  if (code->layout.may_wait && code->variant.axis != 0) code = code_along(0);
  launch.code = code;
}

Code& Kernel::prepare_child(runtime::NdRange& range) {
  const bool has_own_groups = info_.observes_groups && range.local[0] != 0;
  complete_local_size(range);
  // No argument is a buffer: captured pointers are plain data.
  if (info_.uses_sub_groups) return code_for(choose_sub_group_variant(range));
  const abi::CpuVariant best = choose_variant(range, info_.observes_groups, widest_);
  return code_for(has_own_groups ? best : coarsen(best, widest_));
}

void Kernel::complete_local_size(runtime::NdRange& range) const {
  if (range.local[0] != 0) return;
  range.local = !info_.observes_groups      ? runtime::Size3{1, 1, 1}
                : info_.uniform_groups_only ? choose_local_size(range.global, max_group_size_, threads_)
                                            : choose_uneven_local_size(range.global, max_group_size_, threads_);
}

bool Kernel::may_specialize(const runtime::Size3& group) const {
  constexpr unsigned kMostSizes = 2;  // each costs a compilation
  unsigned others = 0;
  for (const Code* code = newest_.load(std::memory_order_acquire); code; code = code->older.get()) {
    if (std::ranges::equal(code->variant.group_size, group)) return true;
    others += code->variant.group_size[0] != 0;
  }
  return others < kMostSizes;
}

abi::CpuVariant Kernel::plan(runtime::NdRange& range, unsigned best_axis) const {
  const unsigned axis = choose_axis(range, best_axis, info_.cooperates);
  runtime::NdRange walked = turned(range, axis);
  const bool is_size_given = range.local[0] != 0;
  complete_local_size(walked);
  range.local = abi::turned(walked.local, axis);
  if (info_.uses_sub_groups) return choose_sub_group_variant(range);

  // A size that Claro chose follows the range, and may be another at every launch.
  const bool knows_size =
      info_.observes_groups && is_size_given && walked.has_even_groups() && may_specialize(walked.local);
  const bool packs = knows_size && !info_.cooperates && is_worth_packing(walked);
  const bool runs_groups = info_.observes_groups && !packs;
  abi::CpuVariant variant =
      choose_variant(walked, runs_groups, runs_groups ? widest_ : std::min(widest_, width_to_share(walked, threads_)));
  variant.axis = axis;
  variant.packs_groups = packs;
  if (knows_size) std::ranges::copy(walked.local, variant.group_size.begin());
  return variant;
}

Code& Kernel::code_for(abi::CpuVariant wanted) {
  wanted.checks = checks_;
  Code* const found = find_loaded(wanted);
  Code& code = found ? *found : load(wanted);
  if (!code.layout.may_wait || code.layout.width == 1 || code.runs_groups()) return code;
  // Its vectors span groups, and one lane might wait for another.
  wanted.lanes = abi::Lanes::rows;
  wanted.max_width = 1;
  wanted.partial_vectors = false;
  return code_for(wanted);
}

Code* Kernel::find_loaded(const abi::CpuVariant& wanted) const {
  Code* code = newest_.load(std::memory_order_acquire);
  while (code && !serves(code->variant, code->layout.width, wanted)) code = code->older.get();
  return code;
}

Code& Kernel::load(const abi::CpuVariant& wanted) {
  const std::scoped_lock lock(load_mutex_);
  if (Code* loaded_meanwhile = find_loaded(wanted)) return *loaded_meanwhile;
  std::unique_ptr<Code> code = obtain(wanted);
  const DeferFork whole_list;
  code->older = std::move(loaded_);
  loaded_ = std::move(code);
  newest_.store(loaded_.get(), std::memory_order_release);
  return *loaded_;
}

std::unique_ptr<Code> Kernel::obtain(const abi::CpuVariant& wanted) {
  for (const abi::NativeCode& native : module_.code_at_hand(info_)) {
    const std::optional<abi::CpuVariant> variant = decode<abi::CpuVariant>(native.key.variant);
    abi::CpuCode code = decode_code(native.code);
    if (variant && serves(*variant, code.width, wanted))
      return std::make_unique<Code>(info_, *variant, std::move(code));
  }
  return std::make_unique<Code>(info_, wanted, decode_code(module_.make_code(info_, encode(wanted))));
}

}  // namespace claro::cpu
