#include "cli/trace/transcriber.h"

#include <cmath>

#include "cli/trace/arguments.h"
#include "layer/patterns.h"
#include "support/text.h"
#include "trace/json_reader.h"
#include "trace/resources.h"

namespace claro::cli {
namespace {

using layer::kCallSchemas, layer::RecordKind;
using trace::JsonWriter;

/// Above the id of any thread.
constexpr int kFirstTrack = 10'000'000;
constexpr size_t kMostRows = 64;
constexpr std::string_view kEnqueue = "clEnqueue";

/// Zeros for what the bytes lack.
template <class Record>
Record head_of(std::string_view bytes) {
  Record record{};
  bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

template <class Record>
std::string_view tail_of(std::string_view bytes) {
  return bytes.substr(std::min(bytes.size(), sizeof(Record)));
}

std::string text_of(const std::array<char, 64>& field) { return {field.begin(), std::ranges::find(field, '\0')}; }

void write_range(JsonWriter& json, size_t dimensions, const uint64_t* global, const uint64_t* local,
                 const abi::LaunchFacts& facts) {
  const auto sizes = [&](const uint64_t* values) { return std::span(values, std::min<size_t>(dimensions, 3)); };
  json.member("global", sizes(global));
  if (local[0] != 0)
    json.member("local", sizes(local));
  else if (facts.local_size[0] != 0)
    json.member("chosen_local", sizes(facts.local_size));
  if (facts.vector_width != 0) {
    json.member("vector_width", facts.vector_width).member("lane_use", std::round(facts.lane_use * 1e4) / 1e4);
    json.member("busy_workers", facts.busy_workers).member("workers", facts.workers);
    if (facts.ignores_groups) json.member("ignores_groups", true);
  }
  if (facts.registers != 0) json.member("registers", facts.registers).member("shared_bytes", facts.shared_bytes);
}

}  // namespace

Transcriber::Transcriber(TraceFile& file, const layer::SessionPage& session, std::filesystem::path binaries,
                         std::vector<std::string> kernel_filter)
    : file_(file),
      session_(session),
      clock_(session),
      binaries_(std::move(binaries)),
      kernel_filter_(std::move(kernel_filter)),
      unused_patterns_(kernel_filter_) {}

void Transcriber::introduce(const layer::StreamHeader& stream) {
  trace::Process process{text_of(stream.program)};
  if (stream.rank >= 0) {
    process.rank = stream.rank;
    process.name += cat(" (rank ", stream.rank, ')');
  }
  file_.add_metadata(process, stream.process);
  if (!stream.holds_definitions)
    file_.add_metadata(trace::Track{text_of(stream.thread_name)}, stream.process, stream.thread);
}

void Transcriber::add(const layer::StreamHeader& stream, std::string_view record) {
  const auto header = head_of<layer::RecordHeader>(record);
  if (header.call >= kCallSchemas.size()) return;
  const std::string_view json = tail_of<layer::RecordHeader>(record);
  const auto keep = [&](const auto& definition, auto& known) {
    file_.add_metadata(definition, stream.process);
    known[definition.id] = definition;
  };
  try {
    switch (header.kind) {
      case RecordKind::call:
        return add_call(stream, record);
      case RecordKind::unknown_call:
        return add_unknown_call(stream, head_of<layer::CallRecord>(record), tail_of<layer::CallRecord>(record));
      case RecordKind::command:
        return take_command(stream.process, head_of<layer::CommandRecord>(record));
      case RecordKind::child:
        return add_child(stream, head_of<layer::ChildRecord>(record), tail_of<layer::ChildRecord>(record));
      case RecordKind::build:
        return add_build(stream, head_of<layer::BuildRecord>(record), tail_of<layer::BuildRecord>(record));
      case RecordKind::device:
        return keep(trace::from_json<trace::Device>(json), devices_);
      case RecordKind::queue: {
        const auto queue = trace::from_json<trace::Queue>(json);
        keep(queue, queues_);
        tracks_of(stream.process, queue.id);  // queues are numbered in the order of their making
        return;
      }
      case RecordKind::kernel:
        return add_kernel(stream.process, trace::from_json<trace::Kernel>(json));
    }
  } catch (const trace::MalformedJson&) {
    return;
  }
}

JsonWriter& Transcriber::begin_span(std::string_view category, int process, int track, int64_t start,
                                    int64_t duration) {
  JsonWriter& json = file_.begin_event().raw(R"("ph":"X","cat":")").raw(category).raw(R"(","pid":)").value(process);
  return json.raw(R"(,"tid":)")
      .value(track)
      .raw(R"(,"ts":)")
      .microseconds(start)
      .raw(R"(,"dur":)")
      .microseconds(duration);
}

void Transcriber::add_call(const layer::StreamHeader& stream, std::string_view bytes) {
  const auto call = head_of<layer::CallRecord>(bytes);
  const layer::CallSchema& schema = *kCallSchemas[call.header.call];
  const auto kernel = call.kernel != 0 ? kernels_.find(call.kernel) : kernels_.end();
  const int64_t start = clock_.from_ticks(call.start);
  JsonWriter& json = begin_span("call", stream.process, stream.thread, start,
                                std::max<int64_t>(clock_.from_ticks(call.end) - start, 0));
  json.raw(R"(,"name":")").raw(schema.name).raw("\"");
  if (call.command != 0 && (kernel == kernels_.end() || kernel->second.wanted))
    json.raw(R"(,"bind_id":)").value(call.command).raw(R"(,"flow_out":true)");
  json.raw(R"(,"args":{)");
  if (call.status != CL_SUCCESS) json.member("error", call.status);
  if (kernel != kernels_.end()) json.key("kernel_name").raw(kernel->second.quoted_name);
  write_arguments(json, schema, call, tail_of<layer::CallRecord>(bytes));
  json.raw("}");
  file_.end_event();
}

void Transcriber::add_unknown_call(const layer::StreamHeader& stream, const layer::CallRecord& call,
                                   std::string_view name) {
  const int64_t start = clock_.from_ticks(call.start);
  begin_span("call", stream.process, stream.thread, start, std::max<int64_t>(clock_.from_ticks(call.end) - start, 0))
      .member("name", name)
      .raw(R"(,"args":{})");
  file_.end_event();
}

Transcriber::QueueTracks& Transcriber::tracks_of(int process, trace::Id queue) {
  const auto [place, is_new] = tracks_.try_emplace({process, queue});
  if (is_new) {
    const auto number = std::distance(tracks_.lower_bound({process, 0}), tracks_.lower_bound({process + 1, 0}));
    place->second.name = cat("Queue ", number, ": ", devices_[queues_[queue].device].name);
  }
  return place->second;
}

int Transcriber::new_track(int process, const std::string& name) {
  const int track = kFirstTrack + tracks_made_++;
  file_.add_metadata(trace::Track{name}, process, track);
  return track;
}

int Transcriber::row_for(int process, QueueTracks& queue, int64_t start, int64_t end) {
  auto row = std::ranges::find_if(queue.rows, [&](const auto& each) { return each.free_from <= start; });
  if (row == queue.rows.end() && queue.rows.size() < kMostRows)
    row = queue.rows.insert(row, {new_track(process, queue.name), 0});
  if (row == queue.rows.end()) --row;
  row->free_from = end;
  return row->track;
}

void Transcriber::take_command(int process, const layer::CommandRecord& command) {
  if (command.progress != layer::Progress::ended && late_commands_.erase(command.id) == 0)
    late_commands_[command.id] = {process, command};
  if (command.progress != layer::Progress::overdue) add_command(process, command);
}

void Transcriber::add_command(int process, const layer::CommandRecord& command) {
  const std::string_view call = kCallSchemas[command.header.call]->name;
  const bool is_launch = command.dimensions != 0;
  const auto kernel = kernels_.find(command.kernel);
  if (!call.starts_with(kEnqueue) || (kernel != kernels_.end() && !kernel->second.wanted)) return;

  QueueTracks& queue = tracks_of(process, command.queue);
  const int64_t call_start = clock_.from_ticks(command.call_start), call_end = clock_.from_ticks(command.call_end);
  auto [queued, submitted, started, ended] = command.times;
  const bool timed = command.timed && started != 0 && ended >= started;
  int64_t start = call_end, end = call_end, offset = 0;
  if (timed) {
    // Some drivers leave the earlier stamps at 0, or take them from another clock.
    if (submitted == 0 || submitted > started) submitted = started;
    if (queued == 0 || queued > submitted) queued = submitted;
    offset = queue.clock.offset(call_start, queued == command.times[0] ? call_end : INT64_MAX / 2, queued,
                                clock_.from_monotonic(0));
    // A new estimate of the offset must not make a command overlap the one that it followed.
    if (!queue.rows.empty() && started >= queue.last_end_on_device)
      offset = std::max<int64_t>(offset, queue.rows.front().free_from - started);
    queue.last_end_on_device = std::max(queue.last_end_on_device, ended);
    start = started + offset;
    end = ended + offset;
  } else if (!queue.rows.empty() && !queue.has_unfinished) {
    start = end = std::max(start, queue.rows.front().free_from);
  }
  const bool is_unfinished = command.progress == layer::Progress::overdue;
  queue.has_unfinished |= is_unfinished;
  if (is_unfinished) end = std::max(start, clock_.from_ticks(layer::read_ticks(session_)));

  const int track = row_for(process, queue, start, end);
  JsonWriter& json = begin_span(is_launch            ? "kernel"
                                : command.bytes != 0 ? "transfer"
                                                     : "command",
                                process, track, start, end - start);
  if (kernel != kernels_.end())
    json.key("name").raw(kernel->second.quoted_name);
  else
    json.member("name", call.substr(kEnqueue.size()));
  json.raw(R"(,"bind_id":)").value(command.id).raw(R"(,"flow_in":true,"args":{)");
  if (timed) json.key("queued").microseconds(queued + offset).key("submitted").microseconds(submitted + offset);
  json.member("queue", command.queue);
  if (command.status != CL_COMPLETE) json.member("error", command.status);
  if (command.bytes != 0) json.member("bytes", command.bytes);
  if (is_unfinished) json.member("unfinished", true);
  if (command.blocking) json.member("blocking", true);
  if (is_launch)
    write_range(json.member("kernel", command.kernel), command.dimensions, command.global.data(), command.local.data(),
                command.facts);
  json.raw("}");
  file_.end_event();
}

void Transcriber::add_child(const layer::StreamHeader& stream, const layer::ChildRecord& child, std::string_view name) {
  if (const auto root = kernels_.find(child.root_kernel); root != kernels_.end() && !root->second.wanted) return;
  const abi::ChildFacts& facts = child.facts;
  QueueTracks& queue = tracks_of(stream.process, child.queue);
  if (queue.rows.empty()) row_for(stream.process, queue, 0, 0);  // so that the parents' track comes first
  int& track = queue.children[stream.thread];
  if (track == 0) track = new_track(stream.process, cat("Children of ", queue.name));
  JsonWriter& json =
      begin_span("child", stream.process, track, clock_.from_monotonic(facts.started), facts.ended - facts.started);
  json.member("name", name).raw(R"(,"args":{)").member("root", child.root).member("number", facts.number);
  json.member("parent", facts.parent).member("queue", child.queue);
  write_range(json, facts.dimensions, facts.global_size, facts.launch.local_size, facts.launch);
  json.raw("}");
  file_.end_event();
}

void Transcriber::add_build(const layer::StreamHeader& stream, const layer::BuildRecord& build, std::string_view json) {
  const auto content = trace::from_json<trace::Build>(json);
  const int64_t start = clock_.from_ticks(build.start);
  begin_span("build", stream.process, stream.thread, start, clock_.from_ticks(build.end) - start)
      .member("name", kCallSchemas[build.header.call]->name.substr(2))
      .member("args", content);
  file_.end_event();
}

void Transcriber::add_kernel(int process, const trace::Kernel& kernel) {
  const bool wanted = layer::filter_keeps(kernel_filter_, kernel.name);
  kernels_[kernel.id] = {trace::to_json(kernel.name), wanted};
  if (!wanted) return;
  std::erase_if(unused_patterns_, [&](const std::string& pattern) { return layer::matches(pattern, kernel.name); });
  file_.add_metadata(kernel, process);
  const trace::Device& device = devices_[kernel.device];
  if (device.model.empty() || device.platform == trace::kClaroPlatform) return;
  if (!kernel.binary.empty() && device.model == trace::kNvidiaModel)
    return nvidia_kernels_.push_back({binaries_ / kernel.binary, device.name, kernel.name, kernel.id});

  trace::Resources resources{.problem = session_.wants_binaries
                                            ? "the program's binary, which gives the register count, could not be read"
                                            : "--no-occupancy left out the register count"};
  if (!kernel.binary.empty())
    resources = trace::read_amd_binary(read_file(binaries_ / kernel.binary).value_or(""), kernel.name);
  resources.kernel = kernel.id;
  file_.add_metadata(resources, process);
}

void Transcriber::finish() {
  for (const auto& [id, late] : late_commands_)
    if (late.second.progress == layer::Progress::overdue) add_command(late.first, late.second);
  for (const trace::Resources& resources : find_nvidia_registers(nvidia_kernels_)) file_.add_metadata(resources);
}

}  // namespace claro::cli
