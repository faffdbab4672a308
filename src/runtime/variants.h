#pragma once

// The native code of one kernel on one device. The device says which variant a launch needs and which others might be
// faster. This finds or compiles them, tries them once the kernel is hot, and remembers the winner for later processes.

#include "runtime/compile_queue.h"
#include "runtime/device.h"
#include "runtime/trial.h"
#include "support/fork.h"
#include "support/growing_list.h"

namespace claro::runtime {

class Variants;

/// As the settings number them.
enum class Tuning : uint8_t { never, when_hot, at_once };

/// One piece of native code, whether it has been made yet or not.
class Variant {
 public:
  Variant(Bytes name, const CompileSettings& settings, Compilation::Work work)
      : key(std::move(name)), compilation_(settings, std::move(work)) {}

  /// Null until it is.
  [[nodiscard]] LoadedCode* loaded() const { return loaded_.load(std::memory_order_acquire); }
  [[nodiscard]] Compilation::Stage stage() const { return compilation_.stage(); }

  const Bytes key;  ///< an encoded CpuVariant or GpuVariant

 private:
  friend class Variants;

  Compilation compilation_;
  std::atomic<bool> is_looked_up_ = false;
  ForkResetMutex load_mutex_;
  std::unique_ptr<LoadedCode> code_;
  std::atomic<LoadedCode*> loaded_ = nullptr;
};

/// Launches that are alike, so that the same code is best for all of them. Any thread may use it.
class Series {
 public:
  /// What a device derives from it holds `facts` in a form that is quick to compare.
  Series(Variants& variants, Bytes facts, Variant& first);
  Series(const Series&) = delete;
  virtual ~Series() = default;

  [[nodiscard]] LoadedCode& best() const { return *best_.load(std::memory_order_acquire)->loaded(); }

  /// The code for a launch that is about to run.
  Binding bind() noexcept {
    return phase_.load(std::memory_order_relaxed) == Phase::settled ? Binding{&best()} : choose();
  }
  /// For each binding that `is_timed`. `nanoseconds` is 0 if the launch did not run with its code.
  void report(const Binding& binding, double nanoseconds, uint64_t items) noexcept;

 private:
  friend class Variants;
  enum class Phase : uint8_t { warming, compiling, on_trial, settled };

  Binding choose() noexcept;
  void warm_up(double nanoseconds);
  void start_trial();
  void conclude(bool has_won);

  Variants& variants_;
  const Bytes facts_;
  std::atomic<Variant*> best_;
  std::atomic<Phase> phase_ = Phase::settled;

  // Threads may lose each other's counts.
  std::atomic<uint32_t> launches_ = 0;
  std::atomic<bool> are_long_ = true;
  std::atomic<double> nanoseconds_left_ = 0;

  ForkResetMutex mutex_;
  std::vector<Bytes> untried_;
  std::atomic<Variant*> challenger_ = nullptr;
  std::optional<Trial> trial_;
};

class Variants {
 public:
  /// What the device knows of the kernel's code.
  class Source {
   public:
    /// Throws DeviceError.
    virtual std::unique_ptr<LoadedCode> load(const Bytes& variant, const Compiled& compiled) = 0;
    /// The variants that may run the series faster than its best so far, the likeliest first.
    virtual std::vector<Bytes> candidates(const Series& series) const = 0;
    /// How long launches must have run before a candidate to follow `code` is worth making.
    virtual double nanoseconds_to_get_hot(const LoadedCode& code) const = 0;
    /// For the user.
    virtual std::string describe(const Bytes& variant) const = 0;

   protected:
    ~Source() = default;
  };
  /// Turns the compiler's code into machine code, on any thread. It may outlive the kernel.
  struct Assembler {
    std::function<Bytes(const Bytes& code, Attempt&)> run;  ///< null if the device needs none
    std::function<std::optional<Bytes>(const Bytes& code, const CompileSettings&)> find_in_cache;
  };

  Variants(Module& module, const abi::KernelInfo& kernel, Source& source, Tuning mode,
           Assembler assembler = Assembler())
      : tuning(mode), module_(module), kernel_(kernel), source_(source), assembler_(std::move(assembler)) {}

  /// It begins with those that the program's binary has.
  const GrowingList<Variant>& all();
  Variant& variant(const Bytes& key);

  // These throw DeviceError.
  /// Null if it would have to be compiled.
  LoadedCode* load_if_made(Variant& variant);
  LoadedCode& await(Variant& variant);

  void want(Variant& variant, Urgency urgency) { variant.compilation_.want(urgency); }
  /// `kept` has proved to be the one that is needed, or is a better guess.
  void withdraw_guesses(const Variant& kept);
  /// Whether this process has had to compile it.
  [[nodiscard]] bool is_new(const Variant& variant) const { return variant.stage() != Compilation::Stage::unwanted; }

  [[nodiscard]] const GrowingList<Series>& series() const { return series_; }
  /// Starts it where earlier processes left off, and returns it. Null if the kernel has too many.
  Series* add(std::unique_ptr<Series> series);
  /// Those of the series that earlier processes have tuned, from the oldest.
  std::vector<Bytes> remembered_facts();

  const Tuning tuning;

 private:
  friend class Series;

  /// What is known of a series.
  struct Outcome {
    Bytes facts, best;
    std::vector<Bytes> untried;

    static auto fields(auto& self) { return std::tie(self.facts, self.best, self.untried); }
  };

  LoadedCode& load(Variant& variant, Compiled& compiled);
  [[nodiscard]] abi::CodeKey code_key(Bytes variant) const;
  [[nodiscard]] std::vector<Outcome> read_outcomes() const;
  const std::vector<Outcome>& outcomes();
  void remember(Outcome outcome) const;
  void log(const auto&... words) const;

  Module& module_;
  const abi::KernelInfo& kernel_;
  Source& source_;
  const Assembler assembler_;

  ForkSafeMutex mutex_;  ///< for adding to the lists, and for `outcomes_`
  std::atomic<bool> has_binary_code_ = false;
  GrowingList<Variant> variants_;
  GrowingList<Series> series_;
  std::optional<std::vector<Outcome>> outcomes_;
};

}  // namespace claro::runtime
