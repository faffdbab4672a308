#include "spirv/modules.h"

#include <cstdlib>
#include <regex>
#include <set>

#include "common/environment.h"
#include "support/files.h"
#include "support/text.h"

namespace claro::test {
namespace {

std::string run_tool(std::string_view command, std::string_view name, std::string_view input) {
  const ScratchFolder folder;
  const std::string output = folder.path() / "module.spv";
  // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): the words are the tests' own.
  if (std::system(cat(command, " '", folder.write(name, input).native(), "' -o '", output, '\'').c_str()) != 0)
    throw std::runtime_error(cat(command, " failed on:\n", input));
  return read_file(output).value();
}

std::string constants_in(const std::string& text) {
  static const std::regex name(R"(%([ulf])(m?)(\d+)\b)");
  std::set<std::string> lines;
  for (std::sregex_iterator found(text.begin(), text.end(), name), end; found != end; ++found) {
    const std::smatch& parts = *found;
    const char* type = parts[1] == "u" ? "uint" : parts[1] == "l" ? "ulong" : "float";
    const std::string number = parts[2] == ""    ? parts.str(3)
                               : parts[1] == "f" ? '-' + parts.str(3)
                                                 : cat(static_cast<uint32_t>(-std::stol(parts[3])));
    lines.insert(cat(parts.str(), " = OpConstant %", type, ' ', number, '\n'));
  }
  return join(lines, "");
}

}  // namespace

std::string sample(std::string_view name) { return read_file(cat(CLARO_SAMPLES, '/', name)).value(); }

std::string assemble(std::string_view text) {
  return run_tool(CLARO_SPIRV_AS " --target-env spv1.4", "a.spvasm", text);
}

std::string compile_to_spirv(std::string_view source, std::string_view flags) {
  return run_tool(cat(CLARO_CLANG " --target=spirv64 -w -c ", flags), "a.cl", source);
}

std::string assemble_kernel(const KernelText& text) {
  std::string module = sample("frame.spvasm");
  const auto fill = [&](std::string_view gap, std::string_view part) {
    module.replace(module.find(gap), gap.size(), part);
  };
  fill("; annotations", text.annotations);
  fill("; declarations", text.declarations);
  fill("; functions", text.functions);
  fill("; body", text.body);
  fill("; constants", constants_in(module));
  return assemble(module);
}

}  // namespace claro::test
