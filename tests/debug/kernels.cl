#include "helpers.cl"

#define GROUP 16
#define SQUARE(x) ((x) * (x))

typedef struct {
  int count;
  float4 colour;
} Sample;

constant int primes[3] = {2, 3, 5};

int weigh(Sample sample, int factor) {
  int weight = twice(sample.count);
  return weight * factor;
}

kernel void plain(global int* a) {
  int i = get_global_id(0);  // first
  Sample sample = {i, (float4)(1, 2, 3, 4)};
  int history[3];
  for (int step = 0; step < 3; ++step) {
    history[step] = primes[step] * i;
  }
  int result = weigh(sample, history[2]);  // call
  a[i] = result;  // store
}

kernel void sum(global int* a) {
  local int tile[GROUP];
  int own = get_local_id(0), before = a[get_global_id(0)];
  tile[own] = before;
  for (int reach = GROUP / 2; reach > 0; reach /= 2) {
    int partner = own + reach;  // in two regions
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < reach) tile[own] += tile[partner];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] = tile[0];  // after the barriers
}

int factorial(int n) {
  if (n < 2) return 1;  // deepest
  int rest = factorial(n - 1);
  return n * rest;
}

kernel void recursive(global int* a) { a[get_global_id(0)] = factorial(4); }

kernel void past_the_end(global int* a) {
  int i = get_global_id(0), next = i + 1;
  a[next] = twice(i);  // finding
  i = 0;
}

int second_of(const int* numbers) { return numbers[1]; }

kernel void unset(global int* a) {
  int numbers[2];
  numbers[0] = 1;
  a[get_global_id(0)] = second_of(numbers);  // uses it
}

kernel void crash(global int* a) {
  a[(1L << 44) + get_global_id(0)] = 1;  // wild
}

#if __OPENCL_C_VERSION__ >= 200
global int launches = 41;

kernel void lanes(global int* a) {
  struct Pair {
    int first, second;
  } pair = {1, 2};
  int own = a[get_global_id(0)] + pair.second;
  int total = sub_group_reduce_add(own);
  a[get_global_id(0)] = total + launches;  // with lanes
}
#endif
