#include "cli/run/symbols.h"

#include <cxxabi.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <sstream>

#include "abi/compiler_process.h"
#include "support/channel.h"
#include "support/child_process.h"

namespace claro::cli {
namespace {

constexpr std::chrono::seconds kPatience{10};

/// Two lines for each function: its name, and "FILE:LINE".
std::string read_symbols(const layer::CodeAddress& address) {
  try {
    // The call is the instruction before the one that it returns to.
    ChildProcess tool(abi::compiler_path(), {"--symbolize", address.file, hex(address.offset - 1)});
    receive_message(tool.socket(), std::chrono::steady_clock::now() + kPatience);  // until it ends
    return tool.output();
  } catch (const std::system_error&) {
    return "";
  }
}

bool is_loader(const layer::CodeAddress& address) {
  return std::filesystem::path(address.file).filename().native().starts_with("libOpenCL");
}

bool is_wrapper(const Caller& caller) {
  constexpr std::string_view kNamespaces[] = {"_ZN2cl",     "_ZNK2cl", "_ZZN2cl", "_ZN5claro", "_ZNK5claro",
                                              "_ZZN5claro", "_ZSt",    "_ZNSt",   "_ZNKSt"};
  constexpr std::string_view kHeaders[] = {"/opencl.hpp", "/cl2.hpp", "/cl.hpp", "/include/claro/", "/include/c++/"};
  return std::ranges::any_of(kNamespaces, [&](auto start) { return caller.function.starts_with(start); }) ||
         std::ranges::any_of(kHeaders, [&](auto part) { return caller.source.find(part) != std::string::npos; });
}

Caller demangled(Caller caller) {
  if (!caller.function.starts_with("_Z")) return caller;
  const std::unique_ptr<char, void (*)(void*)> name(
      ::abi::__cxa_demangle(caller.function.c_str(), nullptr, nullptr, nullptr), std::free);
  if (name) caller.function = name.get();
  return caller;
}

}  // namespace

std::optional<Caller> Symbols::caller(const std::vector<layer::CodeAddress>& stack) {
  std::optional<Caller> outermost_wrapper;
  for (const layer::CodeAddress& address : stack) {
    if (is_loader(address)) continue;
    for (const Caller& function : functions_at(address)) {
      if (!is_wrapper(function)) return demangled(function);
      outermost_wrapper = demangled(function);
    }
  }
  return outermost_wrapper;
}

const std::vector<Caller>& Symbols::functions_at(const layer::CodeAddress& address) {
  std::vector<Caller>& functions = known_[{address.file, address.offset}];
  if (!functions.empty()) return functions;
  std::istringstream lines(read_symbols(address));
  for (std::string name, place; std::getline(lines, name) && std::getline(lines, place);) {
    const size_t colon = place.rfind(':');
    const uint64_t line = parse_number(place.substr(colon + 1)).value_or(0);
    functions.push_back({address, name, line != 0 ? place.substr(0, colon) : "", line});
  }
  if (functions.empty()) functions.push_back({address});
  return functions;
}

}  // namespace claro::cli
