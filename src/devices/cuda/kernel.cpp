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
constexpr size_t kMostTunedVariants = 4;

/// A kernel must ask for any more.
constexpr uint64_t kUsualSharedBytes = 48 * kKiB;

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

Code* Kernel::tuned_for(const runtime::Launch& launch) {
  std::unique_lock lock(tuning_mutex_);
  for (const std::unique_ptr<Code>& code : tuned_)
    if (serves(code->variant, launch, info_, device_)) return code.get();
  const std::optional<abi::GpuVariant> variant = note_untuned(launch);
  if (!variant) return nullptr;
  const bool at_once = tuning_ == Tuning::at_once;
  lock.unlock();
  if (at_once) return tune(*variant);

  const auto in_background = [this, variant, alive = std::weak_ptr(launch.module)] {
    static std::mutex one_at_a_time;
    const std::scoped_lock turn(one_at_a_time);
    const BackgroundWork at_work;
    if (const std::shared_ptr<runtime::Module> module = alive.lock()) tune(*variant);
  };
  start_thread("claro-tune", in_background);
  return nullptr;
}

std::optional<abi::GpuVariant> Kernel::note_untuned(const runtime::Launch& launch) {
  if (tuning_ == Tuning::never) return std::nullopt;
  abi::GpuVariant own = variant_for(launch, info_, device_);
  if (common_)
    weaken(*common_, own);
  else
    common_ = std::move(own);
  if (is_being_tuned_) return std::nullopt;
  if (untuned_launches_++ == 0) untuned_since_ = Clock::now();
  if (tuning_ == Tuning::when_hot && (untuned_launches_ < kHotLaunches || Clock::now() - untuned_since_ < kHotTime))
    return std::nullopt;
  is_being_tuned_ = true;
  abi::GpuVariant variant = *common_;
  variant.max_group_size = max_group_size();
  return variant;
}

Code* Kernel::tune(const abi::GpuVariant& variant) noexcept {
  try {
    std::unique_ptr<Code> code = load(variant);
    const std::scoped_lock lock(tuning_mutex_);
    tuned_.push_back(std::move(code));
    if (tuned_.size() == kMostTunedVariants) tuning_ = Tuning::never;
    is_being_tuned_ = false;
    untuned_launches_ = 0;
    return tuned_.back().get();
  } catch (const std::exception& error) {
    if (settings::kExplain.get())
      std::fprintf(stderr, "claro: kernel '%s' keeps its general code: %s\n", info_.name.c_str(), error.what());
    const std::scoped_lock lock(tuning_mutex_);
    tuning_ = Tuning::never;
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
