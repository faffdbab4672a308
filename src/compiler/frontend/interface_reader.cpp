#include "compiler/frontend/interface_reader.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Lex/Preprocessor.h>

#include "abi/interface.h"
#include "compiler/frontend/feature_uses.h"
#include "compiler/frontend/include_splicer.h"
#include "compiler/frontend/parameter_types.h"

namespace claro::compiler {
namespace {

void find_kernels(const clang::DeclContext& scope, std::vector<const clang::FunctionDecl*>& kernels) {
  for (const clang::Decl* declaration : scope.decls()) {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      find_kernels(*llvm::cast<clang::DeclContext>(declaration), kernels);
    const auto* kernel = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (kernel != nullptr && kernel->hasAttr<clang::DeviceKernelAttr>() && kernel->doesThisDeclarationHaveABody())
      kernels.push_back(kernel);
  }
}

class InterfaceReader : public clang::ASTConsumer {
 public:
  InterfaceReader(clang::Preprocessor& preprocessor, Bytes& result)
      : preprocessor_(preprocessor), whole_source_(splice_includes(preprocessor)), result_(result) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    const clang::SourceManager& sources = context.getSourceManager();
    abi::Interface interface{.whole_source = whole_source_()};
    std::vector<const clang::FunctionDecl*> kernels;
    find_kernels(*context.getTranslationUnitDecl(), kernels);
    for (const clang::FunctionDecl* kernel : kernels) {
      abi::KernelSignature signature{.name = kernel->getNameAsString(),
                                     .place = sources.getExpansionLoc(kernel->getLocation()).printToString(sources)};
      find_uses(*kernel, signature);
      interface.kernels.push_back(std::move(signature));
    }
    describe_parameters(kernels, preprocessor_, interface);
    result_ = encode(interface);
  }

 private:
  clang::Preprocessor& preprocessor_;
  std::function<std::string()> whole_source_;
  Bytes& result_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_interface_reader(clang::Preprocessor& preprocessor, Bytes& result) {
  return std::make_unique<InterfaceReader>(preprocessor, result);
}

}  // namespace claro::compiler
