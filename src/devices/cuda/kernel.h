#pragma once

#include <list>

#include "devices/cuda/code.h"
#include "runtime/module.h"
#include "runtime/variants.h"

namespace claro::cuda {

/// A launch runs code for what the kernel's launches have had in common, or while that is being made, code that assumes
/// less. Once the facts have held for a while, other forms of that code are its candidates.
class Kernel final : public runtime::DeviceKernel, private runtime::Variants::Source {
 public:
  Kernel(const runtime::Device& device, Gpu& gpu, runtime::Module& module, const abi::KernelInfo& info);

  [[nodiscard]] size_t max_group_size() const override { return general().max_threads; }
  [[nodiscard]] uint32_t sub_group_size() const override { return abi::kWarpSize; }
  [[nodiscard]] uint64_t spill_bytes() override { return general().private_bytes; }
  void prepare(runtime::Launch& launch) override;
  void expect(const runtime::Launch* like) override;
  void verify() const override;
  [[nodiscard]] std::string resource_report() const override;

  /// Gives `range` a local size, if it has none.
  Code& prepare_child(NdRange& range) const;

 private:
  /// What makes launches alike.
  struct Facts {
    Size3 global{}, local{};  ///< of a large shape, or zeros
    abi::GpuVariant common;

    static auto fields(auto& self) { return std::tie(self.global, self.local, self.common); }
  };
  struct Series;

  /// Launches that are watched together: the large ones of one shape, or all the rest.
  struct Shapes {
    Size3 global{}, local{};
    std::vector<Series*> series;            ///< each assumes less than the one before
    std::optional<abi::GpuVariant> common;  ///< to the launches that none of those served
    runtime::Variant* tuned = nullptr;      ///< for `common`; null if it cannot be had
    unsigned served = 0, own_series = 0;    ///< by `common` as it is now
    Clock::time_point served_since;
    bool knows_earlier_processes = false;
  };

  std::unique_ptr<runtime::LoadedCode> load(const Bytes& variant, const runtime::Compiled& compiled) override;
  [[nodiscard]] std::vector<Bytes> candidates(const runtime::Series& series) const override;
  [[nodiscard]] double nanoseconds_to_get_hot(const runtime::LoadedCode&) const override;
  [[nodiscard]] std::string describe(const Bytes& variant) const override;

  [[nodiscard]] Code& general() const;
  [[nodiscard]] runtime::Variant& general_variant() const;
  void choose_blocks(NdRange& range) const;
  /// Null if the launch must do with general code.
  Code* tuned_code(runtime::Launch& launch);
  /// Null if it is not made and not worth the wait. Throws runtime::DeviceError.
  Code* code_for(const runtime::Launch& launch, runtime::Variant& tuned, bool has_held);
  bool is_worth_waiting();
  /// Null if the GPU runs out of work first, and general code is at hand.
  Code* await_unless_gpu_starves(runtime::Variant& tuned);
  // These need `shapes_mutex_`.
  Shapes& shapes_of(const NdRange& range);
  void recall_series(Shapes& shapes);
  void add_series(Shapes& shapes, runtime::Variant& tuned);
  void note_launch(Shapes& shapes, const runtime::Launch& launch);

  const runtime::Device& device_;
  Gpu& gpu_;
  runtime::Module& module_;
  const abi::KernelInfo& info_;
  mutable runtime::Variants variants_;
  mutable std::atomic<runtime::Variant*> general_ = nullptr;
  std::atomic<int> waits_left_;
  std::atomic<int> short_waits_ = 0;  ///< in a row
  std::atomic<int> launches_without_waiting_ = 0, pauses_ = 0;
  std::atomic<const Code*> last_code_ = nullptr;  ///< null before the first launch
  std::atomic<bool> has_guessed_ = false;
  std::atomic<runtime::Variant*> awaited_ = nullptr;

  std::mutex shapes_mutex_;
  Shapes rest_;
  std::list<Shapes> large_;
};

}  // namespace claro::cuda
