#include "compiler/library/builtin_library.h"

#include <gtest/gtest.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace claro::compiler {
namespace {

class BuiltinLibrary : public testing::TestWithParam<const char*> {
 protected:
  std::unique_ptr<llvm::Module> parse(llvm::MemoryBufferRef input) {
    llvm::SMDiagnostic error;
    auto module = llvm::parseIR(input, error, context_);
    if (!module) throw std::runtime_error(error.getMessage().str());
    return module;
  }

  std::unique_ptr<llvm::Module> linked(llvm::StringRef text) {
    auto module = parse({text, "test"});
    link_builtins(*module);
    return module;
  }

 private:
  llvm::LLVMContext context_;
};

bool calls_match(const llvm::Function& function) {
  return llvm::all_of(function.users(), [&](const llvm::User* user) {
    const auto* call = llvm::cast<llvm::CallBase>(user);
    return call->getFunctionType() == function.getFunctionType() && call->getCallingConv() == function.getCallingConv();
  });
}

TEST_P(BuiltinLibrary, DefinesEveryOverloadThatClangDeclares) {
  const auto file = llvm::MemoryBuffer::getFile(std::string(CLARO_EVERY_CALL_DIR "/") + GetParam() + ".bc");
  ASSERT_TRUE(file);
  const auto module = parse(**file);
  size_t declared = 0;
  for (const llvm::Function& function : *module) {
    if (!function.isDeclaration()) continue;
    ++declared;
    EXPECT_TRUE(is_builtin(function.getName())) << function.getName().str();
  }
  EXPECT_GT(declared, 9000U);

  link_builtins(*module);
  EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));
  for (const llvm::Function& function : *module) {
    const llvm::StringRef name = function.getName();
    if (name.starts_with("call_")) continue;
    const bool supplied_later = function.isIntrinsic() || name.starts_with("__claro_");
    EXPECT_TRUE(supplied_later || function.hasInternalLinkage()) << name.str();
    // These take images and samplers, which are pointers only once SPIR's types are erased.
    const bool converts = name == "__image.descriptor_of" || name == "__image.modes_of";
    EXPECT_TRUE(converts || calls_match(function)) << name.str();
    EXPECT_FALSE(function.hasFnAttribute("target-features")) << name.str();
  }
  for (const llvm::GlobalVariable& table : module->globals()) EXPECT_EQ(table.getAddressSpace(), 2U);
}

INSTANTIATE_TEST_SUITE_P(Languages, BuiltinLibrary, testing::Values("CL1.2", "CL3.0"));

TEST_F(BuiltinLibrary, KnowsOnlyTheNamesThatProgramsMayCall) {
  EXPECT_TRUE(is_builtin("_Z3sinf"));
  for (const char* symbol : {"", "sin", "_Z3sin", "_Z3sinff", "__claro_barrier", "__slow.gamma.double", "~"}) {
    EXPECT_FALSE(is_builtin(symbol)) << symbol;
  }
}

TEST_F(BuiltinLibrary, LinksOnlyWhatIsNeeded) {
  const auto module = linked("declare spir_func <2 x float> @_Z3expDv2_f(<2 x float>)");
  EXPECT_EQ(llvm::count_if(*module, [](const llvm::Function& function) { return !function.isDeclaration(); }), 2);
  EXPECT_TRUE(module->getFunction("_Z3expf")->hasInternalLinkage());
}

TEST_F(BuiltinLibrary, AProgramsNamesakeReplacesNothingInsideTheLibrary) {
  const auto module = linked(R"(
    declare spir_func <2 x float> @_Z3expDv2_f(<2 x float>)
    define spir_func float @_Z3expf(float %x) { ret float %x })");
  const llvm::Function* own = module->getFunction("_Z3expf");
  EXPECT_EQ(own->getInstructionCount(), 1U);
  EXPECT_TRUE(own->hasExternalLinkage());
  EXPECT_TRUE(own->use_empty());
}

}  // namespace
}  // namespace claro::compiler
