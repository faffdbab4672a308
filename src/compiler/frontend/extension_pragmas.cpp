#include "compiler/frontend/extension_pragmas.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Lex/Preprocessor.h>

namespace claro::compiler {
namespace {

class PragmaAcceptor : public clang::PPCallbacks {
 public:
  explicit PragmaAcceptor(clang::DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}

  void PragmaOpenCLExtension(clang::SourceLocation start, const clang::IdentifierInfo* name, clang::SourceLocation end,
                             unsigned) override {
    namespace diag = clang::diag;
    if (!name->hasMacroDefinition()) return;
    diagnostics_.pushMappings(start);
    for (const diag::kind warning : {diag::warn_pragma_unknown_extension, diag::warn_pragma_unsupported_extension})
      diagnostics_.setSeverity(warning, diag::Severity::Ignored, start);
    diagnostics_.popMappings(end);
  }

 private:
  clang::DiagnosticsEngine& diagnostics_;
};

}  // namespace

void accept_extension_pragmas(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<PragmaAcceptor>(preprocessor.getDiagnostics()));
}

}  // namespace claro::compiler
