// Debian's libarchive refers to Nettle from the code for ZIP members with a password, and Claro never gives it one.
// The real library is under the LGPL, whose terms would pass to everyone who hands on a copy of `claro`.

#include <cstdlib>

#define CLARO_NEVER_CALLED(name) \
  extern "C" void nettle_##name() { std::abort(); }

CLARO_NEVER_CALLED(aes128_encrypt)
CLARO_NEVER_CALLED(aes128_set_encrypt_key)
CLARO_NEVER_CALLED(aes192_encrypt)
CLARO_NEVER_CALLED(aes192_set_encrypt_key)
CLARO_NEVER_CALLED(aes256_encrypt)
CLARO_NEVER_CALLED(aes256_set_encrypt_key)
CLARO_NEVER_CALLED(hmac_sha1_digest)
CLARO_NEVER_CALLED(hmac_sha1_set_key)
CLARO_NEVER_CALLED(hmac_sha1_update)
CLARO_NEVER_CALLED(pbkdf2_hmac_sha1)
