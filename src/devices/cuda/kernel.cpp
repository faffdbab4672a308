#include "devices/cuda/kernel.h"

#include "devices/cuda/assembler.h"
#include "devices/cuda/backoff.h"
#include "devices/cuda/tuning.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cuda {
namespace {

using runtime::Tuning;

/// What holds for this many launches over this much time is likely to go on holding.
constexpr unsigned kTellingLaunches = 8;
constexpr std::chrono::milliseconds kTellingTime{50};
constexpr size_t kMostSeriesPerShape = 3, kMostLargeShapes = 4;
constexpr uint64_t kLargeItems = 1 << 20;
/// The second launch shows which arguments change.
constexpr int kMostWaits = 2;
/// The GPU idles for a moment after each wait for it, which short launches cannot afford.
constexpr std::chrono::microseconds kShortWait{100};
constexpr int kMostShortWaits = 4;
/// So many launches then go without, and twice as many the next time. Later ones may be long.
constexpr int kFirstPause = 16, kMostDoublings = 8;
/// Code that is larger takes about a second to make.
constexpr size_t kMostAwaitedPtx = 256 * kKiB;
constexpr double kHotNanoseconds = 20e6;

Code& code_in(const runtime::Variant& loaded) { return *static_cast<Code*>(loaded.loaded()); }

}  // namespace

struct Kernel::Series final : runtime::Series {
  Series(runtime::Variants& variants, const Facts& given, runtime::Variant& tuned)
      : runtime::Series(variants, encode(given), tuned), first(code_in(tuned)) {}

  const Code& first;
};

Kernel::Kernel(const runtime::Device& device, Gpu& gpu, runtime::Module& module, const abi::KernelInfo& info)
    : device_(device),
      gpu_(gpu),
      module_(module),
      info_(info),
      variants_(module, info, *this,
                info.is_unoptimized ? Tuning::never : static_cast<Tuning>(settings::kGpuTuning.get()),
                assembler_for(gpu, info)),
      // Whoever compiled it ahead of time did so not to wait.
      waits_left_(module.variants_in_binary(info).empty() ? kMostWaits : 0) {}

std::unique_ptr<runtime::LoadedCode> Kernel::load(const Bytes& variant, const runtime::Compiled& compiled) {
  const auto made_for = decode<abi::GpuVariant>(variant);
  const auto code = decode<abi::GpuCode>(compiled.code);
  if (!made_for || !code || code->groups_per_block == 0)
    throw runtime::DeviceError("the kernel's native code is malformed");
  auto loaded = std::make_unique<Code>(gpu_, info_, *made_for, *code, compiled.machine_code);
  // General code must load whatever it needs, since queries ask about it.
  if (made_for->local_size[0] != 0 || made_for->is_whole || made_for->has_separate_buffers) loaded->require_room();
  return loaded;
}

runtime::Variant& Kernel::general_variant() const {
  // The limit that applications are told is that of the code for any image, so the others must reach it.
  const abi::KernelInfo* unspecialized =
      info_.specialization == abi::Specialization{} ? nullptr : module_.find_kernel(info_.name);
  return variants_.variant(
      encode(abi::GpuVariant{.max_group_size = static_cast<uint32_t>(
                                 unspecialized ? module_.device_kernel(*unspecialized).max_group_size() : 0)}));
}

Code& Kernel::general() const {
  if (const runtime::Variant* known = general_.load(std::memory_order_acquire)) return code_in(*known);
  runtime::Variant& variant = general_variant();
  if (!variants_.load_if_made(variant) || variants_.is_new(variant)) {
    variants_.want(variant, runtime::Urgency::awaited);
    module_.expect_kernels_after(info_, nullptr);
  }
  Code& code = static_cast<Code&>(variants_.await(variant));
  general_.store(&variant, std::memory_order_release);
  return code;
}

void Kernel::expect(const runtime::Launch* like) {
  if (info_.specialization != abi::Specialization{}) return;
  // Its first launch would wait for this. One guess is enough.
  if (like && info_.has_loops && !last_code_ && !has_guessed_)
    if (const auto guess = guess_variant(info_, *like, static_cast<const Kernel*>(like->kernel)->info_, device_)) {
      has_guessed_ = true;
      variants_.want(variants_.variant(encode(*guess)), runtime::Urgency::next);
    }
  if (!general_) variants_.want(variants_.variant(encode(abi::GpuVariant{})), runtime::Urgency::next);
}

void Kernel::verify() const {
  if (info_.uses_inline_assembly) std::ignore = general();
}

void Kernel::choose_blocks(NdRange& range) const {
  const size_t multiprocessors = device_.limits().compute_units;
  if (range.local[0] == 0)
    range.local = choose_local_size(range.global, info_, kSureGroupSize, multiprocessors);
  else if (!info_.observes_groups && volume(info_.required_group_size) == 0 && variants_.tuning != Tuning::never)
    range.local = reshape_groups(range, info_, multiprocessors);
}

Code& Kernel::prepare_child(NdRange& range) const {
  if (range.local[0] == 0) choose_blocks(range);
  return general();
}

void Kernel::prepare(runtime::Launch& launch) {
  if (const char* loss = gpu_.loss()) throw runtime::DeviceError(loss);
  launch.program_variables = module_.variables_address();
  choose_blocks(launch.range);
  Code* code = variants_.tuning == Tuning::never ? nullptr : tuned_code(launch);
  if (!code) code = &general();
  code->require_room();
  launch.binding = {code};
  last_code_.store(code, std::memory_order_release);
}

Code* Kernel::tuned_code(runtime::Launch& launch) {
  const auto fits = [&](const Code& code) { return serves(code.variant, launch, info_, device_); };
  std::unique_lock lock(shapes_mutex_);
  Shapes& shapes = shapes_of(launch.range);
  if (!std::exchange(shapes.knows_earlier_processes, true) && variants_.tuning == Tuning::when_hot)
    recall_series(shapes);
  for (Series* series : shapes.series) {
    if (!fits(series->first)) continue;
    launch.series = series;
    return static_cast<Code*>(&series->best());
  }
  note_launch(shapes, launch);
  if (runtime::Variant* tuned = shapes.tuned) {
    if (tuned->loaded() && shapes.served >= kTellingLaunches && shapes.own_series < kMostSeriesPerShape &&
        variants_.tuning == Tuning::when_hot && Clock::now() - shapes.served_since >= kTellingTime) {
      ++shapes.own_series;
      add_series(shapes, *tuned);
    }
    const bool has_held = shapes.served > 1;
    lock.unlock();
    try {
      if (Code* code = code_for(launch, *tuned, has_held)) return code;
    } catch (const runtime::DeviceError&) {  // the general code runs, or says what is wrong
      lock.lock();
      if (shapes.tuned == tuned) shapes.tuned = nullptr;
    }
  }
  const runtime::Variant* made = variants_.all().find([&](const runtime::Variant& each) {
    return each.loaded() && code_in(each).variant.has_separate_buffers && fits(code_in(each));
  });
  return made ? &code_in(*made) : nullptr;
}

Code* Kernel::code_for(const runtime::Launch& launch, runtime::Variant& tuned, bool has_held) {
  if (runtime::LoadedCode* code = variants_.load_if_made(tuned)) return static_cast<Code*>(code);
  if (variants_.tuning == Tuning::at_once || ((!last_code_ || !variants_.is_new(tuned)) && is_worth_waiting())) {
    variants_.want(tuned, runtime::Urgency::awaited);
    expect(nullptr);
    module_.expect_kernels_after(info_, last_code_ ? nullptr : &launch);
    // The first launch may be the only one.
    if (variants_.tuning == Tuning::at_once || !last_code_) return static_cast<Code*>(&variants_.await(tuned));
    awaited_ = &tuned;
  }
  if (awaited_ == &tuned) return await_unless_gpu_starves(tuned);
  // Without the assembler, CUDA would assemble it while a launch waits.
  if (has_assembler()) variants_.want(tuned, has_held ? runtime::Urgency::better : runtime::Urgency::possible);
  return nullptr;
}

// That costs the GPU little, and keeps a burst of launches from all getting general code.
Code* Kernel::await_unless_gpu_starves(runtime::Variant& tuned) {
  using enum runtime::Compilation::Stage;
  if (tuned.stage() == unwanted) variants_.want(tuned, runtime::Urgency::awaited);  // a fork has abandoned it
  if (launches_without_waiting_ > 0) {
    --launches_without_waiting_;
    return nullptr;
  }
  runtime::Variant& general = general_variant();
  const auto starves = [&] {
    if (gpu_.attended_commands > 0 || !variants_.load_if_made(general)) return false;
    const Gpu::Scope scope(gpu_);
    return gpu_.is_idle();
  };
  const Clock::time_point start = Clock::now();
  for (Backoff backoff; (tuned.stage() == queued || tuned.stage() == running) && !starves();) backoff.pause();
  short_waits_ = Clock::now() - start < kShortWait ? short_waits_ + 1 : 0;
  if (short_waits_ >= kMostShortWaits) {
    short_waits_ = 0;
    launches_without_waiting_ = kFirstPause << std::min(pauses_++, kMostDoublings);
  }
  return static_cast<Code*>(variants_.load_if_made(tuned));
}

bool Kernel::is_worth_waiting() {
  if (waits_left_ <= 0) return false;
  // A kernel without loops ends too soon, and gains too little, to wait if there is any code to be had.
  if (!info_.has_loops) variants_.load_if_made(variants_.variant(encode(abi::GpuVariant{})));
  const runtime::Variant* made = variants_.all().find([](const runtime::Variant& each) { return each.loaded(); });
  if (made && (!info_.has_loops || code_in(*made).ptx_bytes > kMostAwaitedPtx)) return false;
  --waits_left_;
  return true;
}

Kernel::Shapes& Kernel::shapes_of(const NdRange& range) {
  if (volume(range.global) < kLargeItems) return rest_;
  for (Shapes& shapes : large_)
    if (shapes.global == range.global && shapes.local == range.local) return shapes;
  return large_.size() < kMostLargeShapes ? large_.emplace_back(Shapes{range.global, range.local}) : rest_;
}

void Kernel::recall_series(Shapes& shapes) {
  for (const Bytes& remembered : variants_.remembered_facts()) {
    const auto facts = decode<Facts>(remembered);
    if (!facts || facts->global != shapes.global || facts->local != shapes.local) continue;
    runtime::Variant& tuned = variants_.variant(encode(facts->common));
    try {
      if (variants_.load_if_made(tuned)) add_series(shapes, tuned);
    } catch (const runtime::DeviceError&) {  // NOLINT(bugprone-empty-catch): its launches get other code
    }
  }
}

void Kernel::add_series(Shapes& shapes, runtime::Variant& tuned) {
  const Facts facts{shapes.global, shapes.local, code_in(tuned).variant};
  if (runtime::Series* series = variants_.add(std::make_unique<Series>(variants_, facts, tuned)))
    shapes.series.push_back(static_cast<Series*>(series));
}

void Kernel::note_launch(Shapes& shapes, const runtime::Launch& launch) {
  if (!shapes.common || !serves(*shapes.common, launch, info_, device_)) {
    abi::GpuVariant own = variant_for(launch, info_, device_);
    // Where arguments change, so may the range, and a kernel with loops gains little from knowing it.
    if (shapes.common && info_.has_loops) own.global_size = {};
    if (shapes.common)
      weaken(*shapes.common, own);
    else
      shapes.common = std::move(own);
    shapes.tuned = &variants_.variant(encode(*shapes.common));
    shapes.served = 0;
    shapes.served_since = Clock::now();
  }
  ++shapes.served;
}

std::vector<Bytes> Kernel::candidates(const runtime::Series& series) const {
  std::vector<Bytes> keys;
  if (has_assembler())
    for (const abi::GpuVariant& form : other_forms(static_cast<const Series&>(series).first))
      keys.push_back(encode(form));
  return keys;
}

double Kernel::nanoseconds_to_get_hot(const runtime::LoadedCode&) const { return kHotNanoseconds; }

std::string Kernel::describe(const Bytes& variant) const {
  const abi::GpuVariant made_for = decode<abi::GpuVariant>(variant).value_or(abi::GpuVariant());
  std::vector<std::string> known;
  if (made_for.global_size[0] != 0) known.push_back(cat("a range of ", join(made_for.global_size, "x")));
  if (made_for.local_size[0] != 0) known.push_back(cat("groups of ", join(made_for.local_size, "x")));
  for (const auto& [argument, value] : made_for.constants)
    known.push_back(cat(info_.arguments.at(argument).name, '=', value));
  if (made_for.has_separate_buffers) known.emplace_back("separate buffers");
  if (made_for.loads_in_flight != 0) known.push_back(cat(made_for.loads_in_flight, " loads in flight"));
  if (made_for.max_registers != 0) known.push_back(cat(made_for.max_registers, " registers"));
  if (!made_for.joins_groups) known.emplace_back("one group in a block");
  return known.empty() ? "any launch" : join(known, ", ");
}

std::string Kernel::resource_report() const {
  const Code& code = general();
  // Programs and profilers look for the words of NVIDIA's assembler.
  return cat("ptxas info    : Compiling entry function '", info_.name, "' for '", device_.target_name(), "'\n",
             "ptxas info    : Used ", code.registers, " registers, ", Code::shared_bytes(info_.local_bytes),
             " bytes smem, ", code.private_bytes, " bytes cumulative stack size\n");
}

}  // namespace claro::cuda
