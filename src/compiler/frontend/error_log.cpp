#include "compiler/frontend/error_log.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include "compiler/lowering/spir.h"
#include "support/excerpt.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

constexpr size_t kMaxErrors = 20, kMaxWarnings = 50;

llvm::StringRef line_of(llvm::StringRef source, unsigned line) {
  for (unsigned skipped = 1; skipped < line; ++skipped) source = source.split('\n').second;
  return source.split('\n').first.rtrim(llvm::StringRef("\r\0", 2));
}

SourcePlace place_of(const llvm::Function& function) {
  const llvm::DISubprogram* place = function.getSubprogram();
  return place != nullptr ? SourcePlace{place->getFilename().str(), place->getLine()} : SourcePlace();
}

SourcePlace place_of(const llvm::Instruction& instruction) {
  const llvm::DILocation* place = instruction.getDebugLoc();
  if (place == nullptr || place->getLine() == 0) return place_of(*instruction.getFunction());
  return {place->getFilename().str(), place->getLine(), place->getColumn()};
}

}  // namespace

void ErrorLog::error(std::string_view message) { write(Level::error, {}, message); }

void ErrorLog::error(const llvm::Function& where, std::string_view message) {
  write(Level::error, place_of(where), message);
}

void ErrorLog::error(const llvm::Instruction& where, std::string_view message) {
  write(Level::error, place_of(where), message);
}

void ErrorLog::unportable(const SourcePlace& where, std::string_view advice) {
  if (unportable_level_ == Level::ignored || advised_.size() == kMaxWarnings) return;
  if (advised_.insert(cat(where.file, ':', where.line, advice)).second)
    write(unportable_level_, where, cat(advice, " [-Wportability]"));
}

void ErrorLog::unportable(const llvm::Instruction& where, std::string_view advice) {
  unportable(place_of(where), advice);
}

void ErrorLog::follow_warning_flags(std::span<const std::string> flags) {
  const auto has = [&](std::string_view flag) { return llvm::is_contained(flags, flag); };
  if (has("-w") || has("-Wno-portability"))
    unportable_level_ = Level::ignored;
  else if (has("-Werror=portability") || (has("-Werror") && !has("-Wno-error=portability")))
    unportable_level_ = Level::error;
}

void ErrorLog::write(Level level, const SourcePlace& where, std::string_view message) {
  if (level == Level::error && ++count_ > kMaxErrors) return;
  const auto& [file, line, column] = where;
  if (line != 0) log_ += cat(file, ':', line, column != 0 ? cat(':', column) : "", ": ");
  log_ += cat(level == Level::error ? "error: " : "warning: ", message, '\n');
  if (const auto source = sources_.find(file); line != 0 && source != sources_.end())
    log_ += excerpt(line_of(source->second, line), line, column);
}

std::string quoted_name(std::string_view symbol) {
  // Clang puts a kernel's body in a function of its own, which other kernels can call.
  llvm::StringRef name = symbol;
  name.consume_front(kKernelBodyPrefix);
  return cat('\'', llvm::demangle(name), '\'');
}

}  // namespace claro::compiler
