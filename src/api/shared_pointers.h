#pragma once

// Which memory the plain pointers of a call mean, where a context has more than the host's.

#include "runtime/queue.h"

namespace claro::api {

enum class Runs : bool { now, when_replayed };

/// Fits a copy or a fill to where its pointers lead. Throws if it could not get there from `queue`.
void locate_shared_memory(runtime::Work& work, const runtime::Queue& queue, Runs when);

/// Throws if `pointer`, which `what` names, is in a device allocation that `device` cannot reach. A null `device`
/// stands for the host and all of the context's.
void require_reach(const runtime::Context& context, const runtime::Device* device, const void* pointer,
                   const std::function<std::string()>& what);

}  // namespace claro::api
