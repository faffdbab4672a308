#include "cli/files/text_file.h"

#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cli {
namespace {

constexpr unsigned kPartBytes = 256 * kKiB;
constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

[[noreturn]] void fail(const std::string& path, std::string_view cause) {
  throw std::runtime_error(cat("cannot read ", path, ": ", cause));
}

}  // namespace

TextFile::TextFile(const std::string& path) : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) fail(path_, std::strerror(errno));
  fill();
  if (unread_.starts_with(kUtf8Mark)) unread_.erase(0, kUtf8Mark.size());
  if (!unread_.starts_with("\xff\xfe") && !unread_.starts_with("\xfe\xff")) return;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) fail(path_, "this system cannot convert UTF-16; save it as UTF-8");
  from_utf16_.reset(converter);
}

void TextFile::fill() {
  const size_t kept = unread_.size();
  unread_.resize(kept + kPartBytes);
  const int got = gzread(file_.get(), unread_.data() + kept, kPartBytes);
  if (int code = Z_OK; got < 0) {
    gzerror(file_.get(), &code);
    fail(path_, code == Z_ERRNO ? std::strerror(errno) : "its compressed data is damaged");
  }
  unread_.resize(kept + got);
}

bool TextFile::read_into(std::string& text) {
  const size_t before = text.size();
  if (from_utf16_) {
    size_t left = unread_.size(), room = 2 * left;
    text.resize(before + room);
    char *from = unread_.data(), *to = text.data() + before;
    if (iconv(from_utf16_.get(), &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ)
      fail(path_, "it starts as UTF-16 does, but is not");
    text.resize(text.size() - room);
    unread_.erase(0, unread_.size() - left);  // half a character may remain
  } else {
    text += unread_;
    unread_.clear();
  }
  fill();
  return text.size() > before;
}

std::string read_text(const std::string& path) {
  std::string text;
  for (TextFile file(path); file.read_into(text);) {
  }
  if (text.find('\0') != std::string::npos) fail(path, "it is not text; save it as UTF-8");
  return text;
}

std::vector<std::string> read_names(const std::string& path) {
  std::string text = read_text(path);
  for (bool in_comment = false; char& letter : text) {
    in_comment = letter == '#' || (in_comment && letter != '\n' && letter != '\r');
    if (in_comment || std::strchr(",;\"'", letter)) letter = ' ';
  }
  std::vector<std::string> names;
  std::istringstream words(text);
  for (std::string name; words >> name;) names.push_back(name);
  return names;
}

}  // namespace claro::cli
