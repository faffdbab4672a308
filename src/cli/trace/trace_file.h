#pragma once

#include <filesystem>

#include "support/files.h"
#include "trace/json_writer.h"

namespace claro::cli {

/// A trace while it is written. A regular file is whole JSON after every flush, because each flush overwrites the
/// closing line of the one before.
class TraceFile {
 public:
  /// Throws UsageError.
  explicit TraceFile(const std::filesystem::path& path);

  /// For the members of the new event. Follow it with `end_event`.
  trace::JsonWriter& begin_event() { return json_.raw(begun_++ == 0 ? "{" : ",{"); }
  void end_event();

  /// `content` is a structure of trace/format.h.
  template <class T>
  void add_metadata(const T& content, int process = 0, int thread = 0) {
    begin_event()
        .member("ph", "M")
        .member("name", T::kEvent)
        .member("pid", process)
        .member("tid", thread)
        .member("args", content);
    end_event();
  }

  /// After an error, which it reports once, nothing more is written.
  void flush();
  void close();

  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] bool is_regular() const { return regular_; }
  /// Those that are in the file.
  [[nodiscard]] uint64_t events() const { return stored_; }

 private:
  size_t put(std::string_view bytes);

  std::string path_;
  FileDescriptor file_;
  trace::JsonWriter json_;
  uint64_t begun_ = 0, stored_ = 0, size_ = 0;
  bool regular_ = false, failed_ = false;
};

}  // namespace claro::cli
