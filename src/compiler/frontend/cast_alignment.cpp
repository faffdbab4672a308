#include "compiler/frontend/cast_alignment.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>

namespace claro::compiler {
namespace {

using namespace clang;

class CastAligner : public ASTConsumer, DynamicRecursiveASTVisitor {
 public:
  void Initialize(ASTContext& context) override { context_ = &context; }
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) TraverseDecl(declaration);
    return true;
  }

 private:
  /// The code generator does not look for the variable behind a unary plus.
  bool VisitExplicitCastExpr(ExplicitCastExpr* cast) override {
    Expr* from = cast->getSubExpr();
    if ((cast->getCastKind() == CK_BitCast || cast->getCastKind() == CK_AddressSpaceConversion) &&
        from->getType()->isPointerType() && from->isPRValue())
      cast->setSubExpr(UnaryOperator::Create(*context_, from, UO_Plus, from->getType(), VK_PRValue, OK_Ordinary,
                                             from->getBeginLoc(), /*CanOverflow=*/false, {}));
    return true;
  }

  ASTContext* context_ = nullptr;
};

}  // namespace

std::unique_ptr<ASTConsumer> make_cast_aligner() { return std::make_unique<CastAligner>(); }

}  // namespace claro::compiler
