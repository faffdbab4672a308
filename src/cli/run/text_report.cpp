#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <functional>

#include "cli/run/report.h"
#include "cli/run/supervision.h"
#include "rules/failure.h"
#include "support/debug_stops.h"
#include "support/settings.h"

namespace claro::cli {
namespace {

using layer::Kind;

constexpr size_t kMostListed = 12, kMostFrames = 6;
constexpr std::string_view kBold = "1", kRed = "1;31", kGreen = "1;32", kYellow = "1;33";

std::string coloured(std::string_view colour, std::string_view text) {
  static const bool wanted = [] {
    const char *terminal = std::getenv("TERM"), *refused = std::getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && terminal && std::strcmp(terminal, "dumb") != 0 && !(refused && *refused);
  }();
  return wanted ? cat("\033[", colour, 'm', text, "\033[0m") : std::string(text);
}

void print(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

/// Text from a program or a driver, as an indented block.
std::string block(std::string_view text, std::string_view indent = "    ") {
  std::string out(indent);
  for (const char character : printable(text.substr(0, text.find_last_not_of("\n ") + 1)))
    out += character == '\n' ? cat('\n', indent) : cat(character);
  return out + '\n';
}

std::string frame_text(const Caller& caller) {
  const auto name = [](const std::string& path) { return std::filesystem::path(path).filename().native(); };
  const std::string place = caller.line != 0 ? cat(name(caller.source), ':', caller.line)
                                             : cat(name(caller.address.file), '+', hex(caller.address.offset));
  return printable(caller.function.empty() ? place : cat(caller.function, " (", place, ')'));
}

std::string in_place(const Callers& callers) { return callers.empty() ? "" : " in " + place_of(callers); }

/// A line for each of the few that follow the innermost, if they have names.
std::string outer_frames(const Callers& callers, std::string_view indent) {
  std::string text;
  for (size_t index = 1; index < std::min(callers.size(), kMostFrames) && !callers[index].function.empty(); ++index)
    text += cat(indent, "called from ", frame_text(callers[index]), '\n');
  return text;
}

/// "#3 clFinish: CL_INVALID_COMMAND_QUEUE in main (a.c:7)".
std::string headline(const Entry& entry) {
  return cat(
      '#', entry.id, entry.fault ? " in kernel " : " ", coloured(kBold, printable(entry.call)),
      entry.fault ? cat(" (", printable(entry.fault->action.line.file), ':', entry.fault->action.line.number, ')') : "",
      entry.code == CL_SUCCESS ? "" : ": " + rules::code_name(entry.code), entry.fault ? "" : in_place(entry.callers),
      entry.count > 1 && entry.kind != Kind::leak ? cat(", ", entry.count, " times") : "");
}

/// The lines of a fault, in the order of the source, each with the calls that lead to it.
std::string excerpt(const abi::KernelFault& fault) {
  std::vector actions{&fault.action};
  if (fault.other && encode(fault.other->line, fault.other->calls) != encode(fault.action.line, fault.action.calls))
    actions.push_back(&*fault.other);
  std::ranges::sort(actions, {}, [](const abi::ItemAction* action) { return action->line.number; });
  std::string text;
  for (const abi::ItemAction* action : actions) {
    if (!action->line.text.empty()) text += block(fmt::format("{:>4} | {}", action->line.number, action->line.text));
    for (const auto& [function, line] : action->calls)
      text += block(cat("       in ", function, ", called at ", line.file, ':', line.number,
                        line.text.empty() ? "" : ": ", line.text));
  }
  return text;
}

std::string explanation(const Entry& entry) {
  return (entry.fault ? excerpt(*entry.fault) : "") + block(cat(entry.what, " [", entry.rule, ']')) +
         (entry.fix.empty() ? "" : block("fix: " + entry.fix));
}

std::string second_place(std::string_view role, const Callers& callers) {
  return callers.empty() ? "" : cat("    ", printable(role), in_place(callers), '\n', outer_frames(callers, "      "));
}

/// Those that the headline has no room for.
std::string other_places(const Entry& entry) {
  return (entry.fault ? second_place("launched", entry.callers) : outer_frames(entry.callers, "    ")) +
         second_place(entry.related_role, entry.related_callers);
}

std::string label_of(Kind kind) {
  if (kind == Kind::fixed) return coloured(kGreen, "fixed");
  if (kind == Kind::bad_result) return coloured(kRed, "bad result");
  if (kind == Kind::warning) return coloured(kYellow, "warning");
  if (kind == Kind::kernel_fault) return coloured(kRed, "fault");
  if (kind == Kind::host_fault) return coloured(kRed, "host fault");
  return coloured(kRed, kind == Kind::use_after_release ? "use after release" : "error");
}

bool is_consequence(const Entry& entry) { return entry.kind == Kind::error && entry.cause != layer::kNoFinding; }

struct Section {
  std::string_view one, many;
  std::function<bool(const Entry&)> holds;
};

std::string listing(const Ledger& ledger, const Section& section) {
  std::string lines;
  size_t members = 0;
  uint64_t total = 0;
  for (const Entry& entry : ledger.entries) {
    if (!section.holds(entry)) continue;
    total += entry.count;
    if (++members > kMostListed) continue;
    lines += cat("    ", headline(entry),
                 entry.fault && !entry.callers.empty() ? ", launched" + in_place(entry.callers) : "",
                 is_consequence(entry) ? cat(", after #", entry.cause) : "", '\n');
    if (entry.kind == Kind::leak) lines += block(entry.what, "        ");
  }
  if (members > kMostListed) lines += cat("    and ", members - kMostListed, " more, which --json lists\n");
  return members == 0 ? "" : cat("  ", counted(total, section.one, section.many), ":\n", lines);
}

std::string findings_summary(const Ledger& ledger) {
  const auto first = std::ranges::find_if(ledger.entries, [](const Entry& entry) {
    return entry.kind == Kind::error || entry.kind == Kind::use_after_release;
  });
  const Entry* lead = first == ledger.entries.end() ? nullptr : &*first;
  const auto others = [lead](Kind kind) {
    return [=](const Entry& entry) { return entry.kind == kind && &entry != lead && !is_consequence(entry); };
  };
  const Section sections[] = {
      {"fault in a kernel", "faults in kernels", others(Kind::kernel_fault)},
      {"fault on the host", "faults on the host", others(Kind::host_fault)},
      {"launch with a bad result", "launches with bad results", others(Kind::bad_result)},
      {"consequence of an earlier error", "consequences of earlier errors", is_consequence},
      {"other error", "other errors", others(Kind::error)},
      {"use after release", "uses after release", others(Kind::use_after_release)},
      {"warning", "warnings", others(Kind::warning)},
      {"call fixed", "calls fixed", others(Kind::fixed)},
      {"object never released", "objects never released", others(Kind::leak)},
  };
  std::string text = cat("claro: ", coloured(kBold, "summary"), '\n');
  if (lead) text += cat("  ", coloured(kRed, "first error"), ": ", headline(*lead), '\n', explanation(*lead));
  for (const Section& section : sections) text += listing(ledger, section);
  return text;
}

bool has_succeeded(const Outcome& outcome) { return outcome.exit_status == 0 && outcome.signal == 0; }

/// Empty unless the program may have given up over some.
std::string suspected_probes(const Ledger& ledger, const Outcome& outcome) {
  std::string text;
  size_t listed = 0;
  for (const Entry& entry : ledger.entries)
    if (entry.kind == Kind::probe && entry.shown && ++listed <= kMostListed)
      text += cat("  ", headline(entry), '\n', explanation(entry));
  if (text.empty()) return text;
  return cat("claro: the program ", has_succeeded(outcome) ? "made no context" : "failed",
             " after it had asked in vain, which may be why:\n", text);
}

std::string nothing_found(const Ledger& ledger, const Outcome& outcome) {
  if (has_succeeded(outcome) && !ledger.suppressed.empty()) return "nothing found but what is suppressed";
  if (has_succeeded(outcome)) return ledger.unchecked.empty() ? "no findings" : "nothing found in what was checked";
  return cat("no OpenCL error explains why the program ",
             outcome.signal != 0 ? "ended" : cat("exited with status ", outcome.exit_status));
}

/// A line for each reason.
std::string suppressed_findings(const Ledger& ledger) {
  std::map<std::string, std::pair<const Suppression*, size_t>> by_reason;
  for (const Entry& entry : ledger.suppressed) {
    const Suppression& used = *entry.suppression;
    ++by_reason.try_emplace(used.reason.empty() ? used.place : used.reason, &used, 0).first->second.second;
  }
  std::string text;
  for (const auto& [reason, use] : by_reason)
    text += cat("claro: ", counted(use.second, "finding"), " suppressed by ", printable(use.first->place), '\n',
                use.first->reason.empty() ? "" : block(reason));
  return text;
}

std::string crash_notice(const Ledger& ledger, const Process& process) {
  const auto& [kernel, is_certain] = *process.crash;
  for (const Entry& entry : ledger.entries) {
    if (entry.process != process.id || entry.kind == Kind::error) continue;
    const auto breaks = [&](rules::RuleId rule) { return entry.rule == rule.rule().id; };
    if (breaks("argument-not-memory") || breaks("launch-argument-released"))
      return cat(process.program, " crashed after it had given a kernel the bad argument of #", entry.id);
    if (breaks("launch-too-large"))
      return cat(process.program, " crashed after it had launched a kernel with the range of #", entry.id);
  }
  return cat(process.program, " crashed in ", is_certain ? "" : "generated code, probably that of ", "kernel '", kernel,
             is_certain ? "'" : "', the last that it launched",
             settings::kCheck.get() ? ", through a pointer that the checks cannot follow"
                                    : "; run it with `claro run --check` to find the line");
}

}  // namespace

std::string place_of(const Callers& callers) { return callers.empty() ? "" : frame_text(callers.front()); }

void print_waits(const std::vector<WaitingCall>& calls) {
  if (calls.empty()) return;
  std::string text = cat("claro: ", coloured(kYellow, counted(calls.size(), "call")), " still waiting:\n");
  for (const WaitingCall& call : std::span(calls).first(std::min(calls.size(), kMostListed))) {
    text += cat("  ", coloured(kBold, printable(call.call)), in_place(call.callers),
                calls.size() == 1 ? "" : cat(", thread ", call.thread, " of process ", call.process), '\n',
                outer_frames(call.callers, "      "));
    for (const WaitingCall::Step& step : call.chain)
      text +=
          cat(&step == call.chain.data() ? "    waits for " : "    which waits for ", printable(step.what),
              in_place(step.callers), '\n', &step == &call.chain.back() ? outer_frames(step.callers, "      ") : "");
    if (call.chain.empty()) text += "    waits for the driver alone: no earlier command holds it up\n";
  }
  if (calls.size() > kMostListed) text += cat("  and ", calls.size() - kMostListed, " more, which --json lists\n");
  print(text);
}

void print_surviving_waits(const std::vector<WaitingCall>& calls) {
  print_waits(calls);
  if (!calls.empty()) print_notice("the program has caught the interrupt and goes on; Ctrl-\\ or SIGTERM may end it");
}

std::string stop_notice(Stop stop) {
  return stop == Stop::at_timeout ? "the program was killed at its --timeout"
                                  : "the program was killed at its first finding";
}

void print_notice(const std::string& text) { print(cat("claro: ", printable(text), '\n')); }

void print_finding(const Entry& entry) {
  note_shown_finding();
  std::string text = cat("claro: ", label_of(entry.kind), ' ', headline(entry));
  if (is_consequence(entry)) return print(cat(text, ", a consequence of #", entry.cause, '\n'));
  text += '\n' + explanation(entry) + other_places(entry);
  print(entry.build_log.empty() ? text : cat(text, "    build log:\n", block(entry.build_log, "      ")));
}

void print_summary(const Ledger& ledger, const Outcome& outcome) {
  const std::string probes = suspected_probes(ledger, outcome);
  if (ledger.processes.empty()) print_notice(kNeverAttached);
  if (ledger.problems() != 0)
    print(findings_summary(ledger));
  else if (!ledger.processes.empty() && probes.empty() && (has_succeeded(outcome) || ledger.waiting.empty()))
    print_notice(nothing_found(ledger, outcome));
  print(probes);
  if (!has_succeeded(outcome)) print_waits(ledger.waiting);
  print(suppressed_findings(ledger));
  const size_t gaps = ledger.processes.empty() ? 0 : ledger.unchecked.size();
  for (size_t index = 0; index < std::min(gaps, kMostListed); ++index)
    print_notice("not checked: " + ledger.unchecked[index]);
  if (gaps > kMostListed) print_notice(cat("not checked: ", gaps - kMostListed, " more, which --json lists"));

  if (outcome.stop)
    print_notice(stop_notice(*outcome.stop));
  else if (outcome.signal != 0)
    print_notice(cat("the program was killed by signal ", outcome.signal, " (", strsignal(outcome.signal), ')'));
  for (const Process& process : ledger.processes)
    if (process.crash) print_notice(crash_notice(ledger, process));
  if (const auto unfinished = std::ranges::count(ledger.processes, false, &Process::finished); unfinished != 0)
    print_notice(cat("leaks are unknown for ", counted(unfinished, "process", "processes"), " that did not call exit"));
}

}  // namespace claro::cli
