#include "capture/archive/zip.h"

#include <fcntl.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "capture/snapshot.h"
#include "support/text.h"

namespace claro::capture {
namespace {

constexpr std::string_view kSealStart = "claro-capture crc32=";
constexpr size_t kSealDigits = 8;
constexpr int kCaseSensitive = 1;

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

ZipWriter::ZipWriter(const std::string& path) : path_(path), temporary_(path + ".XXXXXX") {
  require(static_cast<bool>(FileDescriptor(mkostemp(temporary_.data(), O_CLOEXEC))));
  zip_ = zipOpen64(temporary_.c_str(), APPEND_STATUS_CREATE);
  if (!zip_) unlink(temporary_.c_str());
  require(zip_ != nullptr);
}

ZipWriter::~ZipWriter() {
  if (zip_) zipClose(zip_, nullptr);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void ZipWriter::require(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(), "cannot write " + path_);
}

void ZipWriter::add(const std::string& name, uint64_t bytes, const Source& source) {
  const zip_fileinfo info{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  const bool packs = is_worth_packing(bytes, source), is_large = bytes > INT32_MAX;
  require(zipOpenNewFileInZip64(zip_, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr, packs ? Z_DEFLATED : 0,
                                packs ? Z_BEST_SPEED : 0, is_large) == ZIP_OK);
  for_each_block(bytes, kBlockBytes, [&](uint64_t offset, uint64_t size) {
    require(zipWriteInFileInZip(zip_, source(offset, size).data(), size) == ZIP_OK);
  });
  require(zipCloseFileInZip(zip_) == ZIP_OK);
}

void ZipWriter::add(const std::string& name, std::string_view contents) {
  add(name, contents.size(), [&](uint64_t offset, uint64_t size) { return std::span(contents).subspan(offset, size); });
}

void ZipWriter::finish() {
  require(zipClose(std::exchange(zip_, nullptr), cat(kSealStart, std::string(kSealDigits, '0')).c_str()) == ZIP_OK);
  const FileDescriptor file(open(temporary_.c_str(), O_RDWR | O_CLOEXEC));
  struct stat status{};
  require(fstat(file.get(), &status) == 0);
  const std::string seal = seal_of(file, status.st_size);
  require(pwrite(file.get(), seal.data(), seal.size(), status.st_size - kSealDigits) == kSealDigits);
  require(fsync(file.get()) == 0 && std::rename(temporary_.c_str(), path_.c_str()) == 0);
  temporary_.clear();
}

ZipReader::ZipReader(const std::string& path) : path_(path), zip_(nullptr, unzClose) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0)
    throw BadArchive(cat("cannot be read: ", std::strerror(errno)));
  if (!S_ISREG(status.st_mode)) throw BadArchive("is not a regular file");
  zip_.reset(unzOpen64(path.c_str()));
  if (!zip_) throw BadArchive(read_file(path, 2) == "PK" ? "is cut short or damaged" : "is not a capture");
}

void ZipReader::require_seal() const {
  const FileDescriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  const off_t bytes = lseek(file.get(), 0, SEEK_END);
  std::string end(kSealStart.size() + kSealDigits, '\0');
  if (pread(file.get(), end.data(), end.size(), bytes - std::ssize(end)) != std::ssize(end) ||
      !end.starts_with(kSealStart))
    throw BadArchive("was cut short, altered or packed again: it does not end in its checksum");
  if (end.substr(kSealStart.size()) != seal_of(file, bytes))
    throw BadArchive("was altered or damaged: its checksum does not match");
}

bool ZipReader::has(const std::string& name) const {
  return unzGoToFirstFile(zip_.get()) == UNZ_OK && unzLocateFile(zip_.get(), name.c_str(), kCaseSensitive) == UNZ_OK;
}

uint64_t ZipReader::go_to(const std::string& name) const {
  unz_file_info64 info{};
  if (!has(name) || unzGetCurrentFileInfo64(zip_.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK)
    throw BadArchive(cat("is damaged: it lacks ", name));
  if (info.compression_method != 0 && info.compression_method != Z_DEFLATED)
    throw BadArchive(cat("is damaged: ", name, " is neither stored nor deflated"));
  return info.uncompressed_size;
}

void ZipReader::read(const std::string& name, uint64_t bytes, const Sink& sink) const {
  const auto require = [&](bool holds) {
    if (!holds) throw BadArchive(cat("was altered or damaged: ", name, " is not as it was written"));
  };
  require(go_to(name) == bytes && unzOpenCurrentFile(zip_.get()) == UNZ_OK);
  std::vector<char> block(std::min(bytes, kBlockBytes));
  for_each_block(bytes, kBlockBytes, [&](uint64_t offset, uint64_t size) {
    require(unzReadCurrentFile(zip_.get(), block.data(), size) == static_cast<int>(size));
    sink(offset, std::span(block).first(size));
  });
  require(unzCloseCurrentFile(zip_.get()) == UNZ_OK);
}

std::string ZipReader::read(const std::string& name, uint64_t most_bytes) const {
  const uint64_t bytes = go_to(name);
  if (bytes > most_bytes) throw BadArchive(cat("is damaged: ", name, " is too large, with ", bytes, " bytes"));
  std::string contents;
  read(name, bytes, [&](uint64_t, std::span<const char> block) { contents.append(block.begin(), block.end()); });
  return contents;
}

}  // namespace claro::capture
