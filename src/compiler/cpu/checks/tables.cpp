#include "compiler/cpu/checks/tables.h"

#include <llvm/ADT/StringExtras.h>

#include "abi/check_layout.h"
#include "compiler/lowering/source_lines.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Generated programs may be all on one line.
constexpr size_t kLongestText = 400;

StringRef text_of_line(StringRef source, StringRef file, unsigned wanted) {
  StringRef found;
  for_each_numbered_line(source, file, [&](unsigned number, StringRef line) {
    if (number == wanted && !line.empty()) found = line;
  });
  return found.trim(StringRef(" \t\r\0", 4)).take_front(kLongestText);
}

/// Clang calls a function's variable "function.name", "function.name.2" or "__const.function.name".
std::string source_name(StringRef symbol) {
  for (;;) {
    const auto [rest, last] = symbol.rsplit('.');
    if (last.empty()) return symbol.str();
    if (!all_of(last, isDigit)) return rest.empty() ? "" : last.str();
    symbol = rest;
  }
}

}  // namespace

uint32_t Tables::add_site(const Instruction& where, abi::CheckSite site) {
  const DILocation* place = where.getDebugLoc();
  while (place && place->getLine() == 0) place = place->getInlinedAt();
  site.line = add_line(place);
  site.call = add_call(place);
  contents.sites.push_back(site);
  return contents.sites.size() - 1;
}

uint32_t Tables::add_call(const DILocation* place) {
  const DILocation* call = place ? place->getInlinedAt() : nullptr;
  if (!call) return abi::kNoCall;
  const DISubprogram* function = place->getScope()->getSubprogram();
  if (const auto known = calls_.find({call, function}); known != calls_.end()) return known->second;
  uint32_t number = add_call(call);
  StringRef name = function->getName();
  name.consume_front(kKernelBodyPrefix);
  const bool enters_kernel = !call->getInlinedAt() && name == call->getScope()->getSubprogram()->getName();
  if (call->getLine() != 0 && !enters_kernel) {
    contents.calls.push_back({name.str(), add_line(call), number});
    number = contents.calls.size() - 1;
  }
  return calls_[{call, function}] = number;
}

uint32_t Tables::add_line(const DILocation* place) {
  const DIFile* file = place ? place->getFile() : nullptr;
  const auto [entry, is_new] = lines_.try_emplace({file, file ? place->getLine() : 0}, contents.lines.size());
  if (is_new) contents.lines.emplace_back();
  if (is_new && file) {
    const StringRef text = text_of_line(file->getSource().value_or(""), file->getFilename(), place->getLine());
    contents.lines.back() = {file->getFilename().str(), place->getLine(), text.str()};
  }
  return entry->second;
}

uint32_t Tables::add_variable(abi::MemoryObject::Kind kind, StringRef symbol) {
  contents.variables.push_back({kind, source_name(symbol)});
  return first_variable_ + contents.variables.size() - 1;
}

uint32_t Tables::number_for_stamps(uint32_t site, std::vector<uint32_t>& numbered) {
  if (numbered.size() == abi::stamp::kSites - 1) return numbered.size();
  numbered.push_back(site);
  return numbered.size() - 1;
}

}  // namespace claro::compiler
