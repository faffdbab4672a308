#include "devices/cpu/kernel.h"

#include <algorithm>
#include <bit>

#include "devices/cpu/launch_plan.h"
#include "support/settings.h"

namespace claro::cpu {
namespace {

abi::CpuCode decode_code(std::string_view bytes) {
  std::optional<abi::CpuCode> code = decode<abi::CpuCode>(bytes);
  if (!code || !std::has_single_bit(code->width)) throw runtime::DeviceError("the kernel's native code is malformed");
  return std::move(*code);
}

}  // namespace

Code::Code(const abi::KernelInfo& info, const abi::CpuVariant& made_for, abi::CpuCode code)
    : kernel(info), variant(made_for), image(code), layout(std::move(code)) {
  Bytes().swap(layout.image);
}

Kernel::Kernel(runtime::Module& module, const abi::KernelInfo& info, unsigned threads)
    : module_(module),
      info_(info),
      threads_(threads),
      max_group_size_(cpu::max_group_size(info)),
      widest_(std::bit_floor(std::min<uint64_t>(settings::kVectorWidth.get(), max_group_size_))) {}

void Kernel::prepare(runtime::Launch& launch) {
  launch.program_variables = module_.variables_address();
  launch.code = &code_for(plan(launch.range, launch.widest_reach > abi::kSmallBufferBytes));
}

Code& Kernel::prepare_child(runtime::NdRange& range) {
  const bool has_own_groups = info_.uses_sub_groups || (info_.observes_groups && range.local[0] != 0);
  const abi::CpuVariant best = plan(range, false);  // no argument is a buffer: captured pointers are plain data
  return code_for(has_own_groups ? best : coarsen(best, widest_));
}

abi::CpuVariant Kernel::plan(runtime::NdRange& range, bool large_buffers) const {
  if (range.local[0] == 0) {
    range.local = !info_.observes_groups      ? runtime::Size3{1, 1, 1}
                  : info_.uniform_groups_only ? choose_local_size(range.global, max_group_size_, threads_)
                                              : choose_uneven_local_size(range.global, max_group_size_, threads_);
  }
  return info_.uses_sub_groups ? choose_sub_group_variant(range, large_buffers)
                               : choose_variant(range, info_.observes_groups, large_buffers, widest_);
}

Code& Kernel::code_for(const abi::CpuVariant& wanted) {
  Code* code = find_loaded(wanted);
  return code ? *code : load(wanted);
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
