#include "runtime/printf_output.h"

#include <cstdio>
#include <memory>

#include "support/cancellation.h"

namespace claro::runtime {

size_t print_output(const std::string& kernel, std::span<const std::byte> buffer, size_t text_bytes) {
  if (reinterpret_cast<const abi::PrintfHeader*>(buffer.data())->used == 0) return 0;
  const DeferCancellation deferred;
  size_t printed = 0;
  flockfile(stdout);  // so that no other launch's text comes between the pieces
  std::unique_ptr<FILE, void (*)(FILE*)> out(stdout, funlockfile);
  const bool is_whole = abi::format_printf_buffer(buffer, [&](std::string_view text) {
    printed += text.size();
    std::fwrite(text.data(), 1, text.size(), out.get());
  });
  std::fflush(out.get());
  out.reset();
  if (is_whole && printed <= text_bytes) return printed;
  std::fprintf(stderr, "claro: kernel '%s' printed %zu bytes, and the limit of printf is %zu for one launch; %s\n",
               kernel.c_str(), printed, text_bytes,
               is_whole ? "output beyond it may be lost" : "its buffer is full, and the rest of its output is lost");
  return printed;
}

}  // namespace claro::runtime
