// The step of k-means that gives each point its nearest centre.
kernel void assign(global int* nearest, global const float* points, global const float* centres, int count,
                   int features) {
  int point = get_global_id(0), best = 0;
  float least = INFINITY;
  for (int centre = 0; centre < count; centre++) {
    float distance = 0.0f;
    for (int f = 0; f < features; f++) {
      float d = points[point * features + f] - centres[centre * features + f];
      distance += d * d;
    }
    if (distance < least) {
      least = distance;
      best = centre;
    }
  }
  nearest[point] = best;
}
