#include "devices/cuda/kernel.h"

#include <cstring>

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

/// A kernel must ask for any more.
constexpr uint64_t kUsualSharedBytes = 48 * kKiB;
constexpr uint64_t kMostPrivateBytes = 511 * kKiB;

}  // namespace

Code::Code(Gpu& gpu, const abi::KernelInfo& info, abi::GpuVariant made_for, const abi::GpuCode& code)
    : kernel(info), variant(std::move(made_for)), gpu_(gpu), groups_per_block_(code.groups_per_block) {
  const Gpu::Scope scope(gpu);
  std::string log(16 * kKiB, '\0');
  std::array options{JitOption::error_log, JitOption::error_log_bytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  ModuleHandle module = nullptr;
  const Result result = cu.ModuleLoadDataEx(&module, code.ptx.c_str(), options.size(), options.data(), values.data());
  if (log[0] != '\0' && result != Result::success)
    throw runtime::DeviceError(cat("NVIDIA's assembler refused kernel '", info.name, "':\n", log.c_str()));
  const std::string what = cat("loading kernel '", info.name, '\'');
  gpu.check(result, what.c_str());
  module_ = {module, {&gpu}};
  gpu.check(cu.ModuleGetFunction(&function_, module, code.entry.c_str()), what.c_str());
  gpu.check(cu.FuncGetAttribute(&max_threads, FunctionAttribute::max_threads, function_), what.c_str());
  cu.FuncGetAttribute(&registers, FunctionAttribute::registers, function_);
  cu.FuncGetAttribute(&private_bytes, FunctionAttribute::private_bytes, function_);
  if (static_cast<uint64_t>(private_bytes) > kMostPrivateBytes)
    throw runtime::DeviceError(cat("kernel '", info.name, "' needs ", private_bytes,
                                   " bytes of private memory for each work-item, and the GPU allows ",
                                   kMostPrivateBytes));
}

void Code::launch(StreamHandle stream, Shape blocks, const Shape& threads, uint64_t local_bytes,
                  const void* parameter) {
  if (shared_bytes(local_bytes) > kUsualSharedBytes) {
    std::call_once(large_shared_allowed_, [&] {
      cu.FuncSetAttribute(function_, FunctionAttribute::max_dynamic_shared_bytes,
                          gpu_.attribute(DeviceAttribute::most_shared_bytes));
    });
  }
  void* parameters[] = {const_cast<void*>(parameter)};
  const Result result = cu.LaunchKernel(function_, blocks[0] / groups_per_block_, blocks[1], blocks[2], threads[0],
                                        threads[1], threads[2], shared_bytes(local_bytes), stream, parameters, nullptr);
  if (result != Result::success) gpu_.check(result, cat("launching kernel '", kernel.name, '\'').c_str());
}

void Code::launch(StreamHandle stream, const runtime::Launch& work, const abi::GpuPiece& addresses) {
  InlineArray<std::byte, 512> parameter;
  parameter.allocate(sizeof addresses + work.arguments.size());
  std::ranges::copy(work.arguments, parameter.data() + sizeof addresses);
  for_each_piece(work.range, kernel.observes_groups, kGridGroups, addresses,
                 [&](const abi::GpuPiece& piece, const Shape& threads) {
                   std::memcpy(parameter.data(), &piece, sizeof piece);
                   launch(stream, piece.groups, threads, work.local_bytes, parameter.data());
                 });
}

Kernel::Kernel(const runtime::Device& device, Gpu& gpu, runtime::Module& module, const abi::KernelInfo& info)
    : device_(device),
      gpu_(gpu),
      module_(module),
      info_(info),
      tuning_(static_cast<Tuning>(settings::kGpuTuning.get())) {}

std::unique_ptr<Code> Kernel::load(const abi::GpuVariant& variant) const {
  const Bytes key = encode(variant);
  const std::vector<abi::NativeCode> at_hand = module_.code_at_hand(info_);
  const auto known = std::ranges::find(at_hand, key, [](const abi::NativeCode& native) { return native.key.variant; });
  const auto code = decode<abi::GpuCode>(known != at_hand.end() ? known->code : module_.make_code(info_, key));
  if (!code || code->groups_per_block == 0) throw runtime::DeviceError("the kernel's native code is malformed");
  return std::make_unique<Code>(gpu_, info_, variant, *code);
}

Code& Kernel::general() const {
  if (Code* code = loaded_general_.load(std::memory_order_acquire)) return *code;
  const std::scoped_lock lock(general_mutex_);
  // The limit that applications are told is that of the code for any image, so the others must reach it.
  const abi::KernelInfo* unspecialized =
      info_.specialization == abi::Specialization{} ? nullptr : module_.find_kernel(info_.name);
  if (!general_)
    general_ = load({.max_group_size = static_cast<uint32_t>(
                         unspecialized ? module_.device_kernel(*unspecialized).max_group_size() : 0)});
  loaded_general_.store(general_.get(), std::memory_order_release);
  return *general_;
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
  if (tuning_ == Tuning::at_once) return tune(series, *variant);

  start_thread("claro-tune", [this, &series, variant, alive = std::weak_ptr(launch.module)] {
    static std::mutex one_at_a_time;
    const std::scoped_lock turn(one_at_a_time);
    const BackgroundWork at_work;
    if (const std::shared_ptr<runtime::Module> module = alive.lock()) tune(series, *variant);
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

Code* Kernel::tune(Series& series, const abi::GpuVariant& variant) noexcept {
  try {
    std::unique_ptr<Code> code = load(variant);
    const std::scoped_lock lock(tuning_mutex_);
    series.may_tune = true;
    series.untuned_launches = 0;
    return series.tuned.emplace_back(std::move(code)).get();
  } catch (const std::exception& error) {
    if (settings::kExplain.get())
      std::fprintf(stderr, "claro: kernel '%s' keeps its general code: %s\n", info_.name.c_str(), error.what());
    return nullptr;
  }
}

std::string Kernel::resource_report() const {
  const Code& code = general();
  // Programs and profilers look for the words of NVIDIA's assembler.
  return cat("ptxas info    : Compiling entry function '", info_.name, "' for '", device_.target_name(), "'\n",
             "ptxas info    : Used ", code.registers, " registers, ", Code::shared_bytes(info_.local_bytes),
             " bytes smem, ", code.private_bytes, " bytes cumulative stack size\n");
}

}  // namespace claro::cuda
