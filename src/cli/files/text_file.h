#pragma once

#include <iconv.h>

#include <memory>
#include <string>
#include <vector>

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace claro::cli {

/// A file or pipe that may be gzipped, and may have the byte order mark of UTF-8 or UTF-16. It is read as plain UTF-8.
class TextFile {
 public:
  /// Both throw std::runtime_error, with the path and the cause.
  explicit TextFile(const std::string& path);
  /// Adds the next part to `text`. False at the end, which for a compressed file is also where it was cut short.
  bool read_into(std::string& text);

 private:
  void fill();

  std::string path_, unread_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<void, int (*)(iconv_t)> from_utf16_{nullptr, iconv_close};
};

/// All of a TextFile, which must have no zero bytes.
std::string read_text(const std::string& path);

/// The names in a list, apart from `#` comments. White space, commas, semicolons and quotes separate them.
std::vector<std::string> read_names(const std::string& path);

}  // namespace claro::cli
