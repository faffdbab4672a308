#include "devices/cuda/kernel.h"

#include "devices/cuda/assembler.h"
#include "devices/cuda/process.h"
#include "devices/cuda/tuning.h"
#include "support/settings.h"
#include "support/text.h"
#include "support/threads.h"

namespace claro::cuda {
namespace {

/// A kernel is hot after this many launches over this much time. Anything briefer would be over before its code came.
constexpr unsigned kHotLaunches = 8;
constexpr std::chrono::milliseconds kHotTime{50};
constexpr size_t kMostVariantsPerSeries = 3, kMostLargeSeries = 4;
constexpr uint64_t kLargeItems = 1 << 20;

}  // namespace

Kernel::Kernel(const runtime::Device& device, Gpu& gpu, runtime::Module& module, const abi::KernelInfo& info)
    : device_(device),
      gpu_(gpu),
      module_(module),
      info_(info),
      tuning_(static_cast<Tuning>(settings::kGpuTuning.get())) {}

Kernel::Compiled Kernel::compile(const abi::GpuVariant& variant) const {
  const Bytes key = encode(variant);
  const std::vector<abi::NativeCode> at_hand = module_.code_at_hand(info_);
  const auto known = std::ranges::find(at_hand, key, [](const abi::NativeCode& native) { return native.key.variant; });
  const auto code = decode<abi::GpuCode>(known != at_hand.end() ? known->code : module_.make_code(info_, key));
  if (!code || code->groups_per_block == 0) throw runtime::DeviceError("the kernel's native code is malformed");
  return {*code, assemble(gpu_, info_.name, code->ptx)};
}

Code& Kernel::general() const {
  if (Code* code = loaded_general_.load(std::memory_order_acquire)) return *code;
  const std::scoped_lock lock(general_mutex_);
  // The limit that applications are told is that of the code for any image, so the others must reach it.
  const abi::KernelInfo* unspecialized =
      info_.specialization == abi::Specialization{} ? nullptr : module_.find_kernel(info_.name);
  if (!general_) {
    const abi::GpuVariant variant{.max_group_size = static_cast<uint32_t>(
                                      unspecialized ? module_.device_kernel(*unspecialized).max_group_size() : 0)};
    const Compiled compiled = compile(variant);
    general_ = std::make_unique<Code>(gpu_, info_, variant, compiled.code, compiled.machine_code);
  }
  loaded_general_.store(general_.get(), std::memory_order_release);
  return *general_;
}

void Kernel::verify() const {
  if (info_.uses_inline_assembly) std::ignore = general();
}

Code& Kernel::prepare_child(NdRange& range) const {
  if (range.local[0] == 0)
    range.local = choose_local_size(range.global, info_, max_group_size(), device_.limits().compute_units);
  return general();
}

void Kernel::prepare(runtime::Launch& launch) {
  if (const char* loss = gpu_.loss()) throw runtime::DeviceError(loss);
  launch.program_variables = module_.variables_address();
  Code* code = &prepare_child(launch.range);
  if (Code* tuned = tuned_for(launch)) code = tuned;
  code->require_room();
  launch.code = code;
  if (!launch.observed) return;
  launch.observed->facts.registers = code->registers;
  launch.observed->facts.shared_bytes = Code::shared_bytes(launch.local_bytes);
}

Kernel::Series& Kernel::series_of(const NdRange& range) {
  if (volume(range.global) < kLargeItems) return rest_;
  for (Series& series : large_)
    if (series.global == range.global && series.local == range.local) return series;
  return large_.size() < kMostLargeSeries ? large_.emplace_back(Series{range.global, range.local}) : rest_;
}

Code* Kernel::tuned_for(const runtime::Launch& launch) {
  if (tuning_ == Tuning::never) return nullptr;
  std::unique_lock lock(tuning_mutex_);
  Series& series = series_of(launch.range);
  for (const std::unique_ptr<Code>& code : series.tuned)
    if (serves(code->variant, launch, info_, device_)) return code.get();
  const std::optional<abi::GpuVariant> variant = note_untuned(series, launch);
  if (!variant) return nullptr;
  lock.unlock();
  if (tuning_ == Tuning::at_once) return adopt(series, *variant, try_to_compile(*variant));

  start_thread("claro-tune", [this, &series, variant, alive = std::weak_ptr(launch.module)] {
    static std::mutex one_at_a_time;
    const std::scoped_lock turn(one_at_a_time);
    std::shared_ptr<runtime::Module> module = alive.lock();
    if (!module) return;
    const std::optional<Compiled> compiled = try_to_compile(*variant);  // an exit does not wait for this
    const BackgroundWork at_work;
    adopt(series, *variant, compiled);
    module.reset();
  });
  return nullptr;
}

std::optional<abi::GpuVariant> Kernel::note_untuned(Series& series, const runtime::Launch& launch) const {
  if (series.tuned.size() == kMostVariantsPerSeries) return std::nullopt;
  abi::GpuVariant own = variant_for(launch, info_, device_);
  if (series.common)
    weaken(*series.common, own);
  else
    series.common = std::move(own);
  if (!series.may_tune) return std::nullopt;
  if (series.untuned_launches++ == 0) series.untuned_since = Clock::now();
  if (tuning_ == Tuning::when_hot &&
      (series.untuned_launches < kHotLaunches || Clock::now() - series.untuned_since < kHotTime))
    return std::nullopt;
  series.may_tune = false;
  abi::GpuVariant variant = *series.common;
  variant.max_group_size = max_group_size();
  return variant;
}

std::optional<Kernel::Compiled> Kernel::try_to_compile(const abi::GpuVariant& variant) const noexcept {
  try {
    Compiled compiled = compile(variant);
    if (compiled.machine_code || tuning_ == Tuning::at_once) return compiled;
    explain_no_tuning("NVIDIA's assembler is not beside libcuda, and CUDA cannot safely run it in the background");
  } catch (const std::exception& error) {
    explain_no_tuning(error.what());
  }
  return std::nullopt;
}

Code* Kernel::adopt(Series& series, const abi::GpuVariant& variant, const std::optional<Compiled>& compiled) noexcept {
  if (!compiled) return nullptr;
  try {
    auto code = std::make_unique<Code>(gpu_, info_, variant, compiled->code, compiled->machine_code);
    code->require_room();
    if (tuning_ == Tuning::when_hot) {
      const Gpu::Scope scope(gpu_);
      code->load();
    }
    const std::scoped_lock lock(tuning_mutex_);
    series.may_tune = true;
    series.untuned_launches = 0;
    return series.tuned.emplace_back(std::move(code)).get();
  } catch (const std::exception& error) {
    explain_no_tuning(error.what());
    return nullptr;
  }
}

void Kernel::explain_no_tuning(const char* reason) const noexcept {
  if (settings::kExplain.get())
    std::fprintf(stderr, "claro: kernel '%s' keeps its general code: %s\n", info_.name.c_str(), reason);
}

std::string Kernel::resource_report() const {
  const Code& code = general();
  // Programs and profilers look for the words of NVIDIA's assembler.
  return cat("ptxas info    : Compiling entry function '", info_.name, "' for '", device_.target_name(), "'\n",
             "ptxas info    : Used ", code.registers, " registers, ", Code::shared_bytes(info_.local_bytes),
             " bytes smem, ", code.private_bytes, " bytes cumulative stack size\n");
}

}  // namespace claro::cuda
