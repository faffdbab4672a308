#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/encoding.h"

namespace claro {

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Up to `limit` bytes from the start of a regular file. Empty if there is none or it cannot be read.
std::optional<Bytes> read_file(const std::string& path, size_t limit = SIZE_MAX);
std::optional<Bytes> read_file(const FileDescriptor& file, size_t limit = SIZE_MAX);

/// Writes all of `contents` to a file that is empty.
bool fill_file(const FileDescriptor& file, std::string_view contents);

/// An empty file that has no path: in memory, or in a temporary folder where a sandbox forbids that. The first that
/// `suits` is taken, and the result is not open if there is none.
FileDescriptor open_unnamed_file(const char* label, const std::function<bool(const FileDescriptor&)>& suits = {});

/// Readers see the old file or the whole new one. The temporary file's name begins with `path`.
bool replace_file(const std::string& path, std::string_view contents);

/// Creates `path` and its missing parents, for the user alone.
void make_folders(const std::string& path);

/// The folder above the one that holds this library or program: PREFIX for PREFIX/lib/libclaro.so.
const std::string& install_prefix();

// These stand in for std::filesystem, which would bring all of iostreams into the driver and slow its loading.
/// Without links or dots. Empty if it does not exist.
std::string real_path(const std::string& path);
/// None if it cannot be read.
std::vector<std::string> names_in(const std::string& folder);

}  // namespace claro
