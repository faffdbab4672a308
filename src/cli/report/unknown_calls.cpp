#include "cli/report/unknown_calls.h"

#include <algorithm>

#include "layer/call_schema.h"

namespace claro::cli::report {

bool is_unknown_call(const Timeline& timeline, std::string_view name) {
  // The tracer does not know every driver's form of it.
  if (name == "clEnqueueCommandBufferKHR") return std::ranges::count(timeline.names.all(), Timeline::kReplay) == 0;
  return std::ranges::none_of(layer::kCallSchemas, [&](auto* call) { return call->name == name; });
}

std::vector<bool> unknown_enqueues(const Timeline& timeline) {
  std::vector<bool> found(timeline.names.all().size());
  for (Index name = 0; name < found.size(); ++name)
    found[name] = timeline.names[name].starts_with("clEnqueue") && is_unknown_call(timeline, timeline.names[name]);
  return found;
}

}  // namespace claro::cli::report
