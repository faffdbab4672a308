// claro-pack-builtins ARCHIVE LIBCLC BITCODE...: packs the compiled built-ins, and what they use of libclc, into the
// archive that the compiler embeds.

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <fstream>
#include <map>
#include <span>
#include <stdexcept>

#include "compiler/common/primitive_calls.h"
#include "compiler/library/archive.h"
#include "compiler/library/packer/call_graph.h"
#include "compiler/library/packer/libclc.h"
#include "compiler/library/packer/split.h"

namespace claro::compiler {
namespace {

/// The intrinsics that every back end turns into instructions. Others, such as llvm.sin, would call the C library.
bool is_portable_intrinsic(llvm::StringRef symbol) {
  static const llvm::StringSet<> portable = {
      "abs",      "assume", "bitreverse", "bswap",      "ceil",   "copysign",   "ctlz",    "ctpop",
      "cttz",     "fabs",   "floor",      "fma",        "fshl",   "fshr",       "fmuladd", "is",
      "lifetime", "rint",   "maxnum",     "maximumnum", "minnum", "minimumnum", "sadd",    "smax",
      "smin",     "sqrt",   "ssub",       "trunc",      "uadd",   "umax",       "umin",    "usub"};
  return symbol.consume_front("llvm.") && portable.contains(symbol.split('.').first);
}

class Packer {
 public:
  void add(llvm::Module& module) {
    graph_.add(module);
    for (const llvm::Function& function : module) {
      if (function.isDeclaration() && !function.use_empty()) called_.insert(function.getName());
      for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        if (instruction.getOpcode() == llvm::Instruction::FRem) {
          throw std::runtime_error(function.getName().str() + " uses frem, which calls the C library");
        }
      }
    }
    for (const Piece& piece : split(module)) {
      const ArchiveRange bitcode = append(piece.bitcode);
      for (const std::string& symbol : piece.symbols) {
        if (!modules_.emplace(symbol, bitcode).second) throw std::runtime_error(symbol + " is defined twice");
      }
    }
  }

  const llvm::StringSet<>& called() const { return called_; }

  void write(const std::string& path) {
    check_complete();
    const ArchiveHeader header{static_cast<uint32_t>(modules_.size())};
    const uint32_t index_size = sizeof header + modules_.size() * sizeof(ArchiveEntry);
    std::ofstream out(path, std::ios::binary);
    out.write(reinterpret_cast<const char*>(&header), sizeof header);
    for (const auto& [symbol, module] : modules_) {
      ArchiveEntry entry{append(symbol), module, graph_.properties_of(symbol)};
      entry.symbol.offset += index_size;
      entry.module.offset += index_size;
      out.write(reinterpret_cast<const char*>(&entry), sizeof entry);
    }
    if (!(out << contents_).flush()) throw std::runtime_error("cannot write " + path);
  }

 private:
  ArchiveRange append(const std::string& bytes) {
    const ArchiveRange range{static_cast<uint32_t>(contents_.size()), static_cast<uint32_t>(bytes.size())};
    contents_ += bytes;
    return range;
  }

  void check_complete() const {
    std::string missing;
    for (const llvm::StringRef symbol : called_.keys()) {
      if (modules_.contains(symbol.str()) || is_primitive(symbol) || is_portable_intrinsic(symbol)) continue;
      missing += " " + symbol.str();
    }
    if (!missing.empty()) throw std::runtime_error("the built-ins call what no back end supplies:" + missing);
  }

  LibraryCallGraph graph_;
  llvm::StringSet<> called_;
  std::map<std::string, ArchiveRange> modules_;  // by symbol; ranges count from the start of contents_
  std::string contents_;
};

std::unique_ptr<llvm::Module> checked(std::unique_ptr<llvm::Module> module, const llvm::SMDiagnostic& error) {
  if (!module) throw std::runtime_error((error.getFilename() + ": " + error.getMessage()).str());
  return module;
}

void pack(const char* archive, const char* libclc, std::span<char*> bitcode_files) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  Packer packer;
  for (const char* file : bitcode_files) packer.add(*checked(llvm::parseIRFile(file, error, context), error));
  packer.add(*import_libclc(checked(llvm::getLazyIRFileModule(libclc, error, context), error), packer.called()));
  packer.write(archive);
}

}  // namespace
}  // namespace claro::compiler

int main(int argc, char** argv) {
  if (argc < 4) {
    llvm::errs() << "usage: claro-pack-builtins ARCHIVE LIBCLC BITCODE...\n";
    return 2;
  }
  try {
    claro::compiler::pack(argv[1], argv[2], {argv + 3, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    llvm::errs() << "claro-pack-builtins: " << error.what() << "\n";
    return 1;
  }
}
