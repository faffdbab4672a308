#include "abi/checks.h"

#include "support/settings.h"

namespace claro::abi {

Checks checks_in_force() {
  static const Checks checks = settings::kCheck.get() ? Checks::all : Checks::none;
  return checks;
}

}  // namespace claro::abi
