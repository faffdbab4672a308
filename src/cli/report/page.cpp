// The page holds its data deflated and in base64, so nothing from the traced program is ever parsed as HTML.

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <span>
#include <utility>

#include "cli/report/formats.h"
#include "support/text.h"
#include "trace/json_writer.h"

namespace claro::cli::report {
namespace {

constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kDataPlace = "<!-- data -->";
constexpr size_t kMostCurves = 500, kMostLanes = 64;
constexpr uint8_t kFailedBit = 8, kUntimedBit = 16;

/// Writes one named block of data as an element of the page.
class Block {
 public:
  Block(std::ostream& out, std::string_view name) : out_(out) {
    if (deflateInit(&stream_, Z_BEST_SPEED) != Z_OK) throw std::bad_alloc();
    out_ << R"(<script type="application/octet-stream" id="data-)" << name << "\">";
  }
  ~Block() { deflateEnd(&stream_); }
  Block(const Block&) = delete;

  Block& add(std::string_view bytes, int flush = Z_NO_FLUSH) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = bytes.size();
    do {
      stream_.next_out = packed_.data() + used_;
      stream_.avail_out = packed_.size() - used_;
      deflate(&stream_, flush);
      used_ = packed_.size() - stream_.avail_out;
      if (stream_.avail_out == 0 || flush == Z_FINISH) encode();
    } while (stream_.avail_out == 0);
    return *this;
  }

  void close() { add({}, Z_FINISH).out_ << "</script>\n"; }

 private:
  void encode() {
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (size_t at = 0; at < used_; at += 3) {
      const uint32_t bits = packed_[at] << 16 | packed_[at + 1] << 8 | packed_[at + 2];
      for (size_t digit = 0; digit < 4; ++digit)
        text += at + digit <= used_ ? kDigits[bits >> (18 - 6 * digit) & 63] : '=';
    }
    out_ << text;
    used_ = 0;
  }

  std::ostream& out_;
  z_stream stream_{};
  std::array<Bytef, 3 << 14> packed_{};
  size_t used_ = 0;
};

/// A row of the timeline, whose events do not overlap.
struct TimelineRow {
  Index process;
  std::string_view kind;
  std::string title;
  size_t begin, end;  ///< places in the page's order of events

  static void members(auto& self, auto visit) {
    visit("process", self.process), visit("kind", self.kind), visit("title", self.title), visit("begin", self.begin),
        visit("end", self.end);
  }
};

struct Layout {
  std::vector<TimelineRow> lanes;
  std::vector<Index> order;
};

/// A process has its threads, then its builds, and then each queue with its children beneath it.
Layout lay_out(const Timeline& timeline) {
  enum Kind { thread, builds, queue, children };
  constexpr std::string_view kKinds[] = {"thread", "builds", "queue", "children"};
  std::map<std::tuple<Index, Index, Kind, Index>, std::vector<Index>> rows;
  for (Index index = 0; index < timeline.events.size(); ++index) {
    const Event& event = timeline.events[index];
    const Kind kind = event.category == Category::child   ? children
                      : event.is_on_device()              ? queue
                      : event.category == Category::build ? builds
                                                          : thread;
    const Index place = event.is_on_device() ? timeline.works[event.detail].queue + 1 : 0;
    rows[{timeline.process_of(event), place, kind, kind == thread || kind == children ? event.track : 0}].push_back(
        index);
  }
  Layout layout;
  for (auto& [key, members] : rows) {
    const Kind kind = std::get<Kind>(key);
    const auto start_of = [&](Index index) { return timeline.events[index].start; };
    if (!std::ranges::is_sorted(members, {}, start_of))
      std::ranges::sort(members, {}, [&](Index index) { return std::pair(start_of(index), index); });
    std::vector<std::vector<Index>> lanes;
    for (const Index index : members) {
      auto lane = std::ranges::find_if(
          lanes, [&](const auto& each) { return timeline.events[each.back()].end() <= start_of(index); });
      if (lane == lanes.end()) lane = lanes.size() < kMostLanes ? lanes.emplace(lane) : lane - 1;
      lane->push_back(index);
    }
    const Track& track = timeline.tracks[timeline.events[members.front()].track];
    std::string title = kind == thread   ? cat("Thread ", track.id, ": ", track.name)
                        : kind == queue  ? track.name
                        : kind == builds ? "Builds"
                                         : "Children";
    for (const auto& lane : lanes) {
      layout.lanes.push_back({track.process, kKinds[kind], std::exchange(title, {}), layout.order.size(),
                              layout.order.size() + lane.size()});
      layout.order.insert(layout.order.end(), lane.begin(), lane.end());
    }
  }
  return layout;
}

std::string describe(const Timeline& timeline, const Launches& launches, const Summary& summary, const Layout& layout) {
  constexpr std::string_view kUnits[] = {"text", "prose", "count", "decimal", "time", "bytes", "rate", "share"};
  trace::JsonWriter json;
  json.raw("{")
      .key("summary")
      .raw(to_json(summary))
      .member("names", timeline.names.all())
      .member("sources", timeline.sources)
      .member("lanes", layout.lanes);
  json.key("tables").raw("[");
  for (const Table& table : summary.tables) {
    json.separate().raw("{").member("key", table.key).member("title", table.title).key("columns").raw("[");
    for (const Column& column : table.columns)
      if (!column.title.empty())
        json.separate()
            .raw("{")
            .member("key", column.key)
            .member("title", column.title)
            .member("unit", kUnits[static_cast<int>(column.unit)])
            .raw("}");
    json.raw("]}");
  }
  json.raw("]").key("curves").raw("[");
  for (size_t group = 0; group < std::min(launches.occupancy.size(), kMostCurves); ++group)
    json.separate().value(trace::curves(launches.groups[group].inputs(), launches.occupancy[group]));
  return std::string(json.raw("]}").view());
}

}  // namespace

void write_page(std::ostream& out, const Timeline& timeline, const Launches& launches, const Summary& summary) {
  const Layout layout = lay_out(timeline);
  std::vector<Index> place_of(layout.order.size());
  for (Index place = 0; place < layout.order.size(); ++place) place_of[layout.order[place]] = place;
  const auto column = [&](std::string_view name, const auto& value_of) {
    std::vector<decltype(value_of(Event{}))> values;
    values.reserve(layout.order.size());
    for (const Index index : layout.order) values.push_back(value_of(timeline.events[index]));
    Block(out, name).add({reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()}).close();
  };

  const size_t split = kPage.find(kDataPlace);
  out << kPage.substr(0, split);
  Block(out, "description").add(describe(timeline, launches, summary, layout)).close();
  // Gaps pack better than times.
  int64_t previous = 0;
  column("gap",
         [&](const Event& event) { return static_cast<double>(event.start - std::exchange(previous, event.start)); });
  column("duration", [](const Event& event) { return static_cast<double>(event.duration); });
  column("sinceQueued",
         [](const Event& event) { return static_cast<float>(event.timed ? event.start - event.queued : 0); });
  column("sinceSubmitted",
         [](const Event& event) { return static_cast<float>(event.timed ? event.start - event.submitted : 0); });
  column("name", [](const Event& event) { return event.name; });
  column("arguments", [](const Event& event) { return event.arguments; });
  column("cause", [&](const Event& event) { return event.cause == kNone ? kNone : place_of[event.cause]; });
  column("shape", [&](const Event& event) { return event.is_launch() ? launches.group_of_work[event.detail] : kNone; });
  column("flags", [](const Event& event) -> uint8_t {
    return static_cast<uint8_t>(event.category) | (event.error != 0 ? kFailedBit : 0) |
           (event.is_on_device() && !event.timed ? kUntimedBit : 0);
  });
  Block texts(out, "argumentTexts");
  for (const std::string& text : timeline.arguments.all()) texts.add(text).add("\n");
  texts.close();
  out << kPage.substr(split + kDataPlace.size());
}

}  // namespace claro::cli::report
