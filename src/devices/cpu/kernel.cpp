#include "devices/cpu/kernel.h"

#include <algorithm>
#include <bit>

#include "devices/cpu/launch_plan.h"
#include "runtime/arguments.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cpu {
namespace {

using Stage = runtime::Compilation::Stage;

/// A smaller launch starts with code for any local size, since to know the size costs a compilation.
constexpr uint64_t kItemsWorthKnownSize = 16384;
/// After so many, only hot launches get code for their size.
constexpr unsigned kMostKnownSizes = 128;
constexpr uint64_t kShortestAxis = 16;

Code& code_of(const runtime::Variant& variant) { return *static_cast<Code*>(variant.loaded()); }

abi::CpuPlan forced_plan() {
  return abi::CpuPlan::parse(settings::kCpuPlan.get().value_or("")).value_or(abi::CpuPlan());
}

bool awaits_specialization(const abi::KernelInfo& kernel) {
  return kernel.specialization == abi::Specialization{} &&
         std::ranges::any_of(kernel.arguments, [](const abi::ArgumentInfo& argument) {
           return argument.kind == abi::ArgumentKind::image || argument.kind == abi::ArgumentKind::sampler;
         });
}

}  // namespace

struct Kernel::Series final : runtime::Series {
  Series(runtime::Variants& variants, const Facts& given, runtime::Variant& first)
      : runtime::Series(variants, encode(given), first), facts(given) {}

  const Facts facts;
};

Kernel::Kernel(const runtime::Device& device, runtime::Module& module, const abi::KernelInfo& info, unsigned threads,
               abi::Step step)
    : device_(device),
      module_(module),
      info_(info),
      threads_(threads),
      max_group_size_(std::min(cpu::max_group_size(info), device.limits().group_size)),
      widest_(std::bit_floor(std::min<uint64_t>(settings::kVectorWidth.get(), max_group_size_))),
      checks_(abi::checks_in_force()),
      forced_(forced_plan()),
      step_(step),
      best_axis_(forced_.axis.value_or(0)),
      may_turn_(!forced_.axis),
      variants_(module, info, *this,
                forced_ != abi::CpuPlan() || checks_ != abi::Checks::none || info.is_unoptimized
                    ? runtime::Tuning::never
                    : static_cast<runtime::Tuning>(settings::kCpuTuning.get())) {}

std::unique_ptr<runtime::LoadedCode> Kernel::load(const Bytes& variant, const runtime::Compiled& compiled) {
  auto code = std::make_unique<Code>(info_, variant, compiled.code);
  known_sizes_ += code->variant.group_size[0] != 0;
  return code;
}

void Kernel::prepare(runtime::Launch& launch) {
  launch.program_variables = module_.variables_address();
  // The local size that such a launch gets depends on the axis that its code prefers.
  const bool needs_code = !launch.has_given_local_size && info_.observes_groups && launch.range.dimensions > 1;
  choose(launch, static_cast<Wait>(needs_code));
}

void Kernel::bind(runtime::Launch& launch) {
  if (!launch.binding.code) choose(launch, Wait::yes);
  if (launch.series) launch.binding = launch.series->bind();
}

void Kernel::choose(runtime::Launch& launch, Wait wait) {
  for (;;) {
    if (!launch.has_given_local_size) launch.range.local = {};
    const unsigned axis = best_axis_.load(std::memory_order_relaxed);
    const bool overlaps = launch.buffers.size() > 1 && !has_separate_buffers(launch, info_, device_);
    Facts facts = facts_of(launch.range, axis, overlaps);
    facts.wanted.large_buffers = launch.widest_reach > abi::kSmallBufferBytes;
    launch.series =
        variants_.series().find([&](runtime::Series& each) { return static_cast<Series&>(each).facts == facts; });
    if (launch.series) {
      launch.binding = {&launch.series->best()};
      return;
    }

    is_launched_ = true;
    abi::CpuVariant wanted = facts.wanted;
    if (known_sizes_ >= kMostKnownSizes && !wanted.packs_groups) wanted.group_size = {};
    runtime::Variant* first = obtain(wanted, wait, &launch);
    if (!first) return;
    const Code& code = code_of(*first);
    if (code.layout.needs_step) {
      needs_step_[overlaps] = true;
      continue;
    }
    // Another axis would reorder groups that wait for each other.
    const bool turns_back = code.layout.may_wait && code.variant.axis != 0;
    if (turns_back || (axis == 0 && code.layout.traversal.best_axis != 0 && may_turn_)) {
      may_turn_ = false;
      best_axis_ = turns_back ? 0 : code.layout.traversal.best_axis;
      continue;
    }
    launch.series = variants_.add(std::make_unique<Series>(variants_, facts, *first));
    launch.binding = {launch.series ? &launch.series->best() : first->loaded()};
    return;
  }
}

Code& Kernel::prepare_child(runtime::NdRange& range) {
  // No argument is a buffer: captured pointers are plain data.
  const abi::CpuVariant step = step_for(false);
  const runtime::Size3 given = range.local;
  complete_local_size(range, step.runs_groups(info_));
  const std::optional<abi::CpuVariant> fixed = fixed_lanes(range, step.keeps_step(info_));
  abi::CpuVariant wanted = fixed ? *fixed : choose_variant(range, info_.observes_groups, widest_);
  if (!fixed && !(info_.observes_groups && given[0] != 0)) wanted = coarsen(wanted, widest_);
  wanted.checks = checks_;
  wanted.step = step.step;
  Code& code = code_of(*obtain(wanted, Wait::yes, nullptr));
  if (!code.layout.needs_step) return code;
  needs_step_[0] = true;
  range.local = given;
  return prepare_child(range);
}

void Kernel::expect(const runtime::Launch* like) {
  if (is_launched_ || awaits_specialization(info_)) return;
  constexpr size_t kUsualItems = size_t{1} << 16;
  runtime::NdRange range = like ? like->range : runtime::NdRange{.global = {kUsualItems, 1, 1}};
  if (like && !like->has_given_local_size) range.local = {};
  if (info_.required_group_size[0] != 0) {
    std::ranges::copy(info_.required_group_size, range.local.begin());
    for (size_t d = 0; d < 3 && !like; ++d) range.global[d] *= range.local[d];
  }
  if ((!like && info_.observes_groups && range.local[0] == 0) || volume(range.local) > max_group_size_) return;
  runtime::Variant& guess = variants_.variant(encode(facts_of(range, best_axis_, false).wanted));
  if (like) variants_.withdraw_guesses(guess);
  variants_.want(guess, like ? runtime::Urgency::next : runtime::Urgency::possible);
}

abi::CpuVariant Kernel::step_for(bool overlapping_buffers) const {
  return {.step = needs_step_[overlapping_buffers].load(std::memory_order_relaxed) ? abi::Step::always : step_};
}

std::optional<abi::CpuVariant> Kernel::fixed_lanes(const runtime::NdRange& range, bool keeps_step) const {
  if (info_.uses_sub_groups) return choose_sub_group_variant(range, sub_group_size());
  if (!keeps_step) return std::nullopt;
  return volume(range.local) == 1 ? abi::CpuVariant{.max_width = 1} : choose_sub_group_variant(range, abi::kWarpSize);
}

void Kernel::complete_local_size(runtime::NdRange& range, bool runs_groups) const {
  if (range.local[0] != 0) return;
  range.local = !runs_groups                ? runtime::Size3{1, 1, 1}
                : info_.uniform_groups_only ? choose_local_size(range.global, max_group_size_, threads_)
                                            : choose_uneven_local_size(range.global, max_group_size_, threads_);
}

Kernel::Facts Kernel::facts_of(runtime::NdRange& range, unsigned best_axis, bool overlapping_buffers) const {
  const abi::CpuVariant step = step_for(overlapping_buffers);
  const bool may_turn = !info_.uses_sub_groups && !step.keeps_step(info_) && best_axis < range.dimensions;
  const unsigned axis = may_turn ? choose_axis(range, best_axis, info_.cooperates) : 0;
  runtime::NdRange walked = turned(range, axis);
  const bool is_size_given = range.local[0] != 0;
  complete_local_size(walked, step.runs_groups(info_));
  range.local = axis == 0 ? walked.local : abi::turned(walked.local, axis);

  const uint64_t items = volume(range.global);
  Facts facts{.scale = static_cast<uint8_t>(std::bit_width(items) / 4)};
  // A size that Claro chose follows the range, and may be another at every launch.
  const bool has_size = info_.observes_groups && !info_.uses_sub_groups && is_size_given && walked.has_even_groups();
  const uint32_t across_groups = has_size && checks_ == abi::Checks::none && !info_.uses_device_enqueue
                                     ? width_across_lone_items(walked, threads_)
                                     : 1;
  const bool knows_size = has_size && (forced_.sized.value_or(items >= kItemsWorthKnownSize || across_groups > 1) ||
                                       info_.required_group_size[0] != 0);
  if (const std::optional<abi::CpuVariant> fixed = fixed_lanes(range, step.keeps_step(info_))) {
    facts.wanted = *fixed;
  } else {
    const bool packs = knows_size && (across_groups > 1 || (!info_.cooperates && is_worth_packing(walked)));
    const bool runs_groups = info_.observes_groups && !packs;
    const uint32_t shared = across_groups > 1 ? across_groups : width_to_share(walked, threads_);
    facts.wanted = choose_variant(walked, runs_groups, runs_groups ? widest_ : std::min(widest_, shared));
    facts.wanted.axis = axis;
    facts.wanted.packs_groups = packs;
    facts.wanted.is_short_row = items == walked.global[0] && items < kItemsWorthKnownSize;
    for (unsigned d = 0; d < 3; ++d) facts.long_axes |= (range.global[d] >= kShortestAxis) << d;
  }
  if (has_size) std::ranges::copy(walked.local, facts.group_size.begin());
  if (knows_size) facts.wanted.group_size = facts.group_size;
  facts.wanted.overlapping_buffers = overlapping_buffers;
  facts.wanted.checks = checks_;
  facts.wanted.step = step.step;
  facts.wanted.plan = {.width = forced_.width, .tiles = forced_.tiles};
  return facts;
}

runtime::Variant* Kernel::obtain(abi::CpuVariant wanted, Wait wait, const runtime::Launch* cause) {
  bool may_come = false;
  runtime::Variant* found = find_made(wanted, wait, may_come);
  const bool was_loaded = found && !cause;
  if (!found && !may_come) found = &variants_.variant(encode(wanted));
  if (!was_loaded && found) {
    if (!variants_.load_if_made(*found)) variants_.want(*found, runtime::Urgency::awaited);
    variants_.withdraw_guesses(*found);
  }
  if (cause && (!found || variants_.is_new(*found))) module_.expect_kernels_after(info_, cause);
  if (found && wait == Wait::yes) variants_.await(*found);
  if (!found || !found->loaded()) return nullptr;

  const Code& code = code_of(*found);
  if (!code.layout.may_wait || code.layout.width == 1 || code.runs_groups() || code.layout.needs_step) return found;
  // Its vectors span groups, and one lane might wait for another.
  wanted.lanes = abi::Lanes::rows;
  wanted.max_width = 1;
  wanted.partial_vectors = false;
  return obtain(wanted, wait, nullptr);
}

runtime::Variant* Kernel::find_made(const abi::CpuVariant& wanted, Wait wait, bool& may_come) {
  const auto fits = [&](const runtime::Variant& each) {
    return each.loaded() && serves(code_of(each).variant, code_of(each).layout.width, wanted);
  };
  if (runtime::Variant* loaded = variants_.all().find(fits)) return loaded;
  // How wide the code of a binary or of a guess is shows only once it is there. It is seldom wider than the usual.
  return variants_.all().find([&](runtime::Variant& each) {
    const std::optional<abi::CpuVariant> made_for = each.loaded() ? std::nullopt : decode<abi::CpuVariant>(each.key);
    if (!made_for || *made_for == wanted || !serves(*made_for, 1, wanted)) return false;
    const bool is_coming = each.stage() == Stage::running && wanted.max_width >= abi::kUsualMaxWidth;
    may_come |= is_coming && wait == Wait::no;
    if (is_coming && wait == Wait::yes) variants_.await(each);
    return variants_.load_if_made(each) && fits(each);
  });
}

std::vector<Bytes> Kernel::candidates(const runtime::Series& series) const {
  const Facts& facts = static_cast<const Series&>(series).facts;
  const Code& first = static_cast<Code&>(series.best());
  // Other recursive code could run out of stack where this does not.
  if (info_.uses_sub_groups || first.layout.may_wait || first.layout.is_recursive) return {};
  std::vector<Bytes> found;
  abi::CpuVariant wanted = facts.wanted;
  wanted.group_size = facts.group_size;
  if (first.variant.group_size != facts.group_size) found.push_back(encode(wanted));
  for (const abi::CpuPlan& plan : first.layout.runners_up) {
    abi::CpuVariant variant = wanted;
    if (plan.axis && *plan.axis != wanted.axis) {
      if (info_.observes_groups || (facts.long_axes >> *plan.axis & 1) == 0) continue;
      variant = coarsen({.max_width = abi::kUsualMaxWidth}, widest_);
      variant.large_buffers = wanted.large_buffers;
      variant.overlapping_buffers = wanted.overlapping_buffers;
      variant.axis = *plan.axis;
      variant.step = wanted.step;
    }
    variant.plan = {.width = plan.width, .tiles = plan.tiles};
    // Only such launches are walked in tiles.
    const bool may_tile = !first.runs_groups() && std::popcount(facts.long_axes) > 1;
    if (plan.width.value_or(1) <= variant.max_width && (may_tile || !plan.tiles)) found.push_back(encode(variant));
  }
  return found;
}

double Kernel::nanoseconds_to_get_hot(const runtime::LoadedCode& code) const {
  // The compiler takes a processor from the kernel, so the kernel must first have run for many times as long.
  constexpr double kTimes = 8, kToStartCompiling = 10e6, kForEachByte = 4e3;
  return kTimes * (kToStartCompiling + kForEachByte * static_cast<double>(static_cast<const Code&>(code).image_bytes));
}

std::string Kernel::describe(const Bytes& variant) const {
  const abi::CpuVariant made_for = decode<abi::CpuVariant>(variant).value_or(abi::CpuVariant());
  abi::CpuPlan plan = made_for.plan;
  plan.axis = made_for.axis;
  const std::array<uint32_t, 3> size = abi::turned(made_for.group_size, made_for.axis);
  return cat(plan.text(), size[0] == 0 ? "" : cat(" in groups of ", join(size, "x")));
}

}  // namespace claro::cpu
