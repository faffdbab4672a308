// As much static thread-local data as jemalloc has, which is more than glibc leaves room for under LD_AUDIT by default.

[[gnu::tls_model("initial-exec")]] thread_local char block[3000];

extern "C" [[gnu::visibility("default")]] int touch_static_tls() { return block[sizeof block - 1]++; }
