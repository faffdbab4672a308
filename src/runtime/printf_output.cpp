#include "runtime/printf_output.h"

#include <cstdio>

#include "abi/printf_buffer.h"
#include "support/cancellation.h"
#include "support/settings.h"

namespace claro::runtime {

void print_output(const std::string& kernel, std::span<const std::byte> buffer) {
  if (reinterpret_cast<const abi::PrintfHeader*>(buffer.data())->used == 0) return;
  const abi::PrintfOutput output = abi::format_printf_buffer(buffer);
  const DeferCancellation deferred;
  std::fwrite(output.text.data(), 1, output.text.size(), stdout);
  std::fflush(stdout);
  if (output.overflowed && settings::kExplain.get())
    std::fprintf(stderr, "claro: kernel '%s' filled its printf buffer of %zu bytes, and some output is lost\n",
                 kernel.c_str(), kPrintfBytes);
}

}  // namespace claro::runtime
