#pragma once

// What `claro run` says. The print functions write to standard error.

#include "cli/run/ledger.h"
#include "cli/run/program.h"

namespace claro::cli {

/// "main (a.c:7)", of the innermost. Empty if there is none.
std::string place_of(const Callers& callers);

std::string stop_notice(Stop stop);

void print_notice(const std::string& text);
void print_finding(const Entry& entry);
/// Both print nothing if no call waits. The second is for a program that has not ended at a Ctrl-C.
void print_waits(const std::vector<WaitingCall>& calls);
void print_surviving_waits(const std::vector<WaitingCall>& calls);
void print_summary(const Ledger& ledger, const Outcome& outcome);

std::string to_json(const Ledger& ledger, const std::vector<std::string>& command, const Outcome& outcome);

}  // namespace claro::cli
