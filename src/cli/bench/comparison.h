#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/bench/measures.h"

namespace claro::cli {

/// A device that takes part.
struct Contender {
  std::string id;
  DeviceFacts facts;
  bool is_claro = false;
};

struct SkippedDriver {
  std::string library, problem;
  bool is_claro = false;
};

/// One contender's result for one measure.
struct Cell {
  Status status = Status::ok;
  std::string problem;
  std::vector<double> samples;

  [[nodiscard]] bool ok() const { return status == Status::ok; }
  [[nodiscard]] double best() const;
};

struct Row {
  Measure measure;
  std::vector<Cell> cells;  // one per contender
};

struct Mean {
  double ratio;
  int kernels;
};

struct Plan {
  Effort effort;
  int rounds = 5;
  std::chrono::seconds time_limit{60};
};

struct Comparison {
  Plan plan;
  std::vector<Contender> contenders;
  std::vector<SkippedDriver> skipped;
  std::vector<Row> rows;

  /// Asks each driver for its devices.
  void find_contenders(bool adds_checked_claro);
  /// `row_count` is how many there will be.
  const Row& add_row(const Measure& measure, size_t row_count);

  /// The contender that the others are set against: Claro, or else the first.
  [[nodiscard]] size_t reference() const;
  /// How many times the reference's figure a contender's is.
  [[nodiscard]] std::optional<double> ratio(const Row& row, size_t contender) const;
  /// Over the kernels that both it and the reference got right.
  [[nodiscard]] std::optional<Mean> geometric_mean(size_t contender) const;
};

}  // namespace claro::cli
