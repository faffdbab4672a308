// SHA-1's compression function on one 16-word block per work-item.
kernel void sha1(global uint* digests, global const uint* blocks) {
  size_t id = get_global_id(0);
  const uint start[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  uint w[16];
  for (int i = 0; i < 16; i++) w[i] = blocks[id * 16 + i];

  uint a = start[0], b = start[1], c = start[2], d = start[3], e = start[4];
#pragma unroll
  for (int t = 0; t < 80; t++) {
    if (t >= 16) w[t & 15] = rotate(w[(t - 3) & 15] ^ w[(t - 8) & 15] ^ w[(t - 14) & 15] ^ w[t & 15], 1u);
    uint f = t < 20   ? bitselect(d, c, b) + 0x5a827999
             : t < 40 ? (b ^ c ^ d) + 0x6ed9eba1
             : t < 60 ? bitselect(b, c, b ^ d) + 0x8f1bbcdc
                      : (b ^ c ^ d) + 0xca62c1d6;
    uint next = rotate(a, 5u) + f + e + w[t & 15];
    e = d;
    d = c;
    c = rotate(b, 30u);
    b = a;
    a = next;
  }
  global uint* digest = digests + id * 5;
  digest[0] = start[0] + a;
  digest[1] = start[1] + b;
  digest[2] = start[2] + c;
  digest[3] = start[3] + d;
  digest[4] = start[4] + e;
}
