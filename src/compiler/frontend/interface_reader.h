#pragma once

#include <memory>

#include "support/encoding.h"

namespace clang {
class ASTConsumer;
class Preprocessor;
}  // namespace clang

namespace claro::compiler {

/// Watches one file being compiled and, if it has no errors, leaves its encoded abi::Interface in `result`.
std::unique_ptr<clang::ASTConsumer> make_interface_reader(clang::Preprocessor& preprocessor, Bytes& result);

}  // namespace claro::compiler
