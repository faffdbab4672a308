#include "cli/compile/report.h"

#include <algorithm>

#include "abi/cpu_kernel.h"
#include "abi/gpu_kernel.h"
#include "abi/targets.h"
#include "cli/inspect/json_text.h"
#include "support/text.h"

namespace claro::cli::compile {
namespace {

struct Figure {
  const char *key, *unit;
  uint64_t value;
};

std::vector<Figure> resources_of(const Report& report, const abi::KernelInfo& kernel) {
  std::vector<Figure> figures{{"argument_bytes", "bytes of arguments", kernel.argument_bytes},
                              {"local_bytes", "bytes of local memory", kernel.local_bytes},
                              {"private_bytes", "bytes of private memory", kernel.private_bytes}};
  const auto native = std::ranges::find(report.code, kernel.name, [](const auto& code) { return code.key.kernel; });
  if (native == report.code.end() || abi::target_named(native->key.target).kind == abi::DeviceKind::gpu) return figures;
  const abi::CpuCode code = decode<abi::CpuCode>(native->code).value();
  figures.push_back({"code_bytes", "bytes of code", code.image.size()});
  figures.push_back({"vector_width", "work-items per vector", code.width});
  return figures;
}

template <class Range>
std::vector<std::string> each(const Range& range, const auto& describe) {
  std::vector<std::string> texts(range.size());
  std::ranges::transform(range, texts.begin(), describe);
  return texts;
}

std::string kernel_text(const Report& report, const abi::KernelSignature& kernel) {
  std::vector<std::string> needs = needs_of(kernel);
  const abi::KernelInfo* info = report.program.find_kernel(kernel.name);
  if (info && info->uses_printf) needs.emplace_back("printf");
  if (info && info->required_group_size[0] != 0) needs.push_back("groups of " + join(info->required_group_size, "x"));
  std::string text = cat(kernel.name, '(', join(each(kernel.parameters, &abi::Parameter::declaration), ", "),
                         ")\n  needs: ", needs.empty() ? "nothing optional" : join(needs, ", "), '\n');
  if (!info) return text;
  const auto describe = [](const Figure& figure) { return cat(figure.value, ' ', figure.unit); };
  return cat(text, "  uses:  ", join(each(resources_of(report, *info), describe), ", "), '\n');
}

std::string kernel_json(const Report& report, const abi::KernelSignature& kernel) {
  const auto describe = [](const abi::Parameter& parameter) {
    return json::object({{"name", json::quote(parameter.name)}, {"declaration", json::quote(parameter.declaration)}});
  };
  json::Members members{{"name", json::quote(kernel.name)},
                        {"arguments", json::array(each(kernel.parameters, describe))},
                        {"needs", json::array(each(needs_of(kernel), json::quote))}};
  if (const abi::KernelInfo* info = report.program.find_kernel(kernel.name)) {
    const auto& group = info->required_group_size;
    members.emplace_back("uses_printf", info->uses_printf ? "true" : "false");
    members.emplace_back("required_group_size", group[0] != 0 ? cat("[ ", join(group, ", "), " ]") : "null");
    for (const Figure& figure : resources_of(report, *info)) members.emplace_back(figure.key, cat(figure.value));
  }
  return json::object(members);
}

}  // namespace

std::string to_text(const Report& report) {
  std::string text;
  for (const abi::KernelSignature& kernel : report.interface.kernels) text += kernel_text(report, kernel);
  if (const uint64_t bytes = report.program.answer.info.variables.bytes)
    text += cat("Program-scope variables take ", bytes, " bytes.\n");
  if (const DeviceCheck* check = report.check)
    text += cat(report.options.file, " builds for ", check->device,
                check->language.empty() ? "" : " with -cl-std=", check->language, ".\n");
  if (!report.written.empty()) text += cat("Wrote ", join(report.written, ", "), " for ", report.options.target, ".\n");
  return printable(text);
}

std::string to_json(const Report& report) {
  const auto describe = [&](const abi::KernelSignature& kernel) { return kernel_json(report, kernel); };
  return json::object({{"file", json::quote(report.options.file)},
                       {"target", json::quote(report.options.target)},
                       {"device", report.check ? json::quote(report.check->device) : "null"},
                       {"outputs", json::array(each(report.written, json::quote))},
                       {"variable_bytes", cat(report.program.answer.info.variables.bytes)},
                       {"kernels", json::array(each(report.interface.kernels, describe))}}) +
         '\n';
}

}  // namespace claro::cli::compile
