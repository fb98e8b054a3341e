// Trains a network with one hidden layer to tell three spirals apart. The graph is built once, over
// placeholders for the weights; each step of gradient descent binds them again.

#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

#include <hoist/linalg.hpp>

namespace la = hoist::linalg;
using la::Matrix;

namespace {

constexpr std::size_t classes = 3;
constexpr std::size_t samples = 300;
constexpr std::size_t hidden_units = 24;

/// A sample is a row. Sample `i` is of class `i % classes`.
struct Spirals {
  Matrix points;
  Matrix labels;
};

Spirals make_spirals(std::uint64_t seed) {
  const Matrix noise = la::random(samples, 2, seed);
  std::vector<double> points;
  std::vector<double> labels(samples * classes);
  for (std::size_t i = 0; i < samples; ++i) {
    const double radius = 0.15 + 0.85 * noise(i, 0);
    const double angle = 2.1 * static_cast<double>(i % classes) + 4 * radius + 0.5 * noise(i, 1);
    points.insert(points.end(), {radius * std::cos(angle), radius * std::sin(angle)});
    labels[i * classes + i % classes] = 1;
  }
  return {Matrix::from_rows(samples, 2, points).named("X"),
          Matrix::from_rows(samples, classes, labels).named("Y")};
}

struct Layer {
  la::Placeholder weights;
  la::Placeholder bias;

  Layer(const std::string& number, std::size_t inputs, std::size_t outputs, std::uint64_t seed)
      : weights("W" + number, inputs, outputs), bias("b" + number, 1, outputs) {
    weights.bind(2 * la::random(inputs, outputs, seed) - 1);
    bias.bind(la::zeros(1, outputs));
  }

  Matrix operator()(const Matrix& input) const {
    return matmul(input, weights) + matmul(la::ones(input.rows(), 1), bias);
  }
};

double accuracy(const Matrix& predicted) {
  std::size_t right = 0;
  for (std::size_t i = 0; i < samples; ++i) right += predicted(i, i % classes) > 0.5 ? 1 : 0;
  return static_cast<double>(right) / samples;
}

}  // namespace

int main() {
  const Spirals training = make_spirals(1);
  const Layer first("1", 2, hidden_units, 2);
  const Layer second("2", hidden_units, classes, 3);

  const Matrix hidden = tanh(first(training.points)).named("hidden");
  const Matrix predicted = softmax(second(hidden)).named("predicted");
  const Matrix loss = -sum(training.labels * log(predicted)) / samples;

  const Matrix output_error = predicted - training.labels;
  const Matrix hidden_error = matmul(output_error, transpose(second.weights)) * (1 - hidden * hidden);
  constexpr double rate = 1.0 / samples;
  const Matrix all_samples = la::ones(1, samples);
  const std::vector<std::pair<la::Placeholder, Matrix>> updates = {
      {first.weights, first.weights - rate * matmul(transpose(training.points), hidden_error)},
      {first.bias, first.bias - rate * matmul(all_samples, hidden_error)},
      {second.weights, second.weights - rate * matmul(transpose(hidden), output_error)},
      {second.bias, second.bias - rate * matmul(all_samples, output_error)},
  };
  std::cout << "The plan for the next W1:\n" << updates[0].second.explain() << '\n';

  for (int step = 0; step <= 1500; ++step) {
    if (step % 300 == 0) std::cout << "step " << step << ": loss " << loss.value() << '\n';
    // All the new values come from the old ones, so none is bound until all are known.
    std::vector<Matrix> next;
    for (const auto& update : updates) next.push_back(update.second.evaluated());
    for (std::size_t i = 0; i < updates.size(); ++i) updates[i].first.bind(next[i]);
  }

  const double unseen = accuracy(softmax(second(tanh(first(make_spirals(4).points)))));
  std::cout << "accuracy on new points: " << unseen << '\n';
  return unseen > 0.95 ? 0 : 1;
}
