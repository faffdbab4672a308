#include "devices/cuda/kernel.h"

#include "devices/cuda/assembler.h"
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

}  // namespace

struct Kernel::Series final : runtime::Series {
  Series(runtime::Variants& variants, const Facts& given, runtime::Variant& general)
      : runtime::Series(variants, encode(given), general), common(given.common) {}

  const abi::GpuVariant common;
};

Kernel::Kernel(const runtime::Device& device, Gpu& gpu, runtime::Module& module, const abi::KernelInfo& info)
    : device_(device),
      gpu_(gpu),
      module_(module),
      info_(info),
      variants_(module, info, *this,
                info.is_unoptimized ? Tuning::never : static_cast<Tuning>(settings::kGpuTuning.get()),
                assembler_for(gpu, info)) {}

std::unique_ptr<runtime::LoadedCode> Kernel::load(const Bytes& variant, const runtime::Compiled& compiled) {
  const auto made_for = decode<abi::GpuVariant>(variant);
  const auto code = decode<abi::GpuCode>(compiled.code);
  if (!made_for || !code || code->groups_per_block == 0)
    throw runtime::DeviceError("the kernel's native code is malformed");
  auto loaded = std::make_unique<Code>(gpu_, info_, *made_for, *code, compiled.machine_code);
  if (general_ && general_.load()->key != variant) loaded->require_room();
  return loaded;
}

Code& Kernel::general() const {
  if (const runtime::Variant* known = general_.load(std::memory_order_acquire))
    return *static_cast<Code*>(known->loaded());
  // The limit that applications are told is that of the code for any image, so the others must reach it.
  const abi::KernelInfo* unspecialized =
      info_.specialization == abi::Specialization{} ? nullptr : module_.find_kernel(info_.name);
  runtime::Variant& variant = variants_.variant(
      encode(abi::GpuVariant{.max_group_size = static_cast<uint32_t>(
                                 unspecialized ? module_.device_kernel(*unspecialized).max_group_size() : 0)}));
  if (!variants_.load_if_made(variant) || variants_.is_new(variant)) {
    variants_.want(variant, runtime::Urgency::awaited);
    module_.expect_kernels_after(info_, nullptr);
  }
  Code& code = static_cast<Code&>(variants_.await(variant));
  general_.store(&variant, std::memory_order_release);
  return code;
}

void Kernel::expect(const runtime::Launch*) {
  if (!general_) variants_.want(variants_.variant(encode(abi::GpuVariant{})), runtime::Urgency::next);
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
  Code& code = prepare_child(launch.range);
  code.require_room();
  launch.binding = {&code};
  Series* series = variants_.tuning == Tuning::never ? nullptr : series_for(launch);
  if (series && variants_.tuning == Tuning::at_once)
    launch.binding = {&variants_.await(variants_.variant(encode(series->common)))};
  else
    launch.series = series;
}

Kernel::Series* Kernel::series_for(const runtime::Launch& launch) {
  const std::scoped_lock lock(shapes_mutex_);
  Shapes& shapes = shapes_of(launch.range);
  if (!std::exchange(shapes.knows_earlier_processes, true) && variants_.tuning == Tuning::when_hot)
    for (const Bytes& remembered : variants_.remembered_facts())
      if (const auto facts = decode<Facts>(remembered);
          facts && facts->global == shapes.global && facts->local == shapes.local)
        add_series(shapes, facts->common);
  for (Series* series : shapes.series)
    if (serves(series->common, launch, info_, device_)) return series;
  if (shapes.own_series == kMostSeriesPerShape || !note_unserved(shapes, launch)) return nullptr;
  ++shapes.own_series;
  shapes.unserved = 0;
  shapes.common->max_group_size = max_group_size();
  return add_series(shapes, *shapes.common);
}

Kernel::Shapes& Kernel::shapes_of(const NdRange& range) {
  if (volume(range.global) < kLargeItems) return rest_;
  for (Shapes& shapes : large_)
    if (shapes.global == range.global && shapes.local == range.local) return shapes;
  return large_.size() < kMostLargeShapes ? large_.emplace_back(Shapes{range.global, range.local}) : rest_;
}

Kernel::Series* Kernel::add_series(Shapes& shapes, const abi::GpuVariant& common) {
  auto* series = static_cast<Series*>(
      variants_.add(std::make_unique<Series>(variants_, Facts{shapes.global, shapes.local, common}, *general_)));
  if (series) shapes.series.push_back(series);
  return series;
}

bool Kernel::note_unserved(Shapes& shapes, const runtime::Launch& launch) const {
  abi::GpuVariant own = variant_for(launch, info_, device_);
  if (shapes.common)
    weaken(*shapes.common, own);
  else
    shapes.common = std::move(own);
  if (shapes.unserved++ == 0) shapes.unserved_since = Clock::now();
  return variants_.tuning == Tuning::at_once ||
         (shapes.unserved >= kTellingLaunches && Clock::now() - shapes.unserved_since >= kTellingTime);
}

std::vector<Bytes> Kernel::candidates(const runtime::Series& series) const {
  // CUDA would assemble it while a launch waits.
  if (!has_assembler()) return {};
  return {encode(static_cast<const Series&>(series).common)};
}

std::string Kernel::describe(const Bytes& variant) const {
  const abi::GpuVariant made_for = decode<abi::GpuVariant>(variant).value_or(abi::GpuVariant());
  std::vector<std::string> known;
  if (made_for.global_size[0] != 0) known.push_back(cat("a range of ", join(made_for.global_size, "x")));
  if (made_for.local_size[0] != 0) known.push_back(cat("groups of ", join(made_for.local_size, "x")));
  for (const auto& [argument, value] : made_for.constants)
    known.push_back(cat(info_.arguments.at(argument).name, '=', value));
  if (made_for.has_separate_buffers) known.emplace_back("separate buffers");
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
