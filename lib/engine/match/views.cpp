#include "hoist/match/views.hpp"

#include <vector>

#include "nodes.hpp"

namespace hoist::pack {

Views::Views(Subject& subject) : nodes_(std::make_unique<matching::SubjectNodes>(subject)) {}

Views::~Views() = default;

Subject& Views::subject() const { return nodes_->subject(); }

Term Views::view(Subject::Node node) { return nodes_->view(matching::SubjectNodes::at(node)); }

std::optional<Subject::Node> Views::import(const Term& term) {
  const matching::Value value = nodes_->import(term);
  return value ? std::optional(value.node) : std::nullopt;
}

Term Views::label(Subject::Node node) { return nodes_->head_of(matching::SubjectNodes::at(node)).term; }

std::optional<Subject::Node> Views::make(const Term& label, std::span<const Subject::Node> children) {
  std::vector<matching::Value> values;
  for (const Subject::Node child : children) values.push_back(matching::SubjectNodes::at(child));
  const matching::Value value = nodes_->make(label, values);
  return value ? std::optional(value.node) : std::nullopt;
}

bool Views::is_boundary(const Term& term) {
  static const term::Symbol unnamed("<node>");
  return term.is(unnamed, 1) && !term.has_attributes();
}

}  // namespace hoist::pack
