#pragma once

#include <optional>

#include "cli/files/text_file.h"
#include "trace/json_reader.h"

namespace claro::cli::report {

/// Gives the events of a trace-event file one by one, however it is laid out, and holds only a part of it at a time.
class EventReader {
 public:
  /// Throws std::runtime_error if the file cannot be read. One of another kind has no events.
  explicit EventReader(const std::string& path);

  /// It lasts until the next call. Empty at the end, or where the file is cut short.
  std::optional<trace::Json> next();

  /// How often it has passed over what is not JSON.
  [[nodiscard]] uint64_t damaged() const { return damaged_; }

 private:
  bool read_more();
  /// Skips white space. Zero at the end.
  char peek();
  bool skip(char punctuation);
  /// Empty if there is none here.
  std::optional<trace::Json> take_value();
  bool find_events();
  bool find_next_event();

  TextFile file_;
  std::string buffer_;
  std::string_view rest_;  ///< of `buffer_`
  std::string copy_;       ///< of `buffer_`, for the parser to overwrite
  trace::JsonParser parser_;
  uint64_t damaged_ = 0;
  std::string event_start_;  ///< up to the first key, as this file lays it out
  bool in_list_ = false;
};

}  // namespace claro::cli::report
