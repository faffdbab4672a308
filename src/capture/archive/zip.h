#pragma once

// ZIP files, through zlib's minizip. A sealed one has a comment that ends in the CRC-32 of all the bytes before that.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace claro::capture {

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

  std::string path_, temporary_;
  void* zip_ = nullptr;
};

/// Every function throws BadArchive.
class ZipReader {
 public:
  using Sink = std::function<void(uint64_t offset, std::span<const char> block)>;

  explicit ZipReader(const std::string& path);

  void require_seal() const;
  [[nodiscard]] bool has(const std::string& name) const;
  /// The member must have exactly that many bytes.
  void read(const std::string& name, uint64_t bytes, const Sink& sink) const;
  [[nodiscard]] std::string read(const std::string& name, uint64_t most_bytes) const;

 private:
  [[nodiscard]] uint64_t go_to(const std::string& name) const;

  std::string path_;
  std::unique_ptr<void, int (*)(void*)> zip_;
};

}  // namespace claro::capture
