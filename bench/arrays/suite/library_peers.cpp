// The kernels as calls of oneDNN and OpenCV, for library_peers.py. Each function does all that can be done
// once, such as choosing code and rearranging weights, and gives the rest to `run_prepared`.

#include <omp.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <unordered_map>
#include <utility>

#include <dnnl.hpp>
#include <opencv2/imgproc.hpp>

namespace {

using Plan = std::function<void()>;
using Description = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;

constexpr auto inference = dnnl::prop_kind::forward_inference;

Plan* kept(Plan plan) {
  static std::deque<Plan> plans;
  return &plans.emplace_back(std::move(plan));
}

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

Description floats(const dnnl::memory::dims& lengths, Tag layout) {
  return {lengths, dnnl::memory::data_type::f32, layout};
}

dnnl::memory at(void* data, const Description& description) { return {description, engine(), data}; }

Plan* executing(const dnnl::primitive& primitive, const std::unordered_map<int, dnnl::memory>& arguments) {
  return kept([primitive, arguments, stream = dnnl::stream(engine())]() mutable {
    primitive.execute(stream, arguments);
    stream.wait();
  });
}

/// Most of OpenCV's filters use one thread, so each thread gets a band. A band reads its true neighbours.
Plan* in_bands(const cv::Mat& from, const cv::Mat& to, void (*filter)(const cv::Mat&, cv::Mat, void*),
               void* data = nullptr) {
  cv::setNumThreads(1);
  return kept([=] {
    const int bands = omp_get_max_threads();
#pragma omp parallel for
    for (int band = 0; band < bands; ++band) {
      const cv::Range rows(band * from.rows / bands, (band + 1) * from.rows / bands);
      filter(from.rowRange(rows), to.rowRange(rows), data);
    }
  });
}

void binomial_blur(const cv::Mat& from, cv::Mat to, void* /*data*/) {
  cv::GaussianBlur(from, to, {5, 5}, 0, 0, cv::BORDER_REPLICATE);
}

}  // namespace

extern "C" {

void run_prepared(Plan* plan) { (*plan)(); }

/// The sizes are the batch, M, K and N; whether the left factor is transposed; and whether a bias and a
/// maximum with 0 follow.
Plan* onednn_product(void* out, void** in, const int* sizes) {
  const Description a = floats({sizes[0], sizes[1], sizes[2]}, sizes[4] != 0 ? Tag::acb : Tag::abc);
  const Description b = floats({sizes[0], sizes[2], sizes[3]}, Tag::abc);
  const Description c = floats({sizes[0], sizes[1], sizes[3]}, Tag::abc);
  std::unordered_map<int, dnnl::memory> arguments{
      {DNNL_ARG_SRC, at(in[0], a)}, {DNNL_ARG_WEIGHTS, at(in[1], b)}, {DNNL_ARG_DST, at(out, c)}};
  Description bias;
  dnnl::primitive_attr attributes;
  if (sizes[5] != 0) {
    bias = floats({1, 1, sizes[3]}, Tag::abc);
    arguments[DNNL_ARG_BIAS] = at(in[2], bias);
    dnnl::post_ops steps;
    steps.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
    attributes.set_post_ops(steps);
  }
  return executing(dnnl::matmul({{a, b, bias, c}, attributes, engine()}), arguments);
}

/// 3 by 3, with as many channels out as in. The sizes are H, W, C, and whether it is depthwise.
Plan* onednn_convolution(void* out, void** in, const int* sizes) {
  const int channels = sizes[2];
  const Description image = floats({1, channels, sizes[0], sizes[1]}, Tag::nhwc);
  const Description given = sizes[3] != 0 ? floats({channels, 1, 1, 3, 3}, Tag::hwigo)
                                          : floats({channels, channels, 3, 3}, Tag::hwio);
  const dnnl::convolution_forward::primitive_desc chosen({inference,
                                                          dnnl::algorithm::convolution_direct,
                                                          image,
                                                          floats(given.dims(), Tag::any),
                                                          image,
                                                          {1, 1},
                                                          {1, 1},
                                                          {1, 1}},
                                                         engine());
  dnnl::memory written = at(in[1], given);
  dnnl::memory weights(chosen.weights_desc(), engine());
  dnnl::stream stream(engine());
  dnnl::reorder(written, weights).execute(stream, written, weights);
  stream.wait();
  return executing(
      dnnl::convolution_forward(chosen),
      {{DNNL_ARG_SRC, at(in[0], image)}, {DNNL_ARG_WEIGHTS, weights}, {DNNL_ARG_DST, at(out, image)}});
}

Plan* onednn_max_pool(void* out, void** in, const int* sizes) {
  const Description from = floats({1, sizes[2], sizes[0], sizes[1]}, Tag::nhwc);
  const Description to = floats({1, sizes[2], sizes[0] / 2, sizes[1] / 2}, Tag::nhwc);
  const dnnl::pooling_forward::desc pooling(inference, dnnl::algorithm::pooling_max, from, to, {2, 2}, {3, 3},
                                            {1, 1}, {0, 0});
  return executing(dnnl::pooling_forward({pooling, engine()}),
                   {{DNNL_ARG_SRC, at(in[0], from)}, {DNNL_ARG_DST, at(out, to)}});
}

Plan* onednn_softmax(void* out, void** in, const int* sizes) {
  const Description rows = floats({sizes[0], sizes[1]}, Tag::ab);
  return executing(dnnl::softmax_forward({{inference, rows, 1}, engine()}),
                   {{DNNL_ARG_SRC, at(in[0], rows)}, {DNNL_ARG_DST, at(out, rows)}});
}

Plan* onednn_layer_norm(void* out, void** in, const int* sizes) {
  const Description rows = floats({sizes[0], sizes[1]}, Tag::ab);
  const Description row = floats({sizes[1]}, Tag::a);
  const auto flags = dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift;
  return executing(dnnl::layer_normalization_forward({{inference, rows, 1e-5F, flags}, engine()}),
                   {{DNNL_ARG_SRC, at(in[0], rows)},
                    {DNNL_ARG_SCALE, at(in[1], row)},
                    {DNNL_ARG_SHIFT, at(in[2], row)},
                    {DNNL_ARG_DST, at(out, rows)}});
}

Plan* add_bias_and_clamp(float* out, float** in, const int* sizes) {
  return kept([out, bias = in[0], rows = long{sizes[0]}, columns = long{sizes[1]}] {
#pragma omp parallel for
    for (long row = 0; row < rows; ++row) {
#pragma omp simd
      for (long column = 0; column < columns; ++column)
        out[row * columns + column] = std::max(out[row * columns + column] + bias[column], 0.0F);
    }
  });
}

Plan* opencv_blur_colour(void* out, void** in, const int* sizes) {
  return in_bands({sizes[0], sizes[1], CV_32FC3, in[0]}, {sizes[0], sizes[1], CV_32FC3, out}, binomial_blur);
}

/// This filter has threads of its own, and its fast code is only for whole images.
Plan* opencv_blur_bytes(void* out, void** in, const int* sizes) {
  cv::setNumThreads(omp_get_max_threads());
  return kept([from = cv::Mat(sizes[0], sizes[1], CV_8U, in[0]),
               to = cv::Mat(sizes[0], sizes[1], CV_8U, out)] { binomial_blur(from, to, nullptr); });
}

Plan* opencv_filter(void* out, void** in, const int* sizes) {
  const auto filter = [](const cv::Mat& from, cv::Mat to, void* weights) {
    cv::filter2D(from, to, CV_32F, cv::Mat(5, 5, CV_32F, weights), {-1, -1}, 0, cv::BORDER_REPLICATE);
  };
  return in_bands({sizes[0], sizes[1], CV_32F, in[0]}, {sizes[0], sizes[1], CV_32F, out}, filter, in[1]);
}

Plan* opencv_transpose(void* out, void** in, const int* sizes) {
  return kept([from = cv::Mat(sizes[0], sizes[1], CV_32F, in[0]),
               to = cv::Mat(sizes[1], sizes[0], CV_32F, out)] { cv::transpose(from, to); });
}

Plan* opencv_histogram(void* out, void** in, const int* sizes) {
  return kept([from = std::vector{cv::Mat(1, sizes[0], CV_8U, in[0])}, to = cv::Mat(256, 1, CV_32S, out)] {
    cv::Mat counts;
    cv::calcHist(from, {0}, cv::noArray(), counts, {256}, {0, 256});
    counts.convertTo(to, CV_32S);
  });
}

}  // extern "C"
