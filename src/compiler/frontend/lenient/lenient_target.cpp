#include "compiler/frontend/lenient/lenient_target.h"

#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>

namespace claro::compiler {
namespace {

using clang::LangAS, clang::TargetInfo;

/// Clang's class for SPIR is not public, so this copies its data and forwards to it.
class LenientTarget final : public TargetInfo {
 public:
  LenientTarget(TargetInfo& spir, const Allowances& allowed, int version)
      : TargetInfo(spir),
        spir_(&spir),
        has_int128_(allowed.has(Allowance::int128)),
        widens_constant_(allowed.has(Allowance::generic_pointers)),
        narrows_to_private_(version < 200),
        narrows_to_named_(allowed.has(Allowance::named_pointers)) {}

  [[nodiscard]] bool hasInt128Type() const override { return has_int128_; }

  /// Before OpenCL C 2.0 a pointer without an address space may be given to one that says `private`.
  [[nodiscard]] bool isAddressSpaceSupersetOf(LangAS wide, LangAS narrow) const override {
    return (widens_constant_ && wide == LangAS::opencl_generic && narrow == LangAS::opencl_constant) ||
           (narrows_to_private_ && wide == LangAS::opencl_private && narrow == LangAS::opencl_generic) ||
           (narrows_to_named_ && narrow == LangAS::opencl_generic &&
            llvm::is_contained({LangAS::opencl_global, LangAS::opencl_local}, wide)) ||
           wide == narrow;
  }

  void adjust(clang::DiagnosticsEngine& diagnostics, clang::LangOptions& language, const TargetInfo* aux) override {
    TargetInfo::adjust(diagnostics, language, aux);
    LongDoubleWidth = DoubleWidth;
    LongDoubleAlign = DoubleAlign;
    LongDoubleFormat = DoubleFormat;
  }

  void getTargetDefines(const clang::LangOptions& language, clang::MacroBuilder& macros) const override {
    spir_->getTargetDefines(language, macros);
  }
  [[nodiscard]] llvm::SmallVector<clang::Builtin::InfosShard> getTargetBuiltins() const override {
    return spir_->getTargetBuiltins();
  }
  [[nodiscard]] BuiltinVaListKind getBuiltinVaListKind() const override { return spir_->getBuiltinVaListKind(); }
  bool validateAsmConstraint(const char*& name, ConstraintInfo& info) const override {
    return spir_->validateAsmConstraint(name, info);
  }
  [[nodiscard]] std::string_view getClobbers() const override { return spir_->getClobbers(); }
  [[nodiscard]] CallingConvCheckResult checkCallingConvention(clang::CallingConv convention) const override {
    return spir_->checkCallingConvention(convention);
  }
  [[nodiscard]] clang::CallingConv getDefaultCallingConv() const override { return spir_->getDefaultCallingConv(); }
  [[nodiscard]] bool useFP16ConversionIntrinsics() const override { return spir_->useFP16ConversionIntrinsics(); }
  [[nodiscard]] bool hasBitIntType() const override { return spir_->hasBitIntType(); }
  [[nodiscard]] bool checkArithmeticFenceSupported() const override { return spir_->checkArithmeticFenceSupported(); }

 protected:
  [[nodiscard]] llvm::ArrayRef<const char*> getGCCRegNames() const override { return {}; }
  [[nodiscard]] llvm::ArrayRef<GCCRegAlias> getGCCRegAliases() const override { return {}; }

 private:
  llvm::IntrusiveRefCntPtr<TargetInfo> spir_;
  bool has_int128_, widens_constant_, narrows_to_private_, narrows_to_named_;
};

}  // namespace

void use_lenient_target(clang::CompilerInstance& clang, const Allowances& allowed, int version) {
  clang.setTarget(new LenientTarget(clang.getTarget(), allowed, version));
}

}  // namespace claro::compiler
