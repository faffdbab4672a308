#pragma once
// One source file of a shared library includes this.
//
// A throw uses thread-local data. The dynamic linker allocates that on first use, and ends the process if it cannot,
// which is just when std::bad_alloc is thrown. One TLS descriptor, never run, makes it set aside the whole library's
// data in every thread if it has room; unlike with the initial-exec model, the library loads even if it has none.
asm(R"(
  .pushsection .tbss, "awT", @nobits
  claro_tls_anchor: .zero 1
  .popsection
  .pushsection .text.claro_tls_anchor, "axR"
  lea claro_tls_anchor@TLSDESC(%rip), %rax
  call *claro_tls_anchor@TLSCALL(%rax)
  .popsection
)");
