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

using Parts = std::initializer_list<std::string_view>;

bool has_any(std::string_view text, Parts parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

/// What `claro-compiler --symbolize` prints.
std::string read_symbols(const std::string& file, const std::vector<uint64_t>& offsets) {
  std::vector<std::string> arguments{"--symbolize", file};
  // The call is the instruction before the one that it returns to.
  for (const uint64_t offset : offsets) arguments.push_back(hex(offset - 1));
  try {
    ChildProcess tool(abi::compiler_path(), arguments);
    receive_message(tool.socket(), std::chrono::steady_clock::now() + kPatience);  // until it ends
    return tool.output();
  } catch (const std::system_error&) {
    return "";
  }
}

bool is_loader(const layer::CodeAddress& address) {
  return std::filesystem::path(address.file).filename().native().starts_with("libOpenCL");
}

bool is_wrapping_file(std::string_view path) {
  return has_any(path, {"/pyopencl/", "/pytools/", "/numpy/", "<pyopencl", "<generated", "<frozen", "/_ctypes.",
                        "/libffi.so", "/libc.so", "/libstdc++.so"});
}

bool is_wrapper(std::string_view mangled_name, std::string_view source) {
  constexpr std::string_view kNamespaces[] = {"_ZN2cl",     "_ZNK2cl", "_ZZN2cl", "_ZN5claro", "_ZNK5claro",
                                              "_ZZN5claro", "_ZSt",    "_ZNSt",   "_ZNKSt"};
  return std::ranges::any_of(kNamespaces, [&](auto start) { return mangled_name.starts_with(start); }) ||
         has_any(source, {"/opencl.hpp", "/cl2.hpp", "/cl.hpp", "/include/claro/", "/include/c++/"});
}

std::string demangled(const std::string& function) {
  if (!function.starts_with("_Z")) return function;
  const std::unique_ptr<char, void (*)(void*)> name(::abi::__cxa_demangle(function.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : function;
}

}  // namespace

Callers own_frames(const Callers& all) {
  Callers own;
  for (const Caller& frame : all) {
    if (frame.function == "_start") break;
    if (!frame.is_wrapper) own.push_back(frame);
    if (frame.function == "main" && !frame.address.script) break;
  }
  const auto outermost = std::find_if(all.rbegin(), all.rend(), [](const Caller& each) {
    return each.is_wrapper && !has_any(each.address.file, {"/libc.so"});
  });
  if (own.empty() && outermost != all.rend()) own.push_back(*outermost);
  return own;
}

Callers Symbols::all_frames(const layer::Stack& stack) {
  Callers all;
  for (const layer::CodeAddress& address : stack) {
    if (address.script) {
      all.push_back(
          {address, address.script->function, address.file, address.script->number, is_wrapping_file(address.file)});
    } else if (is_wrapping_file(address.file)) {
      all.push_back({.address = address, .is_wrapper = true});
    } else if (!is_loader(address)) {
      if (!known_.contains({address.file, address.offset})) read_file_of(address.file, stack);
      std::ranges::copy(known_[{address.file, address.offset}], std::back_inserter(all));
    }
  }
  return all;
}

void Symbols::read_file_of(const std::string& file, const layer::Stack& stack) {
  std::vector<uint64_t> offsets;
  for (const layer::CodeAddress& address : stack)
    if (address.file == file && !address.script && known_.try_emplace({file, address.offset}).second)
      offsets.push_back(address.offset);
  std::istringstream lines(read_symbols(file, offsets));
  for (const uint64_t offset : offsets) {
    Callers& functions = known_[{file, offset}];
    for (std::string name, place; std::getline(lines, name) && std::getline(lines, place) && !place.empty();) {
      const size_t colon = place.rfind(':');
      const uint64_t line = parse_number(place.substr(colon + 1)).value_or(0);
      const std::string source = line != 0 ? place.substr(0, colon) : "";
      functions.push_back({{file, offset}, demangled(name), source, line, is_wrapper(name, source)});
    }
    if (functions.empty()) functions.push_back({{file, offset}});
  }
}

}  // namespace claro::cli
