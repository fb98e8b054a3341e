#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hoist/builtin/term_codec.hpp>
#include <hoist/match/detail/tree_subject.hpp>
#include <hoist/support/diagnostic.hpp>

namespace hoist::trace {

/// The name of every `MappedCodec`. `Codec<Term>` reads the nodes of such a trace too.
inline constexpr std::string_view mapped_codec_name = "mapped";

/// A codec that writes each node as the term that packs see, with its attributes. `MakeMapping` is a function
/// that gives a `pack::Mapping<P>`, and is called once:
///
///     template <> struct hoist::trace::Codec<Expr> : hoist::trace::MappedCodec<Expr, mapping> {};
///
/// Data that the mapping does not name is not in the trace. A node that it does not name is `<node>`, and
/// cannot be built again. One that has several names lists the others in the attribute `<also>`.
template <class P, auto MakeMapping>
struct MappedCodec {
  /// The name that the trace's header gives the codec.
  static constexpr std::string_view name = mapped_codec_name;

  /// The form of the term that packs see for `node`.
  [[nodiscard]] static Form describe(Traversal<P>& traversal, const P& node) {
    Subject subject(mapping(), traversal);
    const std::vector<Term> labels = subject.labels(Subject::at(node));
    const Term label = labels.empty() ? Term::call(nameless) : labels.front();
    std::vector<Term> attributes = subject.attributes(Subject::at(node));
    std::vector<Term> children = blanks(traversal.arity(node));
    if (labels.size() > 1)
      attributes.push_back(Term::call(other_names, {Term::list(std::span(labels).subspan(1))}));
    if constexpr (HasPrinter<P>) {
      if (labels.empty() && children.empty())
        attributes.push_back(Term::call("<text>", {Term::string(traversal.print(node))}));
    }
    return Codec<Term>::describe(
        (children.empty() ? label : label.rebuild(children)).with_attributes(attributes));
  }

  /// Makes a node again from its form. Throws `support::InputError` for a node that the mapping cannot make.
  [[nodiscard]] static P build(Traversal<P>& traversal, const Form& form, std::span<P> children) {
    Subject subject(mapping(), traversal);
    std::vector<Term> stand_ins = blanks(children.size());
    const Term label = Codec<Term>::build(form, stand_ins);
    std::vector<Term> attributes(label.attributes().begin(), label.attributes().end());
    std::erase_if(attributes, [](const Term& entry) { return entry.name() == other_names; });
    std::vector<typename Subject::Node> nodes;
    nodes.reserve(children.size());
    for (const P& child : children) nodes.push_back(Subject::at(child));
    const auto made =
        label.name() == nameless ? std::nullopt : subject.make(label.with_attributes(attributes), nodes);
    if (!made)
      throw support::InputError("the trace has a node '" + form.label.substr(0, 40) +
                                "' that the mapping cannot make");
    return Subject::handle(*made);
  }

 private:
  using Subject = pack::detail::TreeSubject<P>;
  static constexpr std::string_view nameless = "<node>";
  static constexpr std::string_view other_names = "<also>";

  static const pack::Mapping<P>& mapping() {
    static const pack::Mapping<P> made = MakeMapping();
    return made;
  }
  /// A form does not depend on the children.
  static std::vector<Term> blanks(std::size_t count) {
    std::vector<Term> children(count, Term::integer(0));
    return children;
  }
};

}  // namespace hoist::trace
