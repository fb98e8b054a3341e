// `separable` beside OpenCV's sepFilter2D and Halide, on 4096 by 4096 floats. Prints CSV.

#include <omp.h>

#include <opencv2/imgproc.hpp>

#include "halide_filters.hpp"

using Convolution = void(float* out, long height, long width, const float* image);
extern "C" Convolution sobel_plain, sobel_separable, binomial_plain, binomial_separable;

namespace {

void compare(const char* name, bench::Filter filter, Convolution* plain, Convolution* separable) {
  constexpr int side = 4096;
  std::vector<float> image = bench::random_floats(long{side} * side);
  std::vector<float> out(image.size());
  filter.side = side;
  filter.in = image.data();
  filter.out = out.data();
  plain(out.data(), side, side, image.data());
  const std::vector<float> expected = out;

  const int threads = omp_get_max_threads();
  std::vector<bench::Contender> contenders = bench::halide_contenders(filter, threads);
  // sepFilter2D uses one thread, so each thread gets a band. A band of an image reads its true neighbours.
  contenders.push_back({"OpenCV sepFilter2D", [&] {
                          const cv::Mat from(side, side, CV_32F, filter.in);
                          const cv::Mat to(side, side, CV_32F, filter.out);
#pragma omp parallel for
                          for (int band = 0; band < threads; ++band) {
                            const cv::Range rows(band * side / threads, (band + 1) * side / threads);
                            cv::sepFilter2D(from.rowRange(rows), to.rowRange(rows), CV_32F, filter.row,
                                            filter.column, {-1, -1}, 0, cv::BORDER_REPLICATE);
                          }
                        }});
  contenders.push_back({"hoist separable", [&] { separable(out.data(), side, side, image.data()); }});
  bench::hold_contest(contenders, out, expected, 1e-5F, 3);
  for (const bench::Contender& one : contenders) {
    std::printf("%s,%d,%s,%.2f,%.2f\n", name, threads, one.name.c_str(), 1e3 * one.best_seconds,
                one.best_seconds / contenders.back().best_seconds);
  }
}

}  // namespace

int main() {
  std::puts("filter,threads,code,ms,of separable");
  compare("Sobel 3x3", {{1, 2, 1}, {-1, 0, 1}}, sobel_plain, sobel_separable);
  const std::vector<float> binomial = {0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};
  compare("binomial 5x5", {binomial, binomial}, binomial_plain, binomial_separable);
}
