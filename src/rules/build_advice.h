#pragma once

#include <string>
#include <string_view>

namespace claro::rules {

/// What to do about a failed build. It knows the common causes by Clang's words, which most drivers' logs have.
std::string build_advice(std::string_view log, std::string_view options);

}  // namespace claro::rules
