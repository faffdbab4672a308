#pragma once

#include <set>
#include <string>

namespace claro::cli::compile {

/// Gives out names for one scope of generated code, each safe in C and C++ and unlike the others.
class HostNames {
 public:
  enum class Scope { file, inner };

  explicit HostNames(Scope scope) : scope_(scope) {}

  /// `wanted`, with as many underscores after it as that takes.
  std::string take(std::string wanted);

  /// Whether `name` is free to use within a struct or a function.
  static bool is_safe(const std::string& name);

 private:
  Scope scope_;
  std::set<std::string> taken_;
};

}  // namespace claro::cli::compile
