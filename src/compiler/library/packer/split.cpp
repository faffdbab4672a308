#include "compiler/library/packer/split.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "compiler/common/ir.h"

namespace claro::compiler {
namespace {

/// Loading a piece reads the declarations of all its functions, and each piece has a fixed cost in bytes.
constexpr size_t kMostOverloadsPerPiece = 24;

void drop_target_attributes(llvm::Function& function) {
  for (const llvm::Attribute& attribute : function.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute()) function.removeFnAttr(attribute.getKindAsString());
  }
}

/// Copies definitions into a new module, and declares there whatever they refer to.
class PieceBuilder final : llvm::ValueMaterializer {
 public:
  explicit PieceBuilder(llvm::LLVMContext& context) : module_("", context) {}

  void define(const llvm::GlobalObject& original) {
    symbols_.push_back(original.getName().str());
    llvm::Value* copy = llvm::MapValue(&original, copies_, llvm::RF_None, nullptr, this);
    if (const auto* function = llvm::dyn_cast<llvm::Function>(&original)) {
      copy_body(*function, *llvm::cast<llvm::Function>(copy));
    } else {
      const llvm::Constant* value = llvm::cast<llvm::GlobalVariable>(original).getInitializer();
      llvm::cast<llvm::GlobalVariable>(copy)->setInitializer(
          llvm::MapValue(value, copies_, llvm::RF_None, nullptr, this));
    }
  }

  Piece finish() {
    for (llvm::Function& function : module_) drop_target_attributes(function);
    for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module_.named_metadata())) node.eraseFromParent();
    if (llvm::verifyModule(module_, &llvm::errs())) throw std::runtime_error(symbols_.front() + " is not valid IR");
    Piece piece{symbols_, {}};
    llvm::raw_string_ostream out(piece.bitcode);
    llvm::WriteBitcodeToFile(module_, out);
    return piece;
  }

 private:
  llvm::Value* materialize(llvm::Value* value) override {
    if (const auto* function = llvm::dyn_cast<llvm::Function>(value)) {
      auto* copy = llvm::Function::Create(function->getFunctionType(), llvm::GlobalValue::ExternalLinkage,
                                          function->getName(), module_);
      copy->copyAttributesFrom(function);
      return copy;
    }
    if (const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(value)) {
      auto* copy = new llvm::GlobalVariable(module_, table->getValueType(), table->isConstant(),
                                            llvm::GlobalValue::ExternalLinkage, nullptr, table->getName(), nullptr,
                                            llvm::GlobalValue::NotThreadLocal, table->getAddressSpace());
      copy->copyAttributesFrom(table);
      return copy;
    }
    return nullptr;
  }

  void copy_body(const llvm::Function& from, llvm::Function& to) {
    for (const llvm::Argument& argument : from.args()) copies_[&argument] = to.getArg(argument.getArgNo());
    llvm::SmallVector<llvm::ReturnInst*> returns;
    llvm::CloneFunctionInto(&to, &from, copies_, llvm::CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                            nullptr, this);
  }

  llvm::Module module_;
  llvm::ValueToValueMapTy copies_;
  std::vector<std::string> symbols_;
};

}  // namespace

std::vector<Piece> split(const llvm::Module& module) {
  std::map<llvm::StringRef, std::vector<const llvm::GlobalObject*>> by_name;
  for (const llvm::GlobalObject& object : module.global_objects()) {
    if (!object.isDeclaration()) by_name[split_mangled(object.getName()).name].push_back(&object);
  }
  std::vector<Piece> pieces;
  for (const auto& [name, overloads] : by_name) {
    for (size_t first = 0; first < overloads.size(); first += kMostOverloadsPerPiece) {
      PieceBuilder builder(module.getContext());
      for (const auto* overload : llvm::ArrayRef(overloads).drop_front(first).take_front(kMostOverloadsPerPiece)) {
        builder.define(*overload);
      }
      pieces.push_back(builder.finish());
    }
  }
  return pieces;
}

}  // namespace claro::compiler
