#include "capture/archive/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <system_error>

#include "capture/snapshot.h"
#include "support/text.h"

namespace claro::capture {
namespace {

constexpr std::string_view kSealStart = "claro-capture crc32=";
constexpr size_t kSealDigits = 8;

/// The digits that a file of `bytes` should end in. Empty if it cannot be read.
std::string seal_of(const FileDescriptor& file, uint64_t bytes) {
  std::vector<Bytef> block(std::min(bytes, kBlockBytes));
  uLong sum = crc32(0, nullptr, 0);
  bool is_read = true;
  for_each_block(bytes - kSealDigits, kBlockBytes, [&](uint64_t offset, uint64_t size) {
    is_read &= pread(file.get(), block.data(), size, offset) == static_cast<ssize_t>(size);
    sum = crc32(sum, block.data(), size);
  });
  return is_read ? hex(sum | uint64_t{1} << 32).substr(std::strlen("0x1")) : "";
}

/// Measured data hardly shrinks, and trying costs twenty times as long as storing it.
bool is_worth_packing(uint64_t bytes, const ZipWriter::Source& source) {
  constexpr uint64_t kSampleBytes = 16 * kKiB, kSamples = 8;
  if (bytes <= kBlockBytes) return true;
  std::vector<Bytef> packed(compressBound(kSampleBytes));
  uint64_t total = 0;
  for (uint64_t sample = 0; sample < kSamples; ++sample) {
    uLongf size = packed.size();
    const char* start = source(bytes / kSamples * sample, kSampleBytes).data();
    compress2(packed.data(), &size, reinterpret_cast<const Bytef*>(start), kSampleBytes, Z_BEST_SPEED);
    total += size;
  }
  return total < kSamples * kSampleBytes * 3 / 4;
}

}  // namespace

ZipWriter::ZipWriter(const std::string& path)
    : path_(path),
      temporary_(path + ".XXXXXX"),
      file_(mkostemp(temporary_.data(), O_CLOEXEC)),
      zip_(nullptr, archive_write_free) {
  require(static_cast<bool>(file_));
  zip_.reset(archive_write_new());
  archive_write_set_format_zip(zip_.get());
  archive_write_set_options(zip_.get(), "zip:compression-level=1");
  archive_write_set_bytes_per_block(zip_.get(), kBlockBytes);
  archive_write_set_bytes_in_last_block(zip_.get(), 1);
  archive_write_open_fd(zip_.get(), file_.get());  // if it fails, so does each later step
}

ZipWriter::~ZipWriter() {
  if (temporary_.empty()) return;
  archive_write_fail(zip_.get());
  unlink(temporary_.c_str());
}

void ZipWriter::require(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno > 0 ? errno : EIO, std::generic_category(), "cannot write " + path_);
}

void ZipWriter::require_of_library(bool succeeded) const {
  if (!succeeded) errno = archive_errno(zip_.get());
  require(succeeded);
}

void ZipWriter::add(const std::string& name, uint64_t bytes, const Source& source) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | S_IRUSR | S_IWUSR);
  archive_entry_set_size(entry.get(), static_cast<int64_t>(bytes));
  (is_worth_packing(bytes, source) ? archive_write_zip_set_compression_deflate
                                   : archive_write_zip_set_compression_store)(zip_.get());
  require_of_library(archive_write_header(zip_.get(), entry.get()) == ARCHIVE_OK);
  for_each_block(bytes, kBlockBytes, [&](uint64_t offset, uint64_t size) {
    require_of_library(archive_write_data(zip_.get(), source(offset, size).data(), size) == static_cast<ssize_t>(size));
  });
  require_of_library(archive_write_finish_entry(zip_.get()) == ARCHIVE_OK);
}

void ZipWriter::add(const std::string& name, std::string_view contents) {
  add(name, contents.size(), [&](uint64_t offset, uint64_t size) { return std::span(contents).subspan(offset, size); });
}

void ZipWriter::finish() {
  require_of_library(archive_write_close(zip_.get()) == ARCHIVE_OK);
  // The library writes no comment, so the file ends in its length of 0.
  off_t end = lseek(file_.get(), 0, SEEK_END) - off_t{sizeof(uint16_t)};
  const auto append = [&](std::string_view bytes) {
    require(pwrite(file_.get(), bytes.data(), bytes.size(), end) == std::ssize(bytes) && !bytes.empty());
    end += std::ssize(bytes);
  };
  append(encode(uint16_t{kSealStart.size() + kSealDigits}).append(kSealStart));
  append(seal_of(file_, end + kSealDigits));
  require(fsync(file_.get()) == 0 && std::rename(temporary_.c_str(), path_.c_str()) == 0);
  temporary_.clear();
}

ZipReader::ZipReader(const std::string& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0) throw BadArchive(cat("cannot be read: ", std::strerror(errno)));
  if (!S_ISREG(status.st_mode)) throw BadArchive("is not a regular file");
  scan([&](std::string_view name, uint64_t bytes) {
    sizes_.emplace(name, bytes);
    return false;
  });
}

OpenArchive ZipReader::scan(const std::function<bool(std::string_view, uint64_t)>& stops_at) const {
  OpenArchive zip(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(zip.get());
  lseek(file_.get(), 0, SEEK_SET);
  int status = archive_read_open_fd(zip.get(), file_.get(), 64 * kKiB);
  for (archive_entry* entry = nullptr; status == ARCHIVE_OK || status == ARCHIVE_WARN;) {
    status = archive_read_next_header(zip.get(), &entry);
    const char* name = status == ARCHIVE_OK ? archive_entry_pathname(entry) : nullptr;
    if (name && stops_at(name, archive_entry_size(entry))) return zip;
  }
  if (status != ARCHIVE_EOF)
    throw BadArchive(read_file(file_, 2) == "PK" ? "is cut short or damaged" : "is not a capture");
  return {nullptr, archive_read_free};
}

void ZipReader::require_seal() const {
  const off_t bytes = lseek(file_.get(), 0, SEEK_END);
  std::string end(kSealStart.size() + kSealDigits, '\0');
  if (pread(file_.get(), end.data(), end.size(), bytes - std::ssize(end)) != std::ssize(end) ||
      !end.starts_with(kSealStart))
    throw BadArchive("was cut short, altered or packed again: it does not end in its checksum");
  if (end.substr(kSealStart.size()) != seal_of(file_, bytes))
    throw BadArchive("was altered or damaged: its checksum does not match");
}

uint64_t ZipReader::size_of(const std::string& name) const {
  if (!has(name)) throw BadArchive(cat("is damaged: it lacks ", name));
  return sizes_.at(name);
}

void ZipReader::read(const std::string& name, uint64_t bytes, const Sink& sink) const {
  const auto require = [&](bool holds) {
    if (!holds) throw BadArchive(cat("was altered or damaged: ", name, " is not as it was written"));
  };
  require(size_of(name) == bytes);
  const OpenArchive zip = scan([&](std::string_view each, uint64_t) { return each == name; });
  require(zip != nullptr);
  // The library's other methods are more code for a stranger's file to reach.
  const std::string_view format = archive_format_name(zip.get());
  require(format.ends_with("(deflation)") || format.ends_with("(uncompressed)"));
  std::vector<char> block(std::min(bytes, kBlockBytes) + 1);
  for_each_block(bytes, kBlockBytes, [&](uint64_t offset, uint64_t size) {
    require(archive_read_data(zip.get(), block.data(), size) == static_cast<ssize_t>(size));
    sink(offset, std::span(block).first(size));
  });
  require(archive_read_data(zip.get(), block.data(), 1) == 0);
}

std::string ZipReader::read(const std::string& name, uint64_t most_bytes) const {
  const uint64_t bytes = size_of(name);
  if (bytes > most_bytes) throw BadArchive(cat("is damaged: ", name, " is too large, with ", bytes, " bytes"));
  std::string contents;
  read(name, bytes, [&](uint64_t, std::span<const char> block) { contents.append(block.begin(), block.end()); });
  return contents;
}

}  // namespace claro::capture
