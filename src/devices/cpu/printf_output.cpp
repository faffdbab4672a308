#include "devices/cpu/printf_output.h"

#include <cstdio>

#include "abi/printf_buffer.h"
#include "support/cancellation.h"
#include "support/settings.h"

namespace claro::cpu {

void* PrintfBuffer::open() {
  if (!pages_.data()) pages_ = Pages(sizeof(abi::PrintfHeader) + kPrintfBytes);
  return new (pages_.data()) abi::PrintfHeader{.used = 0, .capacity = kPrintfBytes};
}

void PrintfBuffer::print(const std::string& kernel) const {
  if (reinterpret_cast<const abi::PrintfHeader*>(pages_.data())->used == 0) return;
  const abi::PrintfOutput output = abi::format_printf_buffer({pages_.data(), pages_.size()});
  const DeferCancellation deferred;
  std::fwrite(output.text.data(), 1, output.text.size(), stdout);
  std::fflush(stdout);
  if (output.overflowed && settings::kExplain.get())
    std::fprintf(stderr, "claro: kernel '%s' filled its printf buffer of %zu bytes, and some output is lost\n",
                 kernel.c_str(), kPrintfBytes);
}

}  // namespace claro::cpu
