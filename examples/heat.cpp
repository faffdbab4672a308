// Heat spreads over a plate. Each MPI rank has a strip of it on its own device, and trades edge rows with its
// neighbours after every step:
//
//   mpirun -n 4 heat [SIDE [STEPS]]
//
// The result does not depend on the number of ranks.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <mpi.h>

#include <claro/claro.hpp>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

namespace {

// A strip has a halo row above and below its own. The plate's border is held at 0.
constexpr const char* kSource = R"(
kernel void spread(global float* next, global const float* now, int side, int rows) {
  int x = get_global_id(0), y = get_global_id(1) + 1, at = y * side + x;
  if (x >= side || y > rows) return;
  float left = x > 0 ? now[at - 1] : 0, right = x < side - 1 ? now[at + 1] : 0;
  next[at] = (now[at] + left + right + now[at - side] + now[at + side]) * 0.2f;
})";

class Strip {
 public:
  Strip(const cl::Device& device, int side, int first_row, int rows)
      : side_(side),
        rows_(rows),
        context_(device),
        queue_(context_, device),
        kernel_(claro::build(context_, device, kSource), "spread") {
    std::vector<float> cells((rows + size_t{2}) * side);
    for (int y = 0; y < rows; ++y)
      for (int x = 0; x < side; ++x)
        cells[(y + size_t{1}) * side + x] = (x / 8 + (first_row + y) / 8) % 3 == 0 ? 100 : 0;
    now_ = cl::Buffer(context_, cells.begin(), cells.end(), /*readOnly=*/false);
    next_ = cl::Buffer(context_, cells.begin(), cells.end(), /*readOnly=*/false);
  }

  /// A neighbour is MPI_PROC_NULL at the border.
  void trade_edges(int above, int below) {
    pass_on(1, above, rows_ + 1, below);
    pass_on(rows_, below, 0, above);
  }

  void step() {
    kernel_.setArg(0, next_);
    kernel_.setArg(1, now_);
    kernel_.setArg(2, side_);
    kernel_.setArg(3, rows_);
    claro::launch(queue_, kernel_, {{static_cast<size_t>(side_), static_cast<size_t>(rows_)}, /*may_round_up=*/true});
    std::swap(now_, next_);
  }

  std::vector<float> read(int row, int count) {
    std::vector<float> cells(static_cast<size_t>(count) * side_);
    queue_.enqueueReadBuffer(now_, CL_TRUE, row * row_bytes(), count * row_bytes(), cells.data());
    return cells;
  }

 private:
  [[nodiscard]] size_t row_bytes() const { return side_ * sizeof(float); }

  void pass_on(int edge, int receiver, int halo, int sender) {
    std::vector<float> row = read(edge, 1);
    MPI_Sendrecv_replace(row.data(), side_, MPI_FLOAT, receiver, 0, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (sender != MPI_PROC_NULL) queue_.enqueueWriteBuffer(now_, CL_TRUE, halo * row_bytes(), row_bytes(), row.data());
  }

  int side_, rows_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  cl::Buffer now_, next_;
};

/// A sum that depends on every bit and on where it is, and not on the order of adding.
uint64_t digest_of(const std::vector<float>& cells, uint64_t first_index) {
  uint64_t digest = 0;
  for (const float cell : cells) {
    uint32_t bits = 0;
    std::memcpy(&bits, &cell, sizeof bits);
    digest += bits * (2 * first_index++ + 1);
  }
  return digest;
}

void simulate(int side, int steps) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (side < ranks || side > 32768) throw std::invalid_argument("SIDE must be from the number of ranks to 32768");
  const int first_row = side * rank / ranks, rows = side * (rank + 1) / ranks - first_row;

  const cl::Device device = claro::best_device("rank");
  std::printf("rank %d: %d rows on %s, with %u compute units\n", rank, rows, device.getInfo<CL_DEVICE_NAME>().c_str(),
              device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  Strip strip(device, side, first_row, rows);
  for (int step = 0; step < steps; ++step) {
    strip.trade_edges(rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);
    strip.step();
  }

  uint64_t own = digest_of(strip.read(1, rows), static_cast<uint64_t>(first_row) * side), all = 0;
  MPI_Reduce(&own, &all, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("digest after %d steps: %016llx\n", steps, static_cast<unsigned long long>(all));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    simulate(argc > 1 ? std::stoi(argv[1]) : 512, argc > 2 ? std::stoi(argv[2]) : 200);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heat: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
