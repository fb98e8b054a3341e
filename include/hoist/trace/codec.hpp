#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hoist/core/detail/inline.hpp>
#include <hoist/core/limits.hpp>
#include <hoist/core/traversal.hpp>
#include <hoist/trace/detail/known_nodes.hpp>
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

/// Two numbers that decide a node's form.
struct FormKey {
  std::uint32_t head;
  std::uint64_t detail;

  friend bool operator==(FormKey, FormKey) = default;
};

/// A codec with `static std::optional<FormKey> key(const P&)` makes a node cheaper to encode again than to
/// remember. Its nodes must own their children, can form no cycle, and must keep no reference to a form.
template <class P>
concept HasFormKey = HasIdentity<P> && HasSharingTest<P> && HasSize<P> && requires(const P& node) {
  { Codec<P>::key(node) } -> std::same_as<std::optional<FormKey>>;
};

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
  NodeId encode(const P& root) { return encode_like(root, none); }

  /// The same, but faster where the program is as the node `expected` has it.
  NodeId encode_like(const P& root, NodeId expected) {
    frames_.clear();
    finished_.resize(0);
    nodes_added_ = 0;
    visit(root, expected);
    while (!frames_.empty()) {
      if (!has_keys && is_endless())
        return nodes_.add(nodes_.add_form({.label = "<" + std::string(problem_) + ">"}), {});
      Frame& frame = frames_.back();
      const std::size_t done = finished_.size() - frame.first_child;
      if (done < frame.arity) {
        const NodeId like = frame.expected != none ? nodes_.children(frame.expected)[done] : none;
        if constexpr (has_keys) {
          visit(traversal_.child(frame.node, done), like);
        } else {
          visit(P(traversal_.child(frame.node, done)), like);
        }
        continue;
      }
      const FormId form = form_of(frame.node);
      const std::span<const NodeId> children = finished_.all().last(done);
      const bool is_as_expected = frame.expected != none && nodes_.is(frame.expected, form, children);
      const NodeId id = is_as_expected ? frame.expected : nodes_.add(form, children);
      finished_.resize(frame.first_child);
      finished_.push_back(id);
      remember(root, frame, id);
      frames_.pop_back();
    }
    if (nodes_added_ > most_frames_kept) frames_ = {};
    return finished_.back();
  }

  /// Adds the form of one node, and gives its id.
  HOIST_INLINE FormId form_of(const P& node) {
    if constexpr (has_keys) {
      if (const std::optional<detail::FormKey> key = Codec<P>::key(node)) return cached(*key, node).form;
      work_ += work_of_describing;
    }
    return add_form_of(node);
  }

 private:
  static constexpr NodeId none = detail::IdTable::vacant;
  static constexpr bool has_keys = detail::HasFormKey<P>;
  /// In visits. With keys, a node is kept only if encoding it again would take this much.
  static constexpr std::uint32_t work_worth_keeping = 64;
  static constexpr std::uint32_t work_of_describing = 16;
  static constexpr std::size_t cached_forms = 4096;
  /// A deep input needs a large stack, which its steps then do not.
  static constexpr std::size_t most_frames_kept = std::size_t{1} << 16U;

  struct Frame {
    std::conditional_t<has_keys, std::reference_wrapper<const P>, P> node;
    std::uint32_t first_child;
    std::uint32_t arity;
    /// It has the same arity, unless it is `none`.
    NodeId expected;
    std::uint32_t work_before;
  };
  struct CachedForm {
    detail::FormKey key{};
    FormId form = none;
    NodeId leaf = none;
  };

  HOIST_INLINE CachedForm& cached(detail::FormKey key, const P& node) {
    CachedForm& entry = forms_[(key.head + detail::mix(0, key.detail)) % cached_forms];
    if (entry.form == none || entry.key != key) [[unlikely]]
      entry = {key, add_form_of(node)};
    return entry;
  }
  [[gnu::noinline]] FormId add_form_of(const P& node) { return nodes_.add_form(describe(node)); }

  void remember([[maybe_unused]] const P& root, [[maybe_unused]] const Frame& frame,
                [[maybe_unused]] NodeId id) {
    if constexpr (has_keys) {
      ++nodes_added_;
      if (work_ - frame.work_before < work_worth_keeping || is_small(frame.node)) {
        if (may_be_recent(frame.node))
          recent_.add(traversal_, root, identity_of<P>(traversal_, frame.node), id);
        return;
      }
      work_ = frame.work_before + 1;
    }
    if constexpr (HasIdentity<P>) kept_.add(traversal_, frame.node, id);
  }
  bool is_small(const P& node) { return traversal_.size(node) < work_worth_keeping; }
  /// The nodes of a large new program would only push each other out.
  bool may_be_recent(const P& node) {
    return nodes_added_ < detail::RecentNodes<P>::capacity || traversal_.is_shared(node);
  }

  /// A walk that has entered a cycle goes round it for ever, so it comes to the node halfway along its path.
  bool is_endless() {
    if constexpr (HasIdentity<P>) {
      if (frames_.size() < 2) return false;
      const P& halfway = frames_[frames_.size() / 2 - 1].node;
      if (identity_of(traversal_, halfway) != identity_of<P>(traversal_, frames_.back().node)) return false;
      problem_ = hoist::detail::program_has_a_cycle;
    } else {
      if (frames_.size() - 1 <= max_depth_) return false;
      problem_ = "the program has a cycle, or is deeper than the run's max_depth";
    }
    return true;
  }

  HOIST_INLINE void visit(const P& node, NodeId expected) {
    const std::uint32_t work_before = work_++;
    if (const NodeId known = find(node); known != none) return finished_.push_back(known);
    const auto arity = static_cast<std::uint32_t>(traversal_.arity(node));
    if (expected != none && nodes_.children(expected).size() != arity) expected = none;
    frames_.push_back({node, static_cast<std::uint32_t>(finished_.size()), arity, expected, work_before});
  }

  /// The id of a node that needs no walk, or `none`.
  HOIST_INLINE NodeId find([[maybe_unused]] const P& node) {
    if constexpr (has_keys) {
      if (traversal_.arity(node) == 0) {
        if (const std::optional<detail::FormKey> key = Codec<P>::key(node)) {
          CachedForm& entry = cached(*key, node);
          return entry.leaf != none ? entry.leaf : entry.leaf = nodes_.add(entry.form, {});
        }
      }
      const NodeId recent = may_be_recent(node) ? recent_.find(identity_of(traversal_, node)) : none;
      if (recent != none || !traversal_.is_shared(node) || is_small(node)) return recent;
    }
    if constexpr (HasIdentity<P>) {
      return kept_.find(traversal_, node);
    } else {
      return none;
    }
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
  detail::KeptNodes<P> kept_;
  detail::RecentNodes<P> recent_;
  std::vector<CachedForm> forms_ = std::vector<CachedForm>(has_keys ? cached_forms : 0);
  std::size_t nodes_added_ = 0;
  std::uint32_t work_ = 0;
  std::conditional_t<has_keys, detail::FlatArray<Frame>, std::vector<Frame>> frames_;
  detail::FlatArray<NodeId> finished_;
};

/// Builds programs from a table of nodes by `Codec<P>::build`, each node once.
template <HasCodec P>
class Decoder {
 public:
  /// A decoder of `nodes`, for a traversal that holds state. Both must outlive it.
  Decoder(const Nodes& nodes, Traversal<P>& traversal) : nodes_(nodes), traversal_(traversal) {}
  /// The same, for a traversal that holds no state.
  explicit Decoder(const Nodes& nodes) : Decoder(nodes, stateless()) {}

  /// The program whose root has this id. It is valid as long as the decoder, or until `trim`.
  const P& decode(NodeId root) {
    const std::size_t known = programs_.size();
    for (pending_.assign(1, root); !pending_.empty();) {
      const NodeId node = pending_.back();
      const std::size_t waiting = pending_.size();
      if (number_of(node) == 0) {
        for (const NodeId child : nodes_.children(node)) {
          if (number_of(child) == 0) pending_.push_back(child);
        }
        if (pending_.size() > waiting) continue;
        programs_.push_back(build(node));
        number_of(node) = static_cast<std::uint32_t>(programs_.size());
        count_build(node);
      }
      pending_.pop_back();
    }
    most_kept_ = std::max(most_kept_, 2 * (programs_.size() - known));
    return programs_[number_of(root) - 1];
  }

  /// Lets go of the programs if there are very many, unless a good part of them have had to be built again
  /// already.
  void trim() {
    if (programs_.size() <= most_kept_) return;
    if (std::exchange(built_again_, 0) > most_kept_ / 4) {
      most_kept_ = 2 * programs_.size();
    } else {
      programs_.clear();
      pages_.clear();
    }
  }

 private:
  static Traversal<P>& stateless() {
    static_assert(std::is_empty_v<Traversal<P>>, "hoist: pass the Traversal, since it holds state");
    static Traversal<P> traversal;
    return traversal;
  }

  static constexpr std::size_t page_size = 256;

  /// The node's place in `programs_` plus one, or 0.
  std::uint32_t& number_of(NodeId node) {
    if (node / page_size >= pages_.size()) pages_.resize(nodes_.count() / page_size + 1);
    std::vector<std::uint32_t>& page = pages_[node / page_size];
    if (page.empty()) page.resize(page_size);
    return page[node % page_size];
  }

  void count_build(NodeId node) {
    if (node >= was_built_.size()) was_built_.resize(nodes_.count());
    if (was_built_[node]) ++built_again_;
    was_built_[node] = true;
  }

  const Form& form_of(NodeId node) {
    if constexpr (!detail::HasFormKey<P>) return nodes_.form(node);
    nodes_.copy_form(nodes_.form_id(node), form_);
    return form_;
  }

  P build(NodeId node) {
    std::vector<P> children;
    children.reserve(nodes_.children(node).size());
    for (const NodeId child : nodes_.children(node)) children.push_back(programs_[number_of(child) - 1]);
    if constexpr (requires { Codec<P>::build(traversal_, form_of(node), std::span(children)); }) {
      return Codec<P>::build(traversal_, form_of(node), std::span(children));
    } else {
      return Codec<P>::build(form_of(node), std::span(children));
    }
  }

  const Nodes& nodes_;
  Traversal<P>& traversal_;
  std::deque<P> programs_;
  std::vector<std::vector<std::uint32_t>> pages_;
  std::vector<NodeId> pending_;
  Form form_;
  std::vector<bool> was_built_;
  std::size_t built_again_ = 0;
  std::size_t most_kept_ = std::size_t{1} << 15U;
};

}  // namespace hoist::trace
