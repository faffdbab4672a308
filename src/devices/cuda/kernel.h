#pragma once

#include <list>

#include "devices/cuda/code.h"
#include "runtime/module.h"
#include "runtime/variants.h"

namespace claro::cuda {

/// A kernel has general code, which runs any launch. Once it has been launched a while, code for what those launches
/// had in common is its candidate.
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
    unsigned unserved = 0, own_series = 0;
    Clock::time_point unserved_since;
    bool knows_earlier_processes = false;
  };

  std::unique_ptr<runtime::LoadedCode> load(const Bytes& variant, const runtime::Compiled& compiled) override;
  [[nodiscard]] std::vector<Bytes> candidates(const runtime::Series& series) const override;
  [[nodiscard]] double nanoseconds_to_get_hot(const runtime::LoadedCode&) const override { return 0; }
  [[nodiscard]] std::string describe(const Bytes& variant) const override;

  [[nodiscard]] Code& general() const;
  /// Null if none serves the launch yet.
  Series* series_for(const runtime::Launch& launch);
  // These need `shapes_mutex_`.
  Shapes& shapes_of(const NdRange& range);
  Series* add_series(Shapes& shapes, const abi::GpuVariant& common);
  /// Whether it is now clear what such launches have in common.
  bool note_unserved(Shapes& shapes, const runtime::Launch& launch) const;

  const runtime::Device& device_;
  Gpu& gpu_;
  runtime::Module& module_;
  const abi::KernelInfo& info_;
  mutable runtime::Variants variants_;
  mutable std::atomic<runtime::Variant*> general_ = nullptr;

  std::mutex shapes_mutex_;
  Shapes rest_;
  std::list<Shapes> large_;
};

}  // namespace claro::cuda
