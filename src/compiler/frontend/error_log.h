#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace claro::compiler {

/// The text of source files, by the names that their source locations use.
using SourceTexts = std::map<std::string, std::string, std::less<>>;

struct SourcePlace {
  std::string file;
  unsigned line = 0, column = 0;  ///< 0 if unknown

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is the compiler's own.
  auto operator<=>(const SourcePlace&) const = default;
};

/// Writes the errors and warnings that Clang does not give to a build log, in the form of Clang's own.
class ErrorLog {
 public:
  ErrorLog(std::string& log, const SourceTexts& sources) : log_(log), sources_(sources) {}

  void error(std::string_view message);
  void error(const llvm::Function& where, std::string_view message);
  void error(const llvm::Instruction& where, std::string_view message);

  /// For a form that other drivers may refuse. It is a warning, unless `flags` has made it an error or turned it off.
  void unportable(const SourcePlace& where, std::string_view advice);
  void unportable(const llvm::Instruction& where, std::string_view advice);
  void follow_warning_flags(std::span<const std::string> flags);

  /// Whether there are no errors.
  [[nodiscard]] bool empty() const { return count_ == 0; }

 private:
  enum class Level : uint8_t { ignored, warning, error };

  void write(Level level, const SourcePlace& where, std::string_view message);

  std::string& log_;
  const SourceTexts& sources_;
  size_t count_ = 0;
  Level unportable_level_ = Level::warning;
  std::set<std::string> advised_;  ///< a line gets the same advice once
};

/// A function's or variable's name as the program spells it, in quotes.
std::string quoted_name(std::string_view symbol);

}  // namespace claro::compiler
