#include "runtime/variants.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "runtime/compiler.h"
#include "runtime/module.h"
#include "support/cancellation.h"
#include "support/text.h"

namespace claro::runtime {
namespace {

using Stage = Compilation::Stage;

constexpr size_t kMostSeries = 256, kMostOutcomes = 64;
/// Of launches that are shorter, only one in so many is timed until the kernel is hot.
constexpr double kLongNanoseconds = 20'000;
constexpr uint32_t kSampling = 16;
/// With fewer there are unlikely to be enough more for a trial.
constexpr uint32_t kLeastLaunches = 3;

}  // namespace

void Variants::log(const auto&... words) const {
  if (module_.logs_tuning) std::fputs(cat("claro: kernel '", kernel_.name, "': ", words..., '\n').c_str(), stderr);
}

abi::CodeKey Variants::code_key(Bytes variant) const {
  return {module_.target(), kernel_.name, std::move(variant), kernel_.specialization};
}

const GrowingList<Variant>& Variants::all() {
  if (has_binary_code_.load(std::memory_order_acquire)) return variants_;
  for (const Bytes& key : module_.variants_in_binary(kernel_)) variant(key);
  has_binary_code_.store(true, std::memory_order_release);
  return variants_;
}

Variant& Variants::variant(const Bytes& key) {
  const auto find = [&] { return variants_.find([&](const Variant& each) { return each.key == key; }); };
  if (Variant* known = find()) return *known;
  auto added = std::make_unique<Variant>(
      key, module_.settings(),
      [program = module_.portable(), name = code_key(key), assembler = assembler_.run](Attempt& attempt) {
        Compiled compiled{make_code(*program, name, attempt)};
        if (assembler) compiled.machine_code = assembler(compiled.code, attempt);
        return compiled;
      });
  const std::scoped_lock lock(mutex_);
  Variant* added_meanwhile = find();
  return added_meanwhile ? *added_meanwhile : variants_.add(std::move(added));
}

LoadedCode& Variants::load(Variant& variant, Compiled& compiled) {
  const std::scoped_lock lock(variant.load_mutex_);
  if (LoadedCode* code = variant.loaded()) return *code;
  std::unique_ptr<LoadedCode> code = source_.load(variant.key, compiled);
  const DeferFork as_one_step;
  module_.add_to_binary(code_key(variant.key), compiled.code);
  compiled = {};
  variant.code_ = std::move(code);
  variant.loaded_.store(variant.code_.get(), std::memory_order_release);
  return *variant.code_;
}

LoadedCode* Variants::load_if_made(Variant& variant) {
  if (LoadedCode* code = variant.loaded()) return code;
  if (variant.stage() == Stage::done) {
    log("compiled for ", source_.describe(variant.key));
    return &load(variant, variant.compilation_.await());
  }
  if (variant.is_looked_up_) return nullptr;
  const abi::CodeKey key = code_key(variant.key);
  const CompileSettings& settings = module_.settings();
  const DeferCancellation deferred;
  if (std::optional<Bytes> code = module_.code_in_binary(key)) {
    Compiled compiled{std::move(*code)};
    if (assembler_.run) {
      Attempt attempt(settings, Urgency::awaited);
      compiled.machine_code = assembler_.run(compiled.code, attempt);
    }
    return &load(variant, compiled);
  }
  // A process that ended between the two steps has left only the first in the cache.
  if (std::optional<Bytes> code = cached_code(*module_.portable(), key, settings)) {
    if (std::optional<Bytes> machine_code = assembler_.run ? assembler_.find_in_cache(*code, settings) : Bytes()) {
      Compiled compiled{std::move(*code), std::move(*machine_code)};
      return &load(variant, compiled);
    }
  }
  variant.is_looked_up_ = true;
  return nullptr;
}

LoadedCode& Variants::await(Variant& variant) {
  if (LoadedCode* code = load_if_made(variant)) return *code;
  variant.compilation_.await();
  return *load_if_made(variant);
}

void Variants::withdraw_guesses(const Variant& kept) {
  variants_.for_each([&](Variant& each) {
    if (&each != &kept) each.compilation_.withdraw_guess();
  });
}

std::vector<Variants::Outcome> Variants::read_outcomes() const {
  const std::optional<Cache>& cache = module_.settings().cache;
  const std::optional<Bytes> stored = cache ? cache->load(cache_key(*module_.portable(), code_key({}))) : std::nullopt;
  return decode<std::vector<Outcome>>(stored.value_or("")).value_or(std::vector<Outcome>());
}

const std::vector<Variants::Outcome>& Variants::outcomes() {
  const std::scoped_lock lock(mutex_);
  if (!outcomes_) outcomes_ = read_outcomes();
  return *outcomes_;
}

void Variants::remember(Outcome outcome) const {
  if (!module_.settings().cache) return;
  std::vector<Outcome> all = read_outcomes();  // other processes may have added some
  const auto same = std::ranges::find(all, outcome.facts, &Outcome::facts);
  (same != all.end() ? *same : all.emplace_back()) = std::move(outcome);
  if (all.size() > kMostOutcomes) all.erase(all.begin());
  module_.settings().cache->store(cache_key(*module_.portable(), code_key({})), encode(all));
}

std::vector<Bytes> Variants::remembered_facts() {
  std::vector<Bytes> facts;
  for (const Outcome& outcome : outcomes()) facts.push_back(outcome.facts);
  return facts;
}

Series* Variants::add(std::unique_ptr<Series> series) {
  if (series_.size() >= kMostSeries) return nullptr;
  if (tuning != Tuning::never) series->untried_ = source_.candidates(*series);
  if (!series->untried_.empty()) {
    const std::vector<Outcome>& known = outcomes();
    const auto outcome = std::ranges::find(known, series->facts_, &Outcome::facts);
    try {
      if (outcome != known.end() && load_if_made(variant(outcome->best))) {
        series->best_ = &variant(outcome->best);
        series->untried_ = outcome->untried;
      }
    } catch (const DeviceError& error) {
      log("cannot have its tuned code: ", error.what());
    }
  }
  series->warm_up(source_.nanoseconds_to_get_hot(series->best()));
  const std::scoped_lock lock(mutex_);
  Series* added_meanwhile = series_.find([&](const Series& each) { return each.facts_ == series->facts_; });
  return added_meanwhile ? added_meanwhile : &series_.add(std::move(series));
}

Series::Series(Variants& variants, Bytes facts, Variant& first)
    : variants_(variants), facts_(std::move(facts)), best_(&first) {}

void Series::warm_up(double nanoseconds) {
  const bool is_hot = nanoseconds == 0 || variants_.tuning == Tuning::at_once;
  nanoseconds_left_ = nanoseconds;
  challenger_ = nullptr;
  phase_ = untried_.empty() ? Phase::settled : is_hot ? Phase::compiling : Phase::warming;
}

Binding Series::choose() noexcept {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  if (phase_ == Phase::warming) {
    const uint32_t count = launches_.load(kRelaxed);
    launches_.store(count + 1, kRelaxed);
    return {&best(), are_long_.load(kRelaxed) || count % kSampling == 0};
  }
  if (const Variant* challenger = challenger_;
      challenger && (challenger->stage() == Stage::queued || challenger->stage() == Stage::running))
    return {&best()};

  // No launch waits for another's turn.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  try {
    if (lock && phase_ == Phase::compiling) start_trial();
    if (!lock || phase_ != Phase::on_trial) return {&best()};
    const Trial::Turn turn = trial_->next();
    if (trial_->verdict() != Trial::Verdict::open) {
      conclude(trial_->verdict() == Trial::Verdict::challenger);
      return {&best()};
    }
    return {turn.side == Trial::Side::challenger ? challenger_.load()->loaded() : &best(), turn.counts, challenger_};
  } catch (const std::bad_alloc&) {
    phase_ = Phase::settled;
    return {&best()};
  }
}

void Series::start_trial() {
  Variant& challenger = variants_.variant(untried_.front());
  challenger_ = &challenger;
  try {
    if (challenger.stage() == Stage::failed) throw DeviceError("it could not be compiled");
    if (variants_.tuning == Tuning::at_once) variants_.await(challenger);
    if (!variants_.load_if_made(challenger)) return variants_.want(challenger, Urgency::better);
    trial_.emplace();
    phase_ = Phase::on_trial;
  } catch (const DeviceError& error) {
    variants_.log("does without ", variants_.source_.describe(challenger.key), ": ", error.what());
    untried_.erase(untried_.begin());
    warm_up(variants_.source_.nanoseconds_to_get_hot(best()));
  }
}

void Series::conclude(bool has_won) {
  variants_.log(has_won ? "takes " : "leaves ", variants_.source_.describe(challenger_.load()->key), ", which ran at ",
                std::lround(100 * trial_->gain()), "% of the speed");
  if (has_won) best_ = challenger_.load();
  untried_.erase(untried_.begin());
  warm_up(variants_.source_.nanoseconds_to_get_hot(best()) / 2);
  variants_.remember({facts_, best_.load()->key, untried_});
}

void Series::report(const Binding& binding, double nanoseconds, uint64_t items) noexcept {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  if (!binding.challenger) {
    const double share = are_long_.load(kRelaxed) || nanoseconds >= kLongNanoseconds ? 1 : kSampling;
    are_long_.store(nanoseconds >= kLongNanoseconds, kRelaxed);
    const double left = nanoseconds_left_.load(kRelaxed) - share * nanoseconds;
    nanoseconds_left_.store(left, kRelaxed);
    Phase warming = Phase::warming;
    if (left <= 0 && launches_.load(kRelaxed) >= kLeastLaunches)
      phase_.compare_exchange_strong(warming, Phase::compiling);
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (phase_ != Phase::on_trial || binding.challenger != challenger_) return;
  try {
    trial_->report(binding.code == binding.challenger->loaded() ? Trial::Side::challenger : Trial::Side::incumbent,
                   nanoseconds / static_cast<double>(items));
    if (trial_->verdict() != Trial::Verdict::open) conclude(trial_->verdict() == Trial::Verdict::challenger);
  } catch (const std::bad_alloc&) {
    phase_ = Phase::settled;
  }
}

}  // namespace claro::runtime
