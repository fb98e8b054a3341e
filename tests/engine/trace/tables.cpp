// The compact tables of a trace, held to plain maps.

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>

#include <hoist/builtin/term_codec.hpp>
#include <hoist/term.hpp>
#include <hoist/trace/detail/writer.hpp>
#include <hoist/trace/trace.hpp>

#include "harness/harness.hpp"

namespace trace_test {
namespace {

using hoist::trace::Form;
using hoist::trace::NodeId;
using hoist::trace::Nodes;

/// Describes every node, and remembers nothing.
NodeId encode_plainly(Nodes& nodes, const hoist::Term& term) {
  std::vector<NodeId> children;
  for (const hoist::Term& child : term.children()) children.push_back(encode_plainly(nodes, child));
  return nodes.add(nodes.add_form(hoist::trace::Codec<hoist::Term>::describe(term)), children);
}

TEST_CASE("the tries of whole choices add up as single ones do, when a choice takes another's place too") {
  const hoist::test::TemporaryDirectory folder;
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same choices on every run
  const auto any_name = [&] { return hoist::Name("r" + std::to_string(random() % 20)); };
  std::vector<hoist::Name> names(6000);
  std::ranges::generate(names, any_name);
  std::map<std::string, std::uint64_t> expected;
  hoist::trace::detail::Writer writer(folder.file("t"), false);
  const NodeId input = writer.nodes().add(writer.nodes().add_form({.label = "a"}), {});
  writer.start({}, input);
  for (int round = 0; round < 30'000; ++round) {
    const std::size_t first = random() % (round % 2 == 0 ? 3 : names.size() - 8);
    if (round % 50 == 0) names[random() % 10] = any_name();
    const std::span<const hoist::Name> rules = std::span(names).subspan(first, random() % 8);
    writer.tried_each(rules);
    for (const hoist::Name rule : rules) ++expected[std::string(rule.text())];
  }
  writer.finish(hoist::trace::RunOutcome::success, "", input);
  CHECK(hoist::trace::read(folder.file("t")).ending.tried == expected);
}

TEST_CASE("equal chains have one id, in whatever order they come") {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    hoist::trace::Chains chains;
    std::map<std::vector<std::uint32_t>, hoist::trace::ChainId> plain{{{}, hoist::trace::Chains::empty}};
    std::vector<std::uint32_t> path;
    for (int move = 0; move < 200; ++move) {
      path.resize(path.size() - std::min<std::size_t>(path.size(), random() % 3));
      const hoist::trace::ChainId parent = plain.at(path);
      path.push_back(random() % 3 + (round % 2 == 0 ? move / 4 : 0));
      const hoist::trace::ChainId id = chains.extend(parent, path.back());
      REQUIRE(id == plain.try_emplace(path, plain.size()).first->second);
    }
  }
}

TEST_CASE("equal nodes have one id, and keep their forms and sizes") {
  std::mt19937 random(1);
  Nodes nodes;
  const std::array forms{Form{.label = "f"}, Form{.label = "f", .data = "other"}, Form::infix("add", "+", 1),
                         Form{.label = "12"}, Form{.label = "v", .variable = 0}};
  std::map<std::pair<std::size_t, std::vector<NodeId>>, NodeId> plain;
  std::vector<std::uint64_t> sizes;
  for (int added = 0; added < 3000; ++added) {
    const std::size_t form = random() % (added < 1500 ? 3 : forms.size());
    std::vector<NodeId> children(plain.empty() ? 0 : random() % 4);
    std::uint64_t size = 1;
    for (NodeId& child : children) {
      const std::size_t offset = random() % std::min<std::size_t>(plain.size(), 3);
      child = static_cast<NodeId>(added % 4 == 0 ? offset : plain.size() - 1 - offset);
      size = std::min(hoist::trace::max_size, size + sizes[child]);
    }
    const NodeId id = nodes.add(nodes.add_form(forms[form]), children);
    REQUIRE(id == plain.try_emplace({form, children}, plain.size()).first->second);
    if (id == sizes.size()) sizes.push_back(size);
    REQUIRE(nodes.size(id) == size);
    REQUIRE(std::ranges::equal(nodes.children(id), children));
    if (added > 1000) REQUIRE(nodes.form(id) == forms[form]);
  }
  CHECK(*std::ranges::max_element(sizes) > UINT32_MAX);
  CHECK(nodes.has_label("add"));
  CHECK(nodes.has_label("12"));
  CHECK_FALSE(nodes.has_label("v"));
  CHECK_FALSE(nodes.has_label("1"));
}

TEST_CASE("an encoder that forgets most terms gives the ids of one that describes them all") {
  using hoist::Term;
  std::mt19937 random(1);
  Nodes nodes;
  hoist::Traversal<Term> traversal;
  hoist::trace::Encoder<Term> encoder(nodes, traversal);
  std::vector<Term> live;
  for (const char* text : {"add", "1", "-1", "1.0", "\"1\"", "$0", "$1", "[]", "1{unit: m}", "add{wrap: 8}"})
    live.push_back(hoist::term::parse(text));
  const std::size_t leaves = live.size();
  live.resize(leaves + 6, live.front());
  // Terms die all the time, so their addresses come again.
  for (int made = 0; made < 3000; ++made) {
    const auto any = [&] {
      const Term& term = live[random() % 3 == 0 ? random() % live.size() : leaves + random() % 6];
      return term.size() < 100 ? term : live[random() % leaves];
    };
    const hoist::term::Symbol name(random() % 2 == 0 ? "x" : "add");
    const Term first = any();
    const Term second = any();
    const std::array shapes{
        Term::call(name, {first}),      Term::call(name, {first, second}),
        Term::list({first, second}),    Term::apply(first, {second}),
        Term::let(name, first, second), Term::lambda(name, first, random() % 2 == 0 ? live[0] : Term())};
    const Term& term = live[leaves + random() % 6] = shapes[random() % shapes.size()];
    // What it is told to expect is a copy of the term, or some other node.
    const NodeId expected = made % 3 == 0 ? encode_plainly(nodes, term) : random() % (nodes.count() + 1);
    const NodeId id = expected < nodes.count() ? encoder.encode_like(term, expected) : encoder.encode(term);
    REQUIRE(id == encode_plainly(nodes, term));
  }
}

TEST_CASE("a trace writes numbers of every length as they are") {
  const hoist::test::TemporaryDirectory folder;
  const std::string path = (std::filesystem::path(folder.path()) / "numbers.jsonl").string();
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> numbers;
  for (std::uint64_t power = 1; power < hoist::trace::max_size; power *= 10) {
    numbers.insert(numbers.end(), {power - 1, power, power + 1});
    for (int more = 0; more < 100; ++more) numbers.push_back(random() % power);
  }
  hoist::trace::detail::Writer writer(path, false);
  const NodeId leaf = writer.nodes().add(writer.nodes().add_form({.label = "x"}), {});
  writer.start({}, leaf);
  for (const std::uint64_t number : numbers) writer.change(hoist::Name("r"), leaf, leaf, number);
  writer.finish(hoist::trace::RunOutcome::success, "", leaf);
  CHECK(std::ranges::equal(hoist::trace::read(path).events, numbers, {}, &hoist::trace::Event::fresh_names));
}

TEST_CASE("a decoder that is trimmed builds again what it has let go of") {
  using hoist::Term;
  Nodes nodes;
  const NodeId first = encode_plainly(nodes, hoist::term::parse("f(g(x))"));
  hoist::trace::Decoder<Term> decoder(nodes);
  const Term kept = decoder.decode(first);
  const hoist::trace::FormId wrap = nodes.add_form({.label = "s"});
  NodeId last = first;
  for (int depth = 0; depth < 40'000; ++depth) {
    last = nodes.add(wrap, {{last}});
    decoder.decode(last);
  }
  decoder.trim();
  CHECK_FALSE(kept.is_shared());
  CHECK(decoder.decode(last).size() == 40'003);
  CHECK(decoder.decode(first) == kept);
}

}  // namespace
}  // namespace trace_test
