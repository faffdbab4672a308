#include "support/pages.h"

#include <sys/mman.h>

#include <new>

namespace claro {

Pages::Pages(size_t bytes) : size_(bytes) {
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(address);
}

Pages::~Pages() {
  if (data_) munmap(data_, size_);
}

}  // namespace claro
