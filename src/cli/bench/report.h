#pragma once

#include <string>

#include "cli/bench/comparison.h"

namespace claro::cli {

// The table comes in pieces, so that each row shows as soon as it is measured.
std::string table_head(const Comparison& comparison);
std::string table_row(const Comparison& comparison, const Row& row);
std::string table_mean(const Comparison& comparison);

std::string to_json(const Comparison& comparison);

std::string_view name_of(Status status);

}  // namespace claro::cli
