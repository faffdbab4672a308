typedef struct {
  float x, y, z, vx, vy, vz, mass;
} Particle;

kernel void fall(global Particle* next, global const Particle* now, float dt) {
  Particle p = now[get_global_id(0)];
  p.vy -= dt / p.mass;
  if (p.y < 0.1f) p.vy = fabs(p.vy);
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
  next[get_global_id(0)] = p;
}
