// Balls that fall and bounce. `claro compile --wrappers` turns the struct and the kernels into C.
typedef struct {
  float height, speed;
  int bounces;
} Ball;

kernel void drop(global Ball* balls, float spacing) {
  const size_t id = get_global_id(0);
  balls[id] = (Ball){spacing * (id + 1), 0, 0};
}

kernel void advance(global Ball* balls, float seconds, int steps) {
  const float gravity = 9.81f, restitution = 0.9f, tick = seconds / steps;
  Ball ball = balls[get_global_id(0)];
  for (int i = 0; i < steps; ++i) {
    ball.speed -= gravity * tick;
    ball.height += ball.speed * tick;
    if (ball.height < 0 && ball.speed < 0) {
      ball.speed *= -restitution;
      ++ball.bounces;
    }
  }
  balls[get_global_id(0)] = ball;
}
