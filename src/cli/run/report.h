#pragma once

// What `claro run` says. The print functions write to standard error.

#include "cli/run/ledger.h"
#include "cli/run/program.h"

namespace claro::cli {

/// "main (a.c:7)".
std::string place_of(const Caller& caller);

void print_notice(const std::string& text);
void print_finding(const Entry& entry);
void print_summary(const Ledger& ledger, const Outcome& outcome);

std::string to_json(const Ledger& ledger, const std::vector<std::string>& command, const Outcome& outcome);

}  // namespace claro::cli
