kernel void lookup(global float* out, global const float* table, global const int* index) {
#line 13
  out[get_global_id(0)] = table[index[get_global_id(0)]];
}
