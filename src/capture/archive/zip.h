#pragma once

// ZIP files, through libarchive. A sealed one has a comment that ends in the CRC-32 of all the bytes before that.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "support/files.h"

struct archive;  // NOLINT(readability-identifier-naming)

namespace claro::capture {

using OpenArchive = std::unique_ptr<archive, int (*)(archive*)>;

/// Says what is wrong with a file, in words that follow its name: "is cut short".
struct BadArchive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Every function throws std::system_error. Nothing is at `path` until `finish` has succeeded.
class ZipWriter {
 public:
  using Source = std::function<std::span<const char>(uint64_t offset, uint64_t bytes)>;

  explicit ZipWriter(const std::string& path);
  ~ZipWriter();
  ZipWriter(const ZipWriter&) = delete;

  void add(const std::string& name, uint64_t bytes, const Source& source);
  void add(const std::string& name, std::string_view contents);
  /// Seals it, and gives it its name.
  void finish();

 private:
  void require(bool succeeded) const;
  void require_of_library(bool succeeded) const;

  std::string path_, temporary_;
  FileDescriptor file_;
  OpenArchive zip_;
};

/// Every function throws BadArchive.
class ZipReader {
 public:
  using Sink = std::function<void(uint64_t offset, std::span<const char> block)>;

  explicit ZipReader(const std::string& path);

  void require_seal() const;
  [[nodiscard]] bool has(const std::string& name) const { return sizes_.contains(name); }
  /// The member must have exactly that many bytes.
  void read(const std::string& name, uint64_t bytes, const Sink& sink) const;
  [[nodiscard]] std::string read(const std::string& name, uint64_t most_bytes) const;

 private:
  /// Calls `stops_at(name, bytes)` for each member in turn. Null unless it stops, or else ready to read that one.
  OpenArchive scan(const std::function<bool(std::string_view, uint64_t)>& stops_at) const;
  [[nodiscard]] uint64_t size_of(const std::string& name) const;

  FileDescriptor file_;
  std::map<std::string, uint64_t> sizes_;
};

}  // namespace claro::capture
