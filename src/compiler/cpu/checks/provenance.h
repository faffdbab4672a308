#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "abi/cpu_kernel.h"
#include "compiler/cpu/checks/check_builder.h"
#include "compiler/cpu/checks/tables.h"

namespace claro::compiler {

/// The object that a pointer was derived from, and where in it the pointer is. All but `object` have 64 bits.
struct Reach {
  llvm::Value *object, *start, *offset, *bytes, *writable_bytes;
  llvm::Value* watch;  ///< the address of its abi::Watch
};

/// Follows pointers through arithmetic, phis and selects to their arguments and variables. The device is asked about
/// one that comes from memory.
class Provenance {
 public:
  Provenance(llvm::Function& function, CheckBuilder& builder, const abi::CpuVariant& variant, Tables& tables)
      : function_(function), builder_(builder), variant_(variant), tables_(tables) {}

  /// The values are available wherever the pointer is. The builder stays where it was.
  Reach of(llvm::Value* pointer);

  /// Fills in what follows each pointer among the arguments.
  void pass_to_callee(llvm::CallInst& call);

  /// Whether `pointer` is the start of an object of at most abi::kSmallBufferBytes.
  bool starts_small_object(llvm::Value* pointer);

  /// Whether it is one of the conversions of a pointer to an integer that were added here.
  [[nodiscard]] bool took_address(const llvm::Value& value) const { return addresses_.contains(&value); }

 private:
  void move_behind(llvm::Value* value);
  llvm::Value* address_of(llvm::Value* pointer);
  llvm::Value* idle_watch() { return builder_.header_word(offsetof(abi::CheckHeader, idle_watch)); }
  Reach derive(llvm::Value* pointer);
  Reach of_phi(llvm::PHINode& phi);
  Reach of_variable(abi::MemoryObject::Kind kind, llvm::StringRef symbol, llvm::Value* start, uint64_t bytes);
  std::optional<Reach> of_argument(llvm::Argument& parameter);
  Reach look_up(llvm::Value* pointer);

  llvm::Function& function_;
  CheckBuilder& builder_;
  const abi::CpuVariant& variant_;
  Tables& tables_;
  llvm::DenseMap<llvm::Value*, Reach> known_;
  llvm::SmallPtrSet<const llvm::Value*, 16> addresses_;
};

/// The argument that an item function's `parameter` passes, if it does.
const abi::ArgumentInfo* argument_of(const llvm::Argument& parameter, const abi::KernelInfo& kernel);
/// The number of the argument whose memory `parameter` points to, if there is one: a pointer's, or an image's pixels.
std::optional<uint32_t> watched_argument(const llvm::Argument& parameter, const abi::KernelInfo& kernel);

}  // namespace claro::compiler
