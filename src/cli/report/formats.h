#pragma once

#include <iosfwd>

#include "cli/report/summary.h"

namespace claro::cli::report {

/// A long table is cut short, unless it is the only one.
std::string to_text(const Summary& summary);
std::string to_json(const Summary& summary);
/// One header for all the tables, whose first column says which a row is of.
std::string to_csv(const Summary& summary);
/// Quoted if it has to be, and never a formula.
std::string csv_field(std::string_view text);

// These need a timeline with its arguments.
void write_page(std::ostream& out, const Timeline& timeline, const Launches& launches, const Summary& summary);
void write_atp(std::ostream& out, const Timeline& timeline);
void write_occupancy(std::ostream& out, const Timeline& timeline, const Launches& launches);

/// Whether a file that begins with `start` is from `write_occupancy`. rcprof's own have a build's number.
bool is_occupancy_file(std::string_view start);

}  // namespace claro::cli::report
