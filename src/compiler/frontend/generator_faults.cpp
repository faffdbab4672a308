#include "compiler/frontend/generator_faults.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeLoc.h>
#include <llvm/ADT/StringExtras.h>

namespace claro::compiler {
namespace {

using namespace clang;

using Components = SmallVector<uint32_t, 16>;

Components components_of(const ExtVectorElementExpr& swizzle) {
  Components components;
  swizzle.getEncodedElementAccess(components);
  return components;
}

/// Null unless it is a swizzle that names a place.
ExtVectorElementExpr* as_swizzled_place(Expr* expression) {
  auto* swizzle = dyn_cast<ExtVectorElementExpr>(expression->IgnoreParens());
  return swizzle && swizzle->isLValue() && !swizzle->isInstantiationDependent() ? swizzle : nullptr;
}

class FaultAvoider : public ASTConsumer, DynamicRecursiveASTVisitor {
 public:
  FaultAvoider() { ShouldVisitImplicitCode = ShouldVisitTemplateInstantiations = true; }

  void Initialize(ASTContext& context) override { context_ = &context; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) TraverseDecl(declaration);
    return true;
  }

  /// Implicit constructors are never announced. Their code is generated at the end.
  void HandleTranslationUnit(ASTContext& context) override {
    if (context.getLangOpts().CPlusPlus) TraverseAST(context);
  }

 private:
  /// Clang reads the 0 in `queue == 0` as a null pointer, but a queue_t is no pointer in SPIR. This gives it the
  /// meaning that it has in `queue_t queue = 0`.
  bool VisitCastExpr(CastExpr* cast) override {
    if (cast->getCastKind() == CK_NullToPointer && cast->getType()->isQueueT())
      cast->setCastKind(CK_ZeroToOCLOpaqueType);
    if (cast->getCastKind() == CK_LValueToRValue) last_read_ = cast->getSubExpr()->IgnoreParens();
    return true;
  }

  bool VisitBinaryOperator(BinaryOperator* operation) override {
    if (operation->isAssignmentOp()) last_written_ = operation->getLHS()->IgnoreParens();
    if (operation->isLogicalOp() && operation->getType()->isVectorType() && !operation->isInstantiationDependent())
      use_comparisons(*operation);
    return true;
  }
  bool VisitUnaryOperator(UnaryOperator* operation) override {
    if (operation->isIncrementDecrementOp()) last_written_ = operation->getSubExpr()->IgnoreParens();
    return true;
  }

  /// Where Clang works out `a && b` of vectors itself, a true component is 1 and not -1. Its comparisons are right.
  void use_comparisons(BinaryOperator& logic) {
    const auto is_set = [&](Expr* operand) {
      Expr* zero = new (*context_) ImplicitValueInitExpr(operand->getType());
      return BinaryOperator::Create(*context_, operand, zero, BO_NE, logic.getType(), VK_PRValue, OK_Ordinary,
                                    logic.getOperatorLoc(), {});
    };
    logic.setOpcode(logic.getOpcode() == BO_LAnd ? BO_And : BO_Or);
    logic.setLHS(is_set(logic.getLHS()));
    logic.setRHS(is_set(logic.getRHS()));
    has_changed_values_ = true;
  }

  /// Clang remembers an initial value that it has worked out while parsing.
  bool TraverseVarDecl(VarDecl* variable) override {
    DynamicRecursiveASTVisitor::TraverseVarDecl(variable);
    APValue* remembered = has_changed_values_ ? variable->getEvaluatedValue() : nullptr;
    if (!remembered || !remembered->hasValue()) return true;
    APValue value;
    SmallVector<PartialDiagnosticAt> notes;
    if (variable->getInit()->EvaluateAsInitializer(value, *context_, variable, notes,
                                                   variable->hasConstantInitialization()))
      remembered->swap(value);
    return true;
  }

  bool TraverseConstantExpr(ConstantExpr* constant) override {
    DynamicRecursiveASTVisitor::TraverseConstantExpr(constant);
    if (has_changed_values_ && constant->getResultAPValueKind() == APValue::Int)
      refuse_if_changed(constant->getSubExpr(), constant->getAPValueResult().getInt());
    return true;
  }
  bool TraverseConstantArrayTypeLoc(ConstantArrayTypeLoc array, bool with_qualifier) override {
    DynamicRecursiveASTVisitor::TraverseConstantArrayTypeLoc(array, with_qualifier);
    if (has_changed_values_)
      refuse_if_changed(array.getSizeExpr(), llvm::APSInt(cast<ConstantArrayType>(array.getTypePtr())->getSize()));
    return true;
  }
  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc& argument) override {
    const Expr* number =
        argument.getArgument().getKind() == TemplateArgument::Expression ? argument.getSourceExpression() : nullptr;
    const std::optional<llvm::APSInt> used = value_of(number);
    DynamicRecursiveASTVisitor::TraverseTemplateArgumentLoc(argument);
    if (has_changed_values_ && used) refuse_if_changed(number, *used);
    return true;
  }

  std::optional<llvm::APSInt> value_of(const Expr* number) const {
    Expr::EvalResult result;
    if (!number || number->isInstantiationDependent() || !number->EvaluateAsInt(result, *context_)) return std::nullopt;
    return result.Val.getInt();
  }

  /// Types and enumerators rest on the value that was `used` while parsing, so it is too late to correct it.
  void refuse_if_changed(const Expr* number, const llvm::APSInt& used) {
    if (const auto right = value_of(number); right && !llvm::APSInt::isSameValue(*right, used))
      refuse(number->getExprLoc(), "this constant cannot rest on && or || of vectors: write (a != 0) & (b != 0), or |");
  }

  /// `v.xyz.hi` takes in a fourth component that `v.xyz` lacks, and the generator looks that up past the end of a list.
  /// This makes one swizzle of the chain, with any component in its place.
  bool VisitExtVectorElementExpr(ExtVectorElementExpr* swizzle) override {
    while (ExtVectorElementExpr* inner = as_swizzled_place(swizzle->getBase())) {
      const Components available = components_of(*inner);
      std::string name = "s";
      for (const uint32_t component : components_of(*swizzle)) {
        const bool exists = component < available.size();
        name += llvm::hexdigit(available[exists ? component : 0]);
        if (!exists && swizzle == last_written_)
          refuse(swizzle->getAccessorLoc(), "a swizzle of three components has no fourth to write; name the others");
      }
      swizzle->setAccessor(&context_->Idents.get(name));
      swizzle->setBase(inner->getBase());
    }
    return true;
  }

  /// For `v.wx[i] = 1` the generator counts on from the swizzle's first component, wherever the others are. This
  /// writes to `v` itself, at an index that it looks up in four bits for each component.
  bool VisitArraySubscriptExpr(ArraySubscriptExpr* subscript) override {
    ExtVectorElementExpr* swizzle = as_swizzled_place(subscript->getLHS());
    if (!swizzle && subscript == last_written_ && subscript->getLHS()->getObjectKind() == OK_VectorComponent)
      refuse(subscript->getExprLoc(),
             "a swizzle that is written by subscript must stand alone, not as the result of an operator");
    if (!swizzle || subscript == last_read_ || subscript->isInstantiationDependent()) return true;
    if (subscript == last_written_) last_written_ = swizzle;
    VisitExtVectorElementExpr(swizzle);
    const QualType word = context_->UnsignedLongTy;
    const SourceLocation place = subscript->getExprLoc();
    const auto number = [&](uint64_t value) {
      return IntegerLiteral::Create(*context_, llvm::APInt(64, value), word, place);
    };
    const auto apply = [&](BinaryOperatorKind operation, Expr* left, Expr* right) {
      return BinaryOperator::Create(*context_, left, right, operation, word, VK_PRValue, OK_Ordinary, place, {});
    };
    const Components components = components_of(*swizzle);
    uint64_t table = UINT64_MAX;  // so that the checks see an index past the swizzle's end
    for (const uint32_t component : llvm::reverse(components)) table = table << 4 | component;
    Expr* index =
        ImplicitCastExpr::Create(*context_, word, CK_IntegralCast, subscript->getRHS(), nullptr, VK_PRValue, {});
    subscript->setRHS(apply(BO_And, apply(BO_Shr, number(table), apply(BO_Mul, index, number(4))), number(15)));
    Expr* whole = swizzle->getBase();
    if (swizzle->isArrow())
      whole = UnaryOperator::Create(*context_, whole, UO_Deref, whole->getType()->getPointeeType(), VK_LValue,
                                    OK_Ordinary, place, false, {});
    subscript->setLHS(whole);
    return true;
  }

  /// The generator merges a swizzle in a vector literal with the parts before it, and takes those for an instruction
  /// even where they were folded into a constant. It does not look for a swizzle within parentheses.
  ///
  /// Clang's own traversal also follows the list as it was written, which doubles the work at each level of nesting.
  bool TraverseInitListExpr(InitListExpr* list) override {
    for (Stmt*& part : list->children()) {
      TraverseStmt(part);
      if (auto* swizzle = dyn_cast_or_null<ExtVectorElementExpr>(part))
        part = new (*context_) ParenExpr(swizzle->getBeginLoc(), swizzle->getEndLoc(), swizzle);
    }
    return TraverseStmt(list->getArrayFiller());
  }

  void refuse(SourceLocation place, StringRef why) {
    DiagnosticsEngine& errors = context_->getDiagnostics();
    errors.Report(place, errors.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << why;
  }

  ASTContext* context_ = nullptr;
  const Expr *last_read_ = nullptr, *last_written_ = nullptr;
  bool has_changed_values_ = false;
};

}  // namespace

std::unique_ptr<ASTConsumer> make_generator_fault_avoider() { return std::make_unique<FaultAvoider>(); }

}  // namespace claro::compiler
