int twice(int value) {
  int doubled = 2 * value;
  return doubled;  // in the header
}
