#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hoist/core/limits.hpp>
#include <hoist/core/traversal.hpp>
#include <hoist/trace/form.hpp>
#include <hoist/trace/nodes.hpp>

namespace hoist::trace {

/// Specialise this to say how a trace holds one node of a `P`; its children are those of `Traversal<P>`.
/// `MappedCodec` is one for any tree that packs can see, and `Trace` has an example of one that is written by
/// hand.
///
///     static constexpr std::string_view name = "expr";
///     static Form describe(const P&);
///     static P build(const Form&, std::span<P> children);  // optional: lets the trace be replayed
///
/// Both functions may take a `Traversal<P>&` as their first argument, to reach an arena. Without a codec,
/// forms are worked out from `Traversal<P>::print`, which costs a node's whole text for each node.
template <class P>
struct Codec {};

/// `Codec<P>` is specialised.
template <class P>
concept HasCodec = requires {
  Codec<P>::name;
};

namespace detail {

/// The form that gives `text` around the texts of the children.
Form infer_form(std::string_view text, std::span<const std::string> children);

}  // namespace detail

/// Adds programs to a table of nodes. With `Traversal::identity`, a node that was seen before costs one
/// lookup; it is kept alive, so that its identity is not used again.
template <class P>
class Encoder {
  static_assert(HasCodec<P> || HasPrinter<P>,
                "hoist: to trace a P, write Traversal<P>::print, or specialise hoist::trace::Codec<P>");

 public:
  /// An encoder that adds to `nodes`. Without identity, a cycle shows only as a program that is deeper than
  /// `max_depth`.
  Encoder(Nodes& nodes, Traversal<P>& traversal, std::size_t max_depth = default_max_depth)
      : nodes_(nodes), traversal_(traversal), max_depth_(max_depth) {}

  /// Why a program could not be encoded, or empty. A leaf that says so then stands for it.
  [[nodiscard]] std::string_view problem() const { return problem_; }

  /// Adds a program, and gives the id of its root.
  NodeId encode(const P& root) {
    frames_.clear();
    finished_.clear();
    visit(root);
    while (!frames_.empty()) {
      if (is_endless()) return nodes_.add(nodes_.add_form({.label = "<" + std::string(problem_) + ">"}), {});
      Frame& frame = frames_.back();
      const std::size_t done = finished_.size() - frame.first_child;
      if (done < frame.arity) {
        visit(P(traversal_.child(frame.node, done)));
        continue;
      }
      const NodeId id = nodes_.add(form_of(frame.node), std::span(finished_).last(done));
      finished_.resize(frame.first_child);
      finished_.push_back(id);
      if constexpr (HasIdentity<P>) {
        const std::uint64_t hash = detail::mix(0, identity_of(traversal_, frame.node));
        known_table_.intern(hash, static_cast<std::uint32_t>(known_.size()),
                            [](std::uint32_t) { return false; });
        known_.emplace_back(std::move(frame.node), id);
      }
      frames_.pop_back();
    }
    return finished_.back();
  }

  /// Adds the form of one node, and gives its id.
  FormId form_of(const P& node) { return nodes_.add_form(describe(node)); }

 private:
  struct Frame {
    P node;
    std::size_t arity;
    std::size_t first_child;
  };

  /// A walk that has entered a cycle goes round it for ever, so it comes to the node halfway along its path.
  bool is_endless() {
    if constexpr (HasIdentity<P>) {
      if (frames_.size() < 2) return false;
      const P& halfway = frames_[frames_.size() / 2 - 1].node;
      if (identity_of(traversal_, halfway) != identity_of(traversal_, frames_.back().node)) return false;
      problem_ = hoist::detail::program_has_a_cycle;
    } else {
      if (frames_.size() - 1 <= max_depth_) return false;
      problem_ = "the program has a cycle, or is deeper than the run's max_depth";
    }
    return true;
  }

  void visit(const P& node) {
    if constexpr (HasIdentity<P>) {
      const std::uint64_t identity = identity_of(traversal_, node);
      const std::uint32_t found = known_table_.find(detail::mix(0, identity), [&](std::uint32_t index) {
        return identity_of(traversal_, known_[index].first) == identity;
      });
      if (found != detail::IdTable::vacant) return finished_.push_back(known_[found].second);
    }
    frames_.push_back({node, traversal_.arity(node), finished_.size()});
  }

  Form describe(const P& node) {
    if constexpr (requires { Codec<P>::describe(traversal_, node); }) {
      return Codec<P>::describe(traversal_, node);
    } else if constexpr (HasCodec<P>) {
      return Codec<P>::describe(node);
    } else {
      std::vector<std::string> children;
      for (std::size_t index = 0; index < traversal_.arity(node); ++index) {
        children.emplace_back(traversal_.print(traversal_.child(node, index)));
      }
      return detail::infer_form(traversal_.print(node), children);
    }
  }

  Nodes& nodes_;
  Traversal<P>& traversal_;
  std::size_t max_depth_;
  std::string_view problem_;
  std::deque<std::pair<P, NodeId>> known_;
  detail::IdTable known_table_;
  std::vector<Frame> frames_;
  std::vector<NodeId> finished_;
};

/// Builds programs from a table of nodes by `Codec<P>::build`, each node once.
template <HasCodec P>
class Decoder {
 public:
  /// A decoder of `nodes`, for a traversal that holds state. Both must outlive it.
  Decoder(const Nodes& nodes, Traversal<P>& traversal) : nodes_(nodes), traversal_(traversal) {}
  /// The same, for a traversal that holds no state.
  explicit Decoder(const Nodes& nodes) : Decoder(nodes, stateless()) {}

  /// The program whose root has this id. It is valid as long as the decoder.
  const P& decode(NodeId root) {
    built_.resize(nodes_.count());
    std::vector<NodeId> pending = {root};
    while (!pending.empty()) {
      const NodeId node = pending.back();
      const std::size_t waiting = pending.size();
      if (built_[node] == nullptr) {
        for (const NodeId child : nodes_.children(node)) {
          if (built_[child] == nullptr) pending.push_back(child);
        }
        if (pending.size() > waiting) continue;
        built_[node] = std::addressof(programs_.emplace_back(build(node)));
      }
      pending.pop_back();
    }
    return *built_[root];
  }

 private:
  static Traversal<P>& stateless() {
    static_assert(std::is_empty_v<Traversal<P>>, "hoist: pass the Traversal, since it holds state");
    static Traversal<P> traversal;
    return traversal;
  }

  P build(NodeId node) {
    std::vector<P> children;
    for (const NodeId child : nodes_.children(node)) children.push_back(*built_[child]);
    if constexpr (requires { Codec<P>::build(traversal_, nodes_.form(node), std::span(children)); }) {
      return Codec<P>::build(traversal_, nodes_.form(node), std::span(children));
    } else {
      return Codec<P>::build(nodes_.form(node), std::span(children));
    }
  }

  const Nodes& nodes_;
  Traversal<P>& traversal_;
  std::deque<P> programs_;
  std::vector<const P*> built_;
};

}  // namespace hoist::trace
