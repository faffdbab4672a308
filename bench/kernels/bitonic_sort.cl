kernel void bitonic_step(global uint* keys, uint run, uint distance) {
  uint i = get_global_id(0), partner = i ^ distance;
  if (partner > i) {
    uint mine = keys[i], theirs = keys[partner];
    bool ascending = (i & run) == 0;
    if ((mine > theirs) == ascending) {
      keys[i] = theirs;
      keys[partner] = mine;
    }
  }
}
