#pragma once

#include <map>
#include <string>
#include <string_view>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace claro::compiler {

/// The text of source files, by the names that their source locations use.
using SourceTexts = std::map<std::string, std::string, std::less<>>;

/// Writes errors that are found in IR to a build log, in the form of Clang's own.
class ErrorLog {
 public:
  ErrorLog(std::string& log, const SourceTexts& sources) : log_(log), sources_(sources) {}

  void error(std::string_view message);
  void error(const llvm::Function& where, std::string_view message);
  void error(const llvm::Instruction& where, std::string_view message);

  [[nodiscard]] bool empty() const { return count_ == 0; }

 private:
  void error(std::string_view file, unsigned line, unsigned column, std::string_view message);

  std::string& log_;
  const SourceTexts& sources_;
  size_t count_ = 0;
};

/// A function's or variable's name as the program spells it, in quotes.
std::string quoted_name(std::string_view symbol);

}  // namespace claro::compiler
