#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace claro::compiler {

/// What a work-item runs from the kernel's start or from one barrier until the next barrier or its return.
struct Region {
  llvm::Function* function;  ///< with the item function's parameters
  llvm::SmallVector<unsigned, 2> successors;
  bool may_return = false;
  llvm::AttributeList barrier;  ///< of the call that it follows
};

struct Regions {
  /// The first is the kernel's start. On reaching a barrier, a region stores the index of the region that follows as
  /// an i32 at the start of its carried_out block; on returning, it stores nothing.
  std::vector<Region> list;
  uint64_t carried_bytes = 0;
  uint64_t private_bytes = 0;  ///< per vector
  /// Where work-items may wait at different barriers, a region instead sets the bit of the one that follows, in an
  /// integer as wide as this. Its own bits are those of the regions that wait until no other has work-items.
  std::optional<llvm::APInt> held;
};

/// The first instruction of `item`, and those that follow its barriers.
llvm::SmallVector<llvm::Instruction*> region_starts(llvm::Function& item);
/// From `first` to the next barriers.
llvm::SmallVector<llvm::Instruction*> region_from(llvm::Instruction* first);

/// Emits code where a work-item leaves a region. It gets the region that the work-item goes on to, or 0.
using NoteArrival = llvm::function_ref<void(llvm::IRBuilder<>&, unsigned region)>;

/// Cuts an item function at its barriers. Code that several regions reach is copied into each, so this is right for
/// any control flow.
/// Expects: no alloca; the width chosen.  Guarantees: no barrier. With barriers, `item` is left unused and spoilt.
/// `note_arrival` is used if work-items may not all meet. Those that wait at another barrier than the group passes then
/// go no further.
Regions split_at_barriers(llvm::Function& item, NoteArrival note_arrival = nullptr);

}  // namespace claro::compiler
