#include "rules/failure.h"

#include "support/text.h"

namespace claro::rules {

std::string explain(std::string_view call, const Failure& failure) {
  const std::string_view what = std::string_view(failure.what).substr(0, failure.what.find_last_not_of('\n') + 1);
  return cat(call, ": ", code_name(failure.code), " [", failure.rule, "]: ", what, "\n  fix: ", failure.fix);
}

}  // namespace claro::rules
