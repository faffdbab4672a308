#include "compiler/frontend/error_log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

constexpr size_t kMaxErrors = 20;
constexpr size_t kGutterWidth = 5;

std::string excerpt(llvm::StringRef source, unsigned line, unsigned column) {
  for (unsigned skipped = 1; skipped < line; ++skipped) source = source.split('\n').second;
  const llvm::StringRef text = source.split('\n').first.rtrim(llvm::StringRef("\r\0", 2));
  std::string indent = column == 0 ? text.take_while(llvm::isSpace).str() : text.take_front(column - 1).str();
  for (char& character : indent)
    if (character != '\t') character = ' ';
  std::string number = cat(line);
  number.insert(0, kGutterWidth - std::min(kGutterWidth, number.size()), ' ');
  return cat(number, " | ", text, '\n', std::string(number.size(), ' '), " | ", indent, "^\n");
}

}  // namespace

void ErrorLog::error(std::string_view message) { error("", 0, 0, message); }

void ErrorLog::error(const llvm::Function& where, std::string_view message) {
  const llvm::DISubprogram* place = where.getSubprogram();
  if (place == nullptr) return error(message);
  error(place->getFilename(), place->getLine(), 0, message);
}

void ErrorLog::error(const llvm::Instruction& where, std::string_view message) {
  const llvm::DILocation* place = where.getDebugLoc();
  if (place == nullptr || place->getLine() == 0) return error(*where.getFunction(), message);
  error(place->getFilename(), place->getLine(), place->getColumn(), message);
}

void ErrorLog::error(std::string_view file, unsigned line, unsigned column, std::string_view message) {
  if (++count_ > kMaxErrors) return;
  if (line != 0) log_ += cat(file, ':', line, column != 0 ? cat(':', column) : "", ": ");
  log_ += cat("error: ", message, '\n');
  if (const auto source = sources_.find(file); line != 0 && source != sources_.end())
    log_ += excerpt(source->second, line, column);
}

std::string quoted_name(std::string_view symbol) {
  // Clang puts a kernel's body in a function of its own, which other kernels can call.
  llvm::StringRef name = symbol;
  name.consume_front(kKernelBodyPrefix);
  return cat('\'', llvm::demangle(name), '\'');
}

}  // namespace claro::compiler
