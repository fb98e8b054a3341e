#pragma once

#include <optional>
#include <vector>

#include "hoist/egraph/saturation.hpp"
#include "representatives.hpp"

namespace hoist::egraph {

/// The nodes of a program that is no term. Only that program knows what a rule leaves unsaid of a new node,
/// such as its type, and whether it can hold the node at all. So it makes each one, over a node that it has
/// for each class.
class HostNodes {
 public:
  using Node = pack::Subject::Node;

  HostNodes(const Host& host, Operators& operators, const Snapshot& snapshot,
            const Representatives& representatives)
      : host_(host), operators_(operators), snapshot_(snapshot), representatives_(representatives) {}

  [[nodiscard]] pack::Subject& subject() const { return host_.views.subject(); }
  /// Some term of the class.
  [[nodiscard]] std::optional<Node> of(Id owner);
  /// Says that the nodes made from now on are to replace a term of this class.
  void replace(Id owner);
  /// Makes a node, and gives `op` all that the program has added to it.
  [[nodiscard]] std::optional<Node> make(Op& op, std::span<const std::optional<Node>> children);

 private:
  std::optional<Node> make_like(Op op, std::span<const std::optional<Node>> children);

  struct Entry {
    bool is_made = false;
    std::optional<Node> node = {};
  };

  const Host& host_;
  Operators& operators_;
  const Snapshot& snapshot_;
  const Representatives& representatives_;
  std::vector<Entry> entries_;
};

}  // namespace hoist::egraph
