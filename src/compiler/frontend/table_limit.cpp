#include "compiler/frontend/table_limit.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>

#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

constexpr uint64_t kMostBytes = 64 * kMiB;

void limit(clang::VarDecl& variable, clang::Sema& sema) {
  const clang::QualType type = variable.getType();
  if (variable.isInvalidDecl() || type->isIncompleteType() || type.getAddressSpace() != clang::LangAS::opencl_constant)
    return;
  const uint64_t bytes = sema.Context.getTypeSizeInChars(type).getQuantity();
  if (bytes <= kMostBytes) return;
  sema.Diags.Report(variable.getLocation(), sema.Diags.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << cat("the constant '", variable.getNameAsString(), "' has ", bytes, " bytes, which is over the limit of ",
             kMostBytes / kMiB, " MiB; pass it in a buffer");
  variable.setInvalidDecl();
}

}  // namespace

std::function<void(const clang::Token&)> table_watcher(clang::CompilerInstance& clang,
                                                       std::function<void(clang::VarDecl&)> handle) {
  using enum clang::tok::TokenKind;
  return [&clang, handle = std::move(handle), name = static_cast<clang::IdentifierInfo*>(nullptr), depth = 0,
          follows_equal = false](const clang::Token& token) mutable {
    depth += int{token.isOneOf(l_paren, l_square)} - int{token.isOneOf(r_paren, r_square)};
    if (depth == 0 && token.is(identifier)) name = token.getIdentifierInfo();
    // The variable is declared by the time that the parser asks for the token after the `=`.
    if (!std::exchange(follows_equal, token.is(equal)) || !name || !token.isOneOf(l_brace, string_literal)) return;
    clang::Sema& sema = clang.getSema();
    const auto declaration = sema.IdResolver.begin(name);
    if (declaration == sema.IdResolver.end()) return;
    if (auto* variable = llvm::dyn_cast<clang::VarDecl>(*declaration)) handle(*variable);
  };
}

std::function<void(const clang::Token&)> table_limiter(clang::CompilerInstance& clang) {
  return table_watcher(clang, [&clang](clang::VarDecl& table) { limit(table, clang.getSema()); });
}

}  // namespace claro::compiler
