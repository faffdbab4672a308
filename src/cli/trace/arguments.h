#pragma once

#include "layer/call_schema.h"
#include "layer/trace_protocol.h"
#include "trace/json_writer.h"

namespace claro::cli {

/// Writes a member for each parameter, and then "result". `tail` is what follows the record.
void write_arguments(trace::JsonWriter& json, const layer::CallSchema& schema, const layer::CallRecord& call,
                     std::string_view tail);

}  // namespace claro::cli
