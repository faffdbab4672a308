#pragma once

// The layer's end of trace_protocol.h. Nothing here fails: a record that cannot be written is counted as lost.

#include <functional>
#include <string>
#include <string_view>

#include "layer/call.h"
#include "layer/trace_protocol.h"

namespace claro::layer {

/// What lies beneath the tracer.
extern Dispatch untraced;

/// Null unless `join_session` has succeeded.
extern SessionPage* session;

/// False if no `claro trace` is listening.
bool join_session();

inline uint64_t ticks() { return read_ticks(*session); }

/// Unique among the processes of the session.
uint64_t new_id() noexcept;

/// Appends to this thread's stream. `header` starts a record of `header.bytes`, in memory padded to a multiple of 8.
void write_record(const RecordHeader& header) noexcept;
/// The same for a structure that starts with `header`, and text that follows it.
void write_record(const RecordHeader& header, std::string_view tail);

/// Writes `json(id)` and returns the new id, unless `json(0)` has been seen before and so has an id.
uint32_t define(RecordKind kind, const std::function<std::string(uint32_t)>& json);

/// Puts a file in kBinaryFolder.
bool store_binary(const std::string& name, std::string_view contents);

}  // namespace claro::layer
