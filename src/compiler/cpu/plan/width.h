#pragma once

#include <string>
#include <vector>

#include "compiler/cpu/plan/cost.h"
#include "compiler/vectorizer/vector_target.h"

namespace claro::compiler {

struct WidthChoice {
  unsigned width;
  std::string reason;  ///< why it is not wider, for remarks
};

/// What a work-item costs at each width. Several registers' worth of lanes hide latency and share the scalar work,
/// until they no longer fit the registers or divergence leaves most of them idle.
class WidthModel {
 public:
  explicit WidthModel(const llvm::Function& item)
      : target_(VectorTarget::of(item)), processor_(ProcessorModel::of(item)) {}

  /// Counts in the item function or a callee, which a work-item runs `times` times. Expects canonical control flow.
  void add(llvm::Function& function, const ShapeAnalysis& shapes, const Frequencies& frequencies,
           const VectorCost& cost, double times);
  /// Lanes beyond so many would evict each other's cache lines.
  void limit_streams(unsigned lanes, const char* reason);

  /// The most lanes at which what goes round its loops stays in registers; 0 if not even one register's worth does.
  [[nodiscard]] unsigned widest_without_spills() const;

  /// The widths up to `limit` that the kernel can have, from the best to the worst; the first says why.
  [[nodiscard]] std::vector<WidthChoice> rank(unsigned limit) const;

 private:
  /// A loop without those inside it, or a function without its loops. Times are for all its runs.
  struct Stretch : VectorCost::Part {
    Latencies latencies;
    unsigned pressure = 0, size = 0;  ///< in 32-bit vectors: that are live at once, and that it computes
    unsigned accesses = 0;
    double runs = 1;
    double divergence = 0;  ///< 1 for each divergent loop around it, and the share of it that only some lanes need
  };
  /// Cycles for one work-item, and the factors by which things that it does not model make them more.
  struct Estimate {
    double cycles = 0;
    std::array<double, 5> factors{};

    [[nodiscard]] double total() const;
  };

  [[nodiscard]] Estimate estimate(unsigned width) const;

  const VectorTarget target_;
  const ProcessorModel& processor_;
  std::vector<Stretch> stretches_;
  uint64_t size_ = 0, private_bytes_ = 0;
  unsigned most_carried_ = 0;  ///< 32-bit vectors, round any innermost loop
  size_t tests_ = 0;           ///< of steadiness
  bool has_loops_ = false;
  bool is_regular_ = true;  ///< it has no barrier and no divergent loop
  unsigned most_streams_ = UINT32_MAX;
  const char* streams_reason_ = "";
};

}  // namespace claro::compiler
