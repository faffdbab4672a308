#include "compiler/frontend/inline_ptx.h"

#include <clang/Lex/Preprocessor.h>

namespace claro::compiler {
namespace {

namespace tok = clang::tok;

class ConstraintRewriter {
 public:
  explicit ConstraintRewriter(clang::Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  void operator()(const clang::Token& token) {
    if (token.is(tok::kw_asm)) {
      in_statement_ = true;
      depth_ = colons_ = 0;
    }
    if (!in_statement_) return;
    depth_ += token.is(tok::l_paren) ? 1 : token.is(tok::r_paren) ? -1 : 0;
    if (depth_ == 0 && token.isOneOf(tok::r_paren, tok::semi)) in_statement_ = false;
    if (depth_ != 1) return;
    colons_ += token.is(tok::colon) ? 1 : token.is(tok::coloncolon) ? 2 : 0;
    // The watcher is shown the very token that the parser is about to get.
    if (token.is(tok::string_literal) && (colons_ == 1 || colons_ == 2)) rewrite(const_cast<clang::Token&>(token));
  }

 private:
  void rewrite(clang::Token& token) const {
    std::string text = preprocessor_->getSpelling(token);
    std::ranges::replace_if(text, [](char c) { return llvm::StringRef("bchlfdsvwxq").contains(c); }, 'r');
    preprocessor_->CreateString(text, token, token.getLocation(), token.getLocation());
    token.clearFlag(clang::Token::NeedsCleaning);
  }

  clang::Preprocessor* preprocessor_;
  bool in_statement_ = false;
  int depth_ = 0, colons_ = 0;
};

}  // namespace

std::function<void(const clang::Token&)> ptx_constraint_rewriter(clang::Preprocessor& preprocessor) {
  return ConstraintRewriter(preprocessor);
}

}  // namespace claro::compiler
