#include "abi/printf_buffer.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdio>
#include <optional>
#include <string_view>

#include "abi/printf_format.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::abi {
namespace {

using Kind = PrintfOperand::Kind;

/// Bounds the text that a damaged record can ask for. C promises conversions of up to 4095 characters.
constexpr int kMaxFieldWidth = 4096;

/// The host program's locale must not turn decimal points into commas.
class ScopedCLocale {
 public:
  ScopedCLocale() : locale_(newlocale(LC_ALL_MASK, "C", nullptr)), previous_(uselocale(locale_)) {}
  ScopedCLocale(const ScopedCLocale&) = delete;
  ScopedCLocale& operator=(const ScopedCLocale&) = delete;
  ~ScopedCLocale() {
    uselocale(previous_);
    if (locale_ != nullptr) freelocale(locale_);
  }

 private:
  locale_t locale_, previous_;
};

template <class T>
std::optional<T> take(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) return std::nullopt;
  T value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

struct Operand {
  Kind kind;
  unsigned bits;
  std::string_view data;
};

std::optional<Operand> take_operand(std::string_view& record) {
  const std::optional<PrintfOperand> header = take<PrintfOperand>(record);
  if (!header) return std::nullopt;
  const uint64_t size = header->count * (header->kind == Kind::text ? 1 : kPrintfWord);
  const uint64_t padded = round_up(size, kPrintfWord);
  if (padded > record.size()) return std::nullopt;
  const Operand operand{header->kind, header->bits, record.substr(0, size)};
  record.remove_prefix(padded);
  return operand;
}

void append_padded(std::string& out, const PrintfConversion& conversion, std::string_view text) {
  const size_t width = std::min(conversion.width, kMaxFieldWidth), padding = width - std::min(width, text.size());
  const bool left_justified = conversion.flags.find('-') != std::string_view::npos;
  out.append(left_justified ? 0 : padding, ' ').append(text).append(left_justified ? padding : 0, ' ');
}

void append_number(std::string& out, const PrintfConversion& conversion, std::string_view length, auto value) {
  const std::string format = cat('%', conversion.flags, "*.*", length, conversion.specifier);
  char text[2 * kMaxFieldWidth];
  const int size = std::snprintf(text, sizeof text, format.c_str(), std::min(conversion.width, kMaxFieldWidth),
                                 std::min(conversion.precision.value_or(-1), kMaxFieldWidth), value);
  if (size > 0) out.append(text, size);
}

void append_integer(std::string& out, const PrintfConversion& conversion, uint64_t word, unsigned bits) {
  const unsigned unused_bits = 64 - std::clamp(bits, 1U, conversion.integer_bits);
  switch (conversion.specifier) {
    case 'c':
      return append_padded(out, conversion, std::string(1, static_cast<char>(word)));
    case 'p': {
      std::string address = "0x";
      append_number(address, {.specifier = 'x'}, "l", word);
      return append_padded(out, conversion, address);
    }
    case 'd':
    case 'i':
      return append_number(out, conversion, "l", static_cast<int64_t>(word << unused_bits) >> unused_bits);
    default:
      return append_number(out, conversion, "l", word << unused_bits >> unused_bits);
  }
}

Kind kind_needed(char specifier) {
  if (specifier == 's') return Kind::text;
  return std::string_view("fFeEgGaA").find(specifier) == std::string_view::npos ? Kind::integer : Kind::floating;
}

void append_operand(std::string& out, const PrintfConversion& conversion, Operand operand) {
  if (operand.kind == Kind::text)
    return append_padded(out, conversion, operand.data.substr(0, conversion.precision.value_or(-1)));
  while (const std::optional<uint64_t> word = take<uint64_t>(operand.data)) {
    if (operand.kind == Kind::floating)
      append_number(out, conversion, "", std::bit_cast<double>(*word));
    else
      append_integer(out, conversion, *word, operand.bits);
    if (!operand.data.empty()) out += ',';
  }
}

/// A conversion whose argument is missing or of the wrong kind is printed as it was written.
void append_record(std::string& out, std::string_view record) {
  const std::optional<Operand> format = take_operand(record);
  if (!format || format->kind != Kind::text) return;
  for (const PrintfPiece& piece : parse_printf_format(format->data)) {
    const std::optional<Operand> operand = piece.conversion ? take_operand(record) : std::nullopt;
    if (operand && operand->kind == kind_needed(piece.conversion->specifier))
      append_operand(out, *piece.conversion, *operand);
    else
      out += piece.text;
  }
}

}  // namespace

bool format_printf_buffer(std::span<const std::byte> buffer, const std::function<void(std::string_view)>& write) {
  constexpr size_t kPieceBytes = 65536;
  std::string_view records(reinterpret_cast<const char*>(buffer.data()), buffer.size());
  const std::optional<PrintfHeader> header = take<PrintfHeader>(records);
  if (!header) return true;
  records = records.substr(0, std::min(header->used, header->capacity));

  const ScopedCLocale locale;
  std::string text;
  while (const std::optional<uint64_t> size = take<uint64_t>(records)) {
    if (*size < kPrintfWord || *size - kPrintfWord > records.size()) break;
    append_record(text, records.substr(0, *size - kPrintfWord));
    records.remove_prefix(*size - kPrintfWord);
    if (text.size() < kPieceBytes) continue;
    write(text);
    text.clear();
  }
  write(text);
  return header->used <= header->capacity;
}

}  // namespace claro::abi
