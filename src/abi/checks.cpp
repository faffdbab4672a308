#include "abi/checks.h"

#include "support/settings.h"

namespace claro::abi {

Checks checks_in_force() {
  static const Checks checks = [] {
    const std::optional<std::string> wanted = settings::kCheck.get();
    if (!wanted) return Checks::none;
    return *wanted == "races" ? Checks::races : Checks::memory;
  }();
  return checks;
}

}  // namespace claro::abi
