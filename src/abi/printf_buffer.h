#pragma once

// Kernels append printf records to a buffer, and the host turns them into text when the launch ends.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace claro::abi {

/// Starts the buffer; `capacity` bytes for records follow it. The host sets `used` to 0 before a launch.
struct PrintfHeader {
  uint64_t used, capacity;
};

/// Records and their parts start at multiples of a word.
constexpr uint64_t kPrintfWord = 8;

/// A record is a word that holds the record's size in bytes, then the format and the arguments, each of them a
/// PrintfOperand and its data. A call reserves its record by adding the size to `used`. The first call that does not
/// fit writes a size of 0 if there is room for that.
struct PrintfOperand {
  enum class Kind : uint16_t {
    text,      ///< `count` characters, padded to a whole word
    integer,   ///< `count` words, each zero-extended from `bits` bits; pointers too
    floating,  ///< `count` doubles
  };
  Kind kind;
  uint16_t bits;
  uint32_t count;
};

/// A call that prints one character takes up to so much, so a buffer needs this for each byte of text that it promises.
constexpr uint64_t kPrintfRecordBytesPerCharacter = 6 * kPrintfWord;

/// Gives `write` the text, in pieces. Returns false if some calls found the buffer full and printed nothing.
/// `buffer` is the header and its records. Any contents are safe, since a kernel may have overwritten them.
bool format_printf_buffer(std::span<const std::byte> buffer, const std::function<void(std::string_view)>& write);

}  // namespace claro::abi
