#include "compiler/frontend/loop_ends.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace claro::compiler {
namespace {

using namespace clang;

class LoopEndMarker : public ASTConsumer {
 public:
  void Initialize(ASTContext& context) override { context_ = &context; }
  void HandleInlineFunctionDefinition(FunctionDecl* function) override { visit(*function); }
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) visit(*declaration);
    return true;
  }

 private:
  void visit(Decl& declaration) {
    if (declaration.isTemplated()) return;
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
      for (Decl* inner : cast<DeclContext>(declaration).decls()) visit(*inner);
    Stmt* body = declaration.getBody();
    // Each statement with the place that holds its innermost loop. Expressions nest too deep for recursion.
    std::vector<std::pair<Stmt**, Stmt**>> pending{{&body, nullptr}};
    llvm::SmallVector<Stmt**> loops;
    llvm::SmallPtrSet<Stmt**, 4> continued;
    while (!pending.empty()) {
      auto [place, loop] = pending.back();
      pending.pop_back();
      if (!*place) continue;
      if (isa<ContinueStmt>(*place)) continued.insert(loop);
      if (isa<ForStmt, WhileStmt, DoStmt>(*place)) loop = loops.emplace_back(place);
      if (auto* block = dyn_cast<BlockExpr>(*place)) visit(*block->getBlockDecl());
      for (Stmt*& child : (*place)->children()) pending.emplace_back(&child, loop);
    }
    // Inner loops first, since a loop that is replaced takes its places along.
    for (Stmt** loop : llvm::reverse(loops))
      if (continued.contains(loop)) mark(*loop);
  }

  void mark(Stmt*& loop) {
    if (auto* old = dyn_cast<WhileStmt>(loop); old && !old->hasVarStorage())
      loop = new (*context_) ForStmt(*context_, nullptr, old->getCond(), nullptr, nullptr, old->getBody(),
                                     old->getWhileLoc(), old->getLParenLoc(), old->getRParenLoc());
    if (auto* own = dyn_cast<ForStmt>(loop); own && !own->getInc())
      own->setInc(IntegerLiteral::Create(*context_, llvm::APInt(32, 0), context_->IntTy, own->getForLoc()));
  }

  ASTContext* context_ = nullptr;
};

}  // namespace

std::unique_ptr<ASTConsumer> make_loop_end_marker() { return std::make_unique<LoopEndMarker>(); }

}  // namespace claro::compiler
