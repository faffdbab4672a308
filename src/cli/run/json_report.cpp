#include <nlohmann/json.hpp>

#include "cli/run/report.h"
#include "rules/failure.h"

namespace claro::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

const char* name_of(layer::Kind kind) {
  constexpr const char* kNames[] = {"error",        "probe",      "warning",   "fixed", "leak", "use_after_release",
                                    "kernel_fault", "host_fault", "bad_result"};
  return kNames[static_cast<int>(kind)];
}

template <class T>
Json or_null(const T& value) {
  return value == T{} ? Json() : Json(value);
}

Json describe(const Caller& caller) {
  return {{"function", or_null(caller.function)},
          {"file", or_null(caller.source)},
          {"line", or_null(caller.line)},
          {"binary", caller.address.script ? Json() : Json(caller.address.file)},
          {"offset", caller.address.script ? Json() : Json(caller.address.offset)}};
}

Json describe(const Callers& callers) {
  Json list = Json::array();
  for (const Caller& caller : callers) list.push_back(describe(caller));
  return list;
}

Json describe(const WaitingCall& call) {
  Json chain = Json::array();
  for (const WaitingCall::Step& step : call.chain)
    chain.push_back({{"what", step.what}, {"kernel", or_null(step.kernel)}, {"stack", describe(step.callers)}});
  return {{"pid", call.process},
          {"thread", call.thread},
          {"call", call.call},
          {"stack", describe(call.callers)},
          {"waits_for", chain}};
}

Json describe(const Suppression& suppression) {
  return {{"place", suppression.place}, {"reason", or_null(suppression.reason)}};
}

Json describe(const abi::ItemAction& action, size_t dimensions) {
  constexpr const char* kActs[] = {"read",    "write",  "atomic_read", "atomic_write", "atomic_update",
                                   "barrier", "return", "declare",     "branch",       "address",
                                   "copy",    "wait",   "print"};
  Json calls = Json::array();
  for (const auto& [function, line] : action.calls)
    calls.push_back(
        {{"function", function}, {"file", or_null(line.file)}, {"line", line.number}, {"text", or_null(line.text)}});
  const auto id = [&](const auto& all) {
    return action.is_item_known ? Json(std::vector(all.begin(), all.begin() + dimensions)) : Json();
  };
  return {{"access", kActs[static_cast<int>(action.act)]},
          {"file", or_null(action.line.file)},
          {"line", or_null(action.line.number)},
          {"text", or_null(action.line.text)},
          {"calls", calls},
          {"work_item", id(action.item)},
          {"group", id(action.group)}};
}

bool has_index(const abi::KernelFault& fault) {
  using enum abi::KernelFault::Kind;
  if (fault.kind == copy_divergence || fault.kind == misaligned) return fault.bytes != 0;
  constexpr std::array kWithout{wild_pointer,  huge_index,    null_pointer,   unwritten_private,
                                unknown_event, unwaited_copy, printf_overflow};
  return std::ranges::count(kWithout, fault.kind) == 0;
}

Json describe(const abi::KernelFault& fault) {
  using enum abi::KernelFault::Kind;
  Json index, size;
  if (fault.kind == outside_image) {
    index = std::vector(fault.pixel.begin(), fault.pixel.begin() + fault.size);
    if (fault.image_size[0] != 0) size = std::vector(fault.image_size.begin(), fault.image_size.begin() + fault.size);
  } else if (has_index(fault)) {
    index = fault.index;
    if (fault.bytes != 0) size = fault.size;
  }
  Json described = {{"kernel", fault.kernel}};
  described.update(describe(fault.action, fault.dimensions));
  described.update({{"variable", or_null(fault.object.name)},
                    {"index", index},
                    {"size", size},
                    {"other", fault.other ? describe(*fault.other, fault.dimensions) : Json()}});
  return described;
}

Json describe(const Entry& entry) {
  return {{"id", entry.id},
          {"kind", name_of(entry.kind)},
          {"call", entry.call},
          {"code", entry.code},
          {"code_name", rules::code_name(entry.code)},
          {"rule", entry.rule},
          {"what", entry.what},
          {"fix", or_null(entry.fix)},
          {"build_log", or_null(entry.build_log)},
          {"cause", or_null(entry.cause)},
          {"count", entry.count},
          {"pid", entry.process},
          {"result", entry.result.empty() ? Json() : Json::parse(entry.result)},
          {"caller", entry.callers.empty() ? Json() : describe(entry.callers.front())},
          {"stack", describe(entry.callers)},
          {"other_stack", entry.related_role.empty() ? Json() : describe(entry.related_callers)},
          {"suppression", entry.suppression ? describe(*entry.suppression) : Json()},
          {"fault", entry.fault ? describe(*entry.fault) : Json()}};
}

Json describe(const Process& process) {
  return {{"pid", process.id},
          {"program", process.program},
          {"leaks_checked", process.finished},
          {"crashed_kernel", process.crash ? Json(process.crash->kernel) : Json()}};
}

Json describe_each(const auto& elements) {
  Json list = Json::array();
  for (const auto& element : elements) list.push_back(describe(element));
  return list;
}

}  // namespace

std::string to_json(const Ledger& ledger, const std::vector<std::string>& command, const Outcome& outcome) {
  const Json report = {{"version", kFormatVersion},
                       {"command", command},
                       {"exit_status", outcome.signal == 0 ? Json(outcome.exit_status) : Json()},
                       {"signal", or_null(outcome.signal)},
                       {"stopped_at", !outcome.stop                      ? Json()
                                      : outcome.stop == Stop::at_timeout ? Json("timeout")
                                                                         : Json("finding")},
                       {"attached", !ledger.processes.empty()},
                       {"processes", describe_each(ledger.processes)},
                       {"notices", ledger.notices},
                       {"unchecked", ledger.unchecked},
                       {"findings", describe_each(ledger.entries)},
                       {"suppressed", describe_each(ledger.suppressed)},
                       {"waiting", describe_each(ledger.waiting)}};
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace claro::cli
