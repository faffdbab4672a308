#pragma once

#include <optional>

#include "abi/interface.h"

namespace clang {
class Decl;
class Preprocessor;
}  // namespace clang

namespace claro::compiler {

/// The file that holds `declaration`, as a host program would meet it. Empty for the main file and for Clang's own.
std::optional<abi::SharedHeader> describe_header_of(const clang::Decl& declaration, clang::Preprocessor& preprocessor);

}  // namespace claro::compiler
