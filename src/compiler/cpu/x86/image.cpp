#include "compiler/cpu/x86/image.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstring>
#include <map>
#include <stdexcept>

#include "compiler/cpu/x86/code_generator.h"
#include "compiler/cpu/x86/debug_object.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace llvm::object;

class Linker {
 public:
  explicit Linker(const ObjectFile& object) : object_(object) {}

  abi::CpuCode link(StringRef entry, const std::optional<abi::LineTable>& lines) && {
    for (const ELFSectionRef section : object_.sections())
      if (section.getFlags() & ELF::SHF_ALLOC) place(section);
    for (const SectionRef section : object_.sections()) {
      if (cantFail(section.getName()) == ".stack_sizes") add_frames(cantFail(section.getContents()));
      const section_iterator patched = cantFail(section.getRelocatedSection());
      if (patched == object_.section_end() || !section_starts_.contains(*patched)) continue;
      for (const ELFRelocationRef relocation : section.relocations()) apply(relocation, section_starts_.at(*patched));
    }
    for (const SymbolRef symbol : object_.symbols())
      if (cantFail(symbol.getName()) == entry) code_.entry = *defined_at(symbol);
    if (lines) code_.debug = make_debug_tables(object_, section_starts_, *lines);
    return std::move(code_);
  }

 private:
  uint64_t append(StringRef bytes, Align alignment) {
    const uint64_t start = alignTo(code_.image.size(), alignment);
    code_.image.resize(start);
    code_.image += bytes;
    return start;
  }

  void place(const ELFSectionRef& section) {
    const std::string zeros(section.isBSS() ? section.getSize() : 0, '\0');
    section_starts_[section] =
        append(section.isBSS() ? StringRef(zeros) : cantFail(section.getContents()), section.getAlignment());
  }

  /// The sum of all frames bounds the stack, as long as no function is entered twice.
  void add_frames(StringRef entries) {
    constexpr uint64_t kUnlistedBytes = 2 * abi::kMaxAlignment;  // the return address, realignment and the red zone
    const DataExtractor reader(entries, /*IsLittleEndian=*/true, sizeof(uint64_t));
    for (uint64_t at = 0; at < entries.size();) {
      at += sizeof(uint64_t);  // the function's address
      code_.stack_bytes += reader.getULEB128(&at) + kUnlistedBytes;
    }
  }

  std::optional<uint64_t> defined_at(const SymbolRef& symbol) const {
    const section_iterator section = cantFail(symbol.getSection());
    if (section == object_.section_end()) return std::nullopt;
    return section_starts_.at(*section) + cantFail(symbol.getValue());
  }

  /// Where the symbol is, or for an import, a stub that jumps to it.
  uint64_t address_of(const SymbolRef& symbol) {
    if (const std::optional<uint64_t> address = defined_at(symbol)) return *address;
    const StringRef name = cantFail(symbol.getName());
    const auto [stub, is_new] = stubs_.try_emplace(name);
    if (is_new) {
      // jmp *2(%rip), two bytes of int3, and the slot that it reads.
      stub->second = append(StringRef("\xff\x25\x02\0\0\0\xcc\xcc\0\0\0\0\0\0\0\0", 16), Align(16));
      code_.imports.push_back({name.str(), stub->second + 8});
    }
    return stub->second;
  }

  void write(uint64_t at, std::integral auto value) { std::memcpy(&code_.image[at], &value, sizeof value); }

  void write_pointer(uint64_t at, uint64_t target) {
    write(at, target);
    code_.rebases.push_back(at);
  }

  void apply(const ELFRelocationRef& relocation, uint64_t section_start) {
    const uint64_t at = section_start + relocation.getOffset(), addend = cantFail(relocation.getAddend());
    const uint64_t target = address_of(*relocation.getSymbol());
    switch (relocation.getType()) {
      case ELF::R_X86_64_PC32:
      case ELF::R_X86_64_PLT32:
        return write(at, static_cast<uint32_t>(target + addend - at));
      case ELF::R_X86_64_64:
        return write_pointer(at, target + addend);
      case ELF::R_X86_64_GOTPCREL:
      case ELF::R_X86_64_GOTPCRELX:
      case ELF::R_X86_64_REX_GOTPCRELX: {
        const uint64_t slot = append(std::string(8, '\0'), Align(8));
        write_pointer(slot, target);
        return write(at, static_cast<uint32_t>(slot + addend - at));
      }
      default:
        throw std::runtime_error(cat("the generated code needs unsupported relocation type ", relocation.getType()));
    }
  }

  const ObjectFile& object_;
  std::map<SectionRef, uint64_t> section_starts_;
  StringMap<uint64_t> stubs_;
  abi::CpuCode code_;
};

}  // namespace

std::string make_assembly(const Module& module, TargetMachine& machine) {
  // Generating code changes the module.
  return generate_x86(*CloneModule(module), machine, CodeGenFileType::AssemblyFile).str().str();
}

abi::CpuCode make_image(Function& entry, TargetMachine& machine, const std::optional<abi::LineTable>& lines) {
  machine.Options.EmitStackSizeSection = true;
  // The program's own `floor` or `memset` must not take the calls that the code generator adds.
  for (GlobalObject& global : entry.getParent()->global_objects())
    if (global.hasInternalLinkage()) global.setLinkage(GlobalValue::PrivateLinkage);
  const SmallString<0> bytes = generate_x86(*entry.getParent(), machine, CodeGenFileType::ObjectFile);
  const auto object = cantFail(ObjectFile::createELFObjectFile(MemoryBufferRef(bytes, "kernel")));
  return Linker(*object).link(entry.getName(), lines);
}

}  // namespace claro::compiler
