#pragma once

// Watches the pointers that the program has unmapped. That is possible on a CPU, where they point into the buffer: any
// other driver may give the memory back to the heap.

#include <deque>

#include "layer/order/pending_transfers.h"

namespace claro::layer {

/// The tracker's lock guards it.
class ClosedMappings {
 public:
  /// `memory` is the buffer or sub-buffer that was mapped.
  void add(cl_mem memory, const std::shared_ptr<Storage>& storage, const OpenMapping& mapping, const Origin& unmap,
           Outbox& outbox);
  void drop(cl_mem memory);
  void drop(const Storage& storage);

  /// Call it before the driver gets the command.
  void make_way_for(const Command& command, Outbox& outbox);
  /// Sets the traps again on buffers that the driver is done with.
  void renew_traps(const PendingTransfers& transfers, Outbox& outbox);

 private:
  struct Closed {
    cl_mem memory;
    std::shared_ptr<Storage> storage;
    Region addresses, pages;  ///< the pages are those of the whole buffer
    Origin unmap;
    uint64_t thread;
    std::unique_ptr<Trap> trap;
    uint32_t times_guarded = 0;
  };

  std::deque<Closed> closed_;
};

}  // namespace claro::layer
