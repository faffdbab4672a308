#include "cli/trace/collector.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/run/report.h"
#include "cli/run/system_call.h"
#include "layer/call_schema.h"

namespace claro::cli {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;

constexpr milliseconds kPeriod{10}, kLongestTurn{50}, kSweepPeriod{250};

std::shared_ptr<layer::SessionPage> open_session(const fs::path& folder, const trace::Header& header, bool occupancy) {
  fs::create_directory(folder / layer::kStreamFolder);
  fs::create_directory(folder / layer::kBinaryFolder);
  const FileDescriptor file = create_shared_file(folder / layer::kSessionFile, sizeof(layer::SessionPage));
  auto session = std::static_pointer_cast<layer::SessionPage>(map_shared(file, sizeof(layer::SessionPage)));
  checked(session ? 0 : -1, kNoTemporaryFile);
  session->uses_cycle_counter = cycle_counter_is_reliable();
  session->wants_binaries = occupancy;
  for (size_t call = 0; call < layer::kCallSchemas.size(); ++call)
    session->skipped_calls[call] = std::ranges::count(header.skipped_calls, layer::kCallSchemas[call]->name) != 0;
  return session;
}

}  // namespace

void yield_to_program() {
  constexpr int kNiceness = 10;  // about a tenth of a processor that the program wants too
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);
}

Collector::Collector(const fs::path& folder, TraceFile& file, trace::Header header, bool occupancy)
    : streams_folder_(folder / layer::kStreamFolder),
      file_(file),
      session_(open_session(folder, header, occupancy)),
      transcriber_(file, *session_, folder / layer::kBinaryFolder, header.kernel_filter) {
  header.version = trace::kFormatVersion;
  header.release = CLARO_VERSION;
  header.epoch_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  file_.add_metadata(header);
  collect();
}

void Collector::find_streams() {
  if (const uint64_t made = session_->streams_made; std::exchange(streams_seen_, made) == made) return;
  std::error_code error;  // the program may have removed the folder
  for (fs::directory_iterator entry(streams_folder_, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || streams_.contains(name)) continue;
    StreamReader stream(entry->path());
    if (!stream) continue;
    transcriber_.introduce(stream.header());
    streams_.emplace(name, std::move(stream));
  }
}

bool Collector::drain(Clock::time_point deadline) {
  const auto read = [&](StreamReader& stream) {
    return stream.read(buffer_, [&](std::string_view record) { transcriber_.add(stream.header(), record); });
  };
  // Whatever lies before these marks refers only to definitions that can be read after them.
  find_streams();
  for (auto& [name, stream] : streams_) stream.mark();
  find_streams();
  for (auto& [name, stream] : streams_) {
    if (!stream.header().holds_definitions) continue;
    for (stream.mark(); !read(stream);) {
    }
  }
  bool done = false;
  while (!done && !file_.has_failed() && Clock::now() < deadline) {
    done = true;
    for (auto& [name, stream] : streams_) done &= read(stream);
  }
  return done;
}

milliseconds Collector::collect() {
  const bool done = file_.has_failed() || drain(Clock::now() + kLongestTurn);
  file_.flush();
  if (file_.has_failed()) session_->stopped = true;
  if (Clock::now() > next_sweep_) {
    for (auto stream = streams_.begin(); stream != streams_.end();)
      stream = stream->second.retire() ? streams_.erase(stream) : std::next(stream);
    next_sweep_ = Clock::now() + kSweepPeriod;
  }
  return done ? kPeriod : milliseconds(0);
}

void Collector::finish(trace::Ending ending) {
  session_->stopped = true;
  drain(Clock::time_point::max());
  file_.flush();
  if (!file_.has_failed()) transcriber_.finish();
  ending.lost_records = session_->lost_records;
  if (ending.lost_records != 0)
    print_notice(cat(ending.lost_records, " records were lost, for want of room in the temporary folder"));
  file_.add_metadata(ending);
  file_.close();
}

}  // namespace claro::cli
