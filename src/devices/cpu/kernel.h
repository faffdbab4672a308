#pragma once

#include "devices/cpu/code.h"
#include "runtime/module.h"
#include "runtime/variants.h"
#include "runtime/work.h"

namespace claro::cpu {

class Kernel final : public runtime::DeviceKernel, private runtime::Variants::Source {
 public:
  Kernel(const runtime::Device& device, runtime::Module& module, const abi::KernelInfo& info, unsigned threads,
         abi::Step step);

  [[nodiscard]] size_t max_group_size() const override { return max_group_size_; }
  [[nodiscard]] uint32_t sub_group_size() const override {
    return abi::CpuVariant{.step = step_}.sub_group_size(info_);
  }
  [[nodiscard]] uint64_t spill_bytes() override {
    runtime::NdRange group{.global = {max_group_size_, 1, 1}};
    return prepare_child(group).layout.stack_bytes;
  }
  void prepare(runtime::Launch& launch) override;
  void expect(const runtime::Launch* like) override;

  /// Gives a launch that is about to run its code, and may wait for that. Throws runtime::DeviceError.
  void bind(runtime::Launch& launch);
  /// Both steps, for a child launch.
  Code& prepare_child(runtime::NdRange& range);

 private:
  /// What makes launches alike.
  struct Facts {
    abi::CpuVariant wanted;                ///< all that its first code assumes
    std::array<uint32_t, 3> group_size{};  ///< where that is still worth knowing
    uint8_t scale = 0;                     ///< its work-items, to within a factor of 16
    uint8_t long_axes = 0;                 ///< a bit for each dimension that could fill vectors

    bool operator==(const Facts&) const = default;
    static auto fields(auto& self) { return std::tie(self.wanted, self.group_size, self.scale, self.long_axes); }
  };
  struct Series;
  enum class Wait : bool { no, yes };

  std::unique_ptr<runtime::LoadedCode> load(const Bytes& variant, const runtime::Compiled& compiled) override;
  [[nodiscard]] std::vector<Bytes> candidates(const runtime::Series& series) const override;
  [[nodiscard]] double nanoseconds_to_get_hot(const runtime::LoadedCode& code) const override;
  [[nodiscard]] std::string describe(const Bytes& variant) const override;

  /// A variant that says only when work-items move in step.
  [[nodiscard]] abi::CpuVariant step_for(bool overlapping_buffers) const;
  /// Gives `range` a local size if it has none.
  [[nodiscard]] Facts facts_of(runtime::NdRange& range, unsigned best_axis, bool overlapping_buffers) const;
  /// Empty unless each vector must be a sub-group or a warp. `range` has a local size.
  [[nodiscard]] std::optional<abi::CpuVariant> fixed_lanes(const runtime::NdRange& range, bool keeps_step) const;
  void complete_local_size(runtime::NdRange& range, bool runs_groups) const;
  /// Leaves the launch without code if it may not wait for that.
  void choose(runtime::Launch& launch, Wait wait);
  /// One that is loaded, or null. `cause` is the launch by the host, if any.
  runtime::Variant* obtain(abi::CpuVariant wanted, Wait wait, const runtime::Launch* cause);
  runtime::Variant* find_made(const abi::CpuVariant& wanted, Wait wait, bool& may_come);

  const runtime::Device& device_;
  runtime::Module& module_;
  const abi::KernelInfo& info_;
  unsigned threads_;
  size_t max_group_size_;
  uint32_t widest_;
  abi::Checks checks_;
  const abi::CpuPlan forced_;
  abi::Step step_;
  std::array<std::atomic<bool>, 2> needs_step_{};  ///< with separate buffers, and with overlapping ones
  std::atomic<uint8_t> best_axis_;
  std::atomic<bool> may_turn_, is_launched_ = false;
  std::atomic<unsigned> known_sizes_ = 0;
  runtime::Variants variants_;
};

}  // namespace claro::cpu
