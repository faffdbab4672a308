// Comparisons, the classes of real numbers, and selection.

#include "compiler/spirv/families.h"

namespace claro::compiler::spirv {
namespace {

using Compare = llvm::CmpInst;

constexpr std::pair<Op, Compare::Predicate> kPredicates[] = {
    {Op::OpIEqual, Compare::ICMP_EQ},
    {Op::OpINotEqual, Compare::ICMP_NE},
    {Op::OpPtrEqual, Compare::ICMP_EQ},
    {Op::OpPtrNotEqual, Compare::ICMP_NE},
    {Op::OpUGreaterThan, Compare::ICMP_UGT},
    {Op::OpSGreaterThan, Compare::ICMP_SGT},
    {Op::OpUGreaterThanEqual, Compare::ICMP_UGE},
    {Op::OpSGreaterThanEqual, Compare::ICMP_SGE},
    {Op::OpULessThan, Compare::ICMP_ULT},
    {Op::OpSLessThan, Compare::ICMP_SLT},
    {Op::OpULessThanEqual, Compare::ICMP_ULE},
    {Op::OpSLessThanEqual, Compare::ICMP_SLE},
    {Op::OpFOrdEqual, Compare::FCMP_OEQ},
    {Op::OpFUnordEqual, Compare::FCMP_UEQ},
    {Op::OpFOrdNotEqual, Compare::FCMP_ONE},
    {Op::OpFUnordNotEqual, Compare::FCMP_UNE},
    {Op::OpFOrdLessThan, Compare::FCMP_OLT},
    {Op::OpFUnordLessThan, Compare::FCMP_ULT},
    {Op::OpFOrdGreaterThan, Compare::FCMP_OGT},
    {Op::OpFUnordGreaterThan, Compare::FCMP_UGT},
    {Op::OpFOrdLessThanEqual, Compare::FCMP_OLE},
    {Op::OpFUnordLessThanEqual, Compare::FCMP_ULE},
    {Op::OpFOrdGreaterThanEqual, Compare::FCMP_OGE},
    {Op::OpFUnordGreaterThanEqual, Compare::FCMP_UGE},
    {Op::OpLessOrGreater, Compare::FCMP_ONE},
    {Op::OpOrdered, Compare::FCMP_ORD},
    {Op::OpUnordered, Compare::FCMP_UNO},
};

constexpr Kind kIntegersOrPointer{"an integer, a vector of them or a pointer",
                                  [](const Type* type) { return type->isIntOrIntVectorTy() || type->isPointerTy(); }};

Value* compare(Operation& in, Compare::Predicate predicate) {
  Value* left = in.value(Compare::isFPPredicate(predicate) ? kReals : kIntegersOrPointer);
  return in.builder.CreateCmp(predicate, left, in.value(left->getType()));
}

/// The built-in gives an integer. It is right whatever the build options relax, as in OpenCL C.
Value* classify(Operation& in, const char* builtin) {
  return in.builder.CreateIsNotNull(in.call(builtin, {in.value(kReals)}));
}

Value* select(Operation& in) {
  Value* condition = in.value(kBooleans);
  Value* chosen = in.value(in.result(kData));
  Value* other = in.value(in.type);
  if (llvm::SelectInst::areInvalidOperands(condition, chosen, other))
    fail("its types differ in their number of components");
  return in.builder.CreateSelect(condition, chosen, other);
}

}  // namespace

Outcome read_comparison(Operation& in) {
  for (const auto& [opcode, predicate] : kPredicates)
    if (opcode == in.opcode) return compare(in, predicate);
  // clang-format off
  switch (in.opcode) {
    case Op::OpIsNan: return classify(in, "isnan");
    case Op::OpIsInf: return classify(in, "isinf");
    case Op::OpIsFinite: return classify(in, "isfinite");
    case Op::OpIsNormal: return classify(in, "isnormal");
    case Op::OpSignBitSet: return classify(in, "signbit");
    case Op::OpSelect: return select(in);
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace claro::compiler::spirv
