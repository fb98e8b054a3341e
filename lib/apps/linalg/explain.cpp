#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "graph.hpp"

namespace hoist::linalg {
namespace {

using detail::Node;

std::string flops_text(double flops) {
  return flops < 1e6 ? fmt::format("{:.0f}", flops) : fmt::format("{:.3g}", flops);
}

/// The steps of all the stages below a node, in the order in which they run.
class Listing {
 public:
  explicit Listing(Node& root) {
    std::vector<std::pair<Node*, std::size_t>> waiting{{&root, 0}};
    while (!waiting.empty()) {
      Node& node = *waiting.back().first;
      detail::prepare(node);
      const std::size_t next = waiting.back().second++;
      if (node.stage && next < node.stage->inputs.size()) {
        Node* input = node.stage->inputs[next].get();
        if (!names_.contains(input)) waiting.emplace_back(input, 0);
        continue;
      }
      if (node.stage) {
        add_stage(node);
      } else {
        names_[&node] = node.name.empty() ? "m" + std::to_string(++unnamed_) : node.name;
      }
      waiting.pop_back();
    }
    result_ = names_[&root];
  }

  [[nodiscard]] std::string text() const {
    constexpr std::size_t widest_aligned = 60;
    std::size_t width = 0;
    for (const Line& line : lines_) width = std::max(width, std::min(line.call.size(), widest_aligned));
    std::string text;
    for (const Line& line : lines_) {
      text +=
          fmt::format("{}{:{}}  # {}\n", line.call, "", width - std::min(width, line.call.size()), line.cost);
    }
    return fmt::format("{}result {}: {} flops (as written: {})\n", text, result_, flops_text(flops_),
                       flops_text(written_flops_));
  }

 private:
  struct Line {
    std::string call;
    std::string cost;
  };

  void add_stage(const Node& node) {
    const detail::Stage& stage = *node.stage;
    std::vector<std::string> slots;
    for (const detail::NodePointer& input : stage.inputs) slots.push_back(names_[input.get()]);
    for (const detail::Step& step : stage.plan->steps) {
      const bool is_result = slots.size() == stage.plan->result;
      slots.push_back(is_result && !node.name.empty() ? node.name : "t" + std::to_string(lines_.size() + 1));
      lines_.push_back({slots.back() + " = " + detail::describe_step(step, slots),
                        fmt::format("{}, {} flops{}", step.shape.text(), flops_text(step.flops),
                                    step.retained ? ", kept" : "")});
      flops_ += step.flops;
    }
    written_flops_ += stage.written_flops;
    names_[&node] = slots[stage.plan->result];
  }

  std::unordered_map<const Node*, std::string> names_;
  std::size_t unnamed_ = 0;
  std::vector<Line> lines_;
  std::string result_;
  double flops_ = 0;
  double written_flops_ = 0;
};

}  // namespace

std::string Matrix::explain() const { return Listing(*detail::Access::node(*this)).text(); }

}  // namespace hoist::linalg
