#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "abi/checks.h"
#include "runtime/work.h"
#include "support/waiting.h"

namespace claro::cpu {

/// Who has touched each granule of global memory during one launch. Any thread may use it.
class GlobalHistory {
 public:
  struct Visit {
    static constexpr uint64_t kLastItem = (uint64_t{1} << 36) - 1;
    static constexpr uint32_t kLastSite = (1U << 16) - 1, kLastEpoch = (1U << 12) - 1;

    uint64_t item : 36;   ///< its place in the range, along x first
    uint64_t site : 16;   ///< plus 1; 0 for no visit
    uint64_t epoch : 12;  ///< the barriers that its group had passed; the last stands for any more
  };

  GlobalHistory(const abi::CheckTables& tables, const runtime::NdRange& range) : tables_(tables), range_(range) {}

  /// Records an access, and returns an earlier one that it races with. Writes of the same `digest` do not race, unless
  /// that is 0. Throws std::bad_alloc.
  std::optional<Visit> record(Visit visit, uint64_t address, uint64_t bytes, uint32_t digest);

 private:
  /// The latest, and the one most apart from it: whoever comes next can be ordered with both only if it is with all.
  using Witnesses = std::array<Visit, 2>;

  struct Granule {
    Visit writer;
    Witnesses readers, updaters;
    uint32_t digest;
  };

  static constexpr uint64_t kPageGranules = 256;
  struct Page {
    SpinLock lock;
    std::array<Granule, kPageGranules> granules{};
  };
  struct alignas(kCacheLineBytes) Shard {
    SpinLock lock;
    std::unordered_map<uint64_t, std::unique_ptr<Page>> pages;
  };

  Page& page(uint64_t number);
  [[nodiscard]] bool share_group(uint64_t a, uint64_t b) const;
  [[nodiscard]] bool races(Visit earlier, Visit later) const;
  void add_witness(Witnesses& witnesses, Visit visit) const;

  const abi::CheckTables& tables_;
  const runtime::NdRange& range_;
  std::array<Shard, 64> shards_;
};

}  // namespace claro::cpu
