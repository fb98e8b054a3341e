#pragma once

#include <memory>
#include <optional>
#include <span>

#include "hoist/match/subject.hpp"

namespace hoist::pack {

namespace matching {
class SubjectNodes;
}

/// Shows the nodes of a subject as terms, and makes nodes of terms that were built from those. Data that
/// packs cannot name survives the round trip.
class Views {
 public:
  /// Views of the nodes of `subject`, which must outlive this.
  explicit Views(Subject& subject);
  Views(const Views&) = delete;
  Views& operator=(const Views&) = delete;
  ~Views();

  /// The subject whose nodes it shows.
  [[nodiscard]] Subject& subject() const;
  /// The node, and what lies below it, as a term.
  [[nodiscard]] Term view(Subject::Node node);
  /// The node for a term. Nothing if the subject cannot hold it.
  [[nodiscard]] std::optional<Subject::Node> import(const Term& term);

  /// The root of the node's view, without its children.
  [[nodiscard]] Term label(Subject::Node node);
  /// A node with such a root over these children. Nothing if the subject cannot hold it.
  [[nodiscard]] std::optional<Subject::Node> make(const Term& label, std::span<const Subject::Node> children);

  /// Whether the term stands for a boundary of a subject, and so must be kept whole.
  [[nodiscard]] static bool is_boundary(const Term& term);

 private:
  std::unique_ptr<matching::SubjectNodes> nodes_;
};

}  // namespace hoist::pack
