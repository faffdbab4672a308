typedef struct {
  float3 origin, direction;
} Ray;

typedef struct {
  float x, y, z, radius, albedo;
} Sphere;

typedef struct {
  float distance;
  int sphere;
} Hit;

float3 centre(const Sphere* sphere) { return (float3)(sphere->x, sphere->y, sphere->z); }

bool intersect(const Ray* ray, const Sphere* sphere, float* distance) {
  float3 to_centre = centre(sphere) - ray->origin;
  float along = dot(to_centre, ray->direction);
  float discriminant = along * along - dot(to_centre, to_centre) + sphere->radius * sphere->radius;
  if (discriminant < 0.0f) return false;
  *distance = along - sqrt(discriminant);
  return *distance > 0.01f;
}

Hit nearest_hit(Ray ray, global const Sphere* spheres, int count) {
  Hit hit = {INFINITY, -1};
  for (int i = 0; i < count; i++) {
    Sphere sphere = spheres[i];
    float distance;
    if (intersect(&ray, &sphere, &distance) && distance < hit.distance) hit = (Hit){distance, i};
  }
  return hit;
}

kernel void render(global float* brightness, global const Sphere* spheres, int count, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  const float3 light = (float3)(0.6f, 0.0f, -0.8f);
  Ray ray = {(float3)(0.0f), normalize((float3)((float)x / n - 0.5f, (float)y / n - 0.5f, 1.0f))};
  Hit hit = nearest_hit(ray, spheres, count);
  float shade = 0.0f;
  if (hit.sphere >= 0) {
    Sphere sphere = spheres[hit.sphere];
    Ray to_light = {ray.direction * hit.distance, light};
    float facing = dot(to_light.origin - centre(&sphere), light) / sphere.radius;
    bool lit = facing > 0.0f && nearest_hit(to_light, spheres, count).sphere < 0;
    shade = sphere.albedo * (0.1f + (lit ? facing : 0.0f));
  }
  brightness[y * n + x] = shade;
}
