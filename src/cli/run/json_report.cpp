#include <nlohmann/json.hpp>

#include "cli/run/report.h"
#include "rules/failure.h"

namespace claro::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

const char* name_of(layer::Kind kind) {
  if (kind == layer::Kind::bad_result) return "bad_result";
  constexpr const char* kNames[] = {"error", "probe", "warning", "fixed", "leak", "use_after_release", "kernel_fault"};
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
          {"binary", caller.address.file},
          {"offset", caller.address.offset}};
}

Json describe(const abi::ItemAction& action, size_t dimensions) {
  constexpr const char* kActs[] = {"read",          "write",   "atomic_read", "atomic_write",
                                   "atomic_update", "barrier", "return"};
  return {{"access", kActs[static_cast<int>(action.act)]},
          {"file", or_null(action.line.file)},
          {"line", or_null(action.line.number)},
          {"text", or_null(action.line.text)},
          {"work_item", std::vector(action.item.begin(), action.item.begin() + dimensions)},
          {"group", std::vector(action.group.begin(), action.group.begin() + dimensions)}};
}

Json describe(const abi::KernelFault& fault) {
  using enum abi::KernelFault::Kind;
  Json index, size;
  if (fault.kind == outside_image) {
    index = std::vector(fault.pixel.begin(), fault.pixel.begin() + fault.size);
    if (fault.image_size[0] != 0) size = std::vector(fault.image_size.begin(), fault.image_size.begin() + fault.size);
  } else if (fault.kind != wild_pointer && fault.kind != huge_index && fault.kind != null_pointer) {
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
          {"caller", entry.caller ? describe(*entry.caller) : Json()},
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
                       {"attached", !ledger.processes.empty()},
                       {"processes", describe_each(ledger.processes)},
                       {"notices", ledger.notices},
                       {"unchecked", ledger.unchecked},
                       {"findings", describe_each(ledger.entries)}};
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace claro::cli
