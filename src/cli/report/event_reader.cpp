#include "cli/report/event_reader.h"

#include "support/arithmetic.h"

namespace claro::cli::report {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
/// More than a command line, the longest thing in a trace, can be.
constexpr size_t kLongestEvent = 16 * kMiB;

}  // namespace

EventReader::EventReader(const std::string& path) : file_(path), rest_(buffer_) { in_list_ = find_events(); }

bool EventReader::read_more() {
  buffer_.erase(0, buffer_.size() - rest_.size());
  const bool has_more = file_.read_into(buffer_);
  rest_ = buffer_;
  copy_ = buffer_;
  return has_more;
}

char EventReader::peek() {
  do {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpace), rest_.size()));
  } while (rest_.empty() && read_more());
  return rest_.empty() ? '\0' : rest_.front();
}

bool EventReader::skip(char punctuation) {
  if (peek() != punctuation) return false;
  rest_.remove_prefix(1);
  return true;
}

std::optional<trace::Json> EventReader::take_value() {
  while (true) {
    char* const start = copy_.data() + (buffer_.size() - rest_.size());
    try {
      char* end = start;
      const trace::Json value = parser_.take(end);
      rest_.remove_prefix(end - start);
      return value;
    } catch (const trace::MalformedJson& error) {
      rest_.copy(start, error.offset + 1);  // a damaged event may have run on into the next
      // No token spans lines, so only a failure in the buffer's last line can be for want of text.
      const bool may_go_on = rest_.find('\n', error.offset) == std::string_view::npos;
      if (!may_go_on || rest_.size() > kLongestEvent || !read_more()) return std::nullopt;
    }
  }
}

bool EventReader::find_events() {
  for (char before = '{'; skip(before); before = ',') {
    const std::optional<trace::Json> key = take_value();
    if (!key || key->kind() != trace::Json::text) return false;
    const bool is_events = key->spelling() == "traceEvents";
    if (!skip(':')) return false;
    if (is_events) break;
    if (!take_value()) return false;
  }
  if (!skip('[')) return false;
  peek();
  event_start_ = rest_.substr(0, rest_.find(':'));
  return true;
}

bool EventReader::find_next_event() {
  rest_.remove_prefix(!rest_.empty());
  while (true) {
    if (const size_t found = rest_.find(event_start_); found != std::string_view::npos) {
      rest_.remove_prefix(found);
      return !rest_.empty();
    }
    rest_.remove_prefix(rest_.size() - std::min(rest_.size(), event_start_.size()));
    if (!read_more()) return false;
  }
}

std::optional<trace::Json> EventReader::next() {
  while (in_list_ && peek() != ']') {
    skip(',');
    if (const std::optional<trace::Json> event = peek() == '{' ? take_value() : std::nullopt) return event;
    const bool was_whole_line = rest_.find('\n') != std::string_view::npos;
    in_list_ = find_next_event();
    damaged_ += in_list_ || was_whole_line;
  }
  return std::nullopt;
}

}  // namespace claro::cli::report
