#include <hoist/trace/nodes.hpp>

#include <algorithm>
#include <functional>
#include <utility>

namespace hoist::trace {

FormId Nodes::add_form(Form form) {
  const std::hash<std::string> hash_of;
  std::uint64_t hash = detail::mix(hash_of(form.label), form.variable.value_or(0));
  if (!form.data.empty()) hash = detail::mix(hash, hash_of(form.data));
  if (form.binder) hash = detail::mix(hash, hash_of(form.binder->name));
  for (const std::string& piece : form.text) hash = detail::mix(hash, hash_of(piece));

  const auto fresh = static_cast<FormId>(forms_.size());
  const FormId id = form_table_.intern(hash, fresh, [&](FormId known) { return forms_[known] == form; });
  if (id != fresh) return id;
  if (!form.binder && !form.variable) labels_.insert(form.label);
  forms_.push_back(std::move(form));
  return id;
}

NodeId Nodes::add(FormId form, std::span<const NodeId> children) {
  std::uint64_t hash = detail::mix(1, form);
  for (const NodeId child : children) hash = detail::mix(hash, child);

  const auto fresh = static_cast<NodeId>(nodes_.size());
  const NodeId id = node_table_.intern(hash, fresh, [&](NodeId known) {
    return form_id(known) == form && std::ranges::equal(this->children(known), children);
  });
  if (id != fresh) return id;
  std::uint64_t total = 1;
  for (const NodeId child : children) total = std::min(max_size, total + size(child));
  nodes_.push_back({form, static_cast<std::uint32_t>(children.size()), children_.size(), total});
  children_.insert(children_.end(), children.begin(), children.end());
  return id;
}

}  // namespace hoist::trace
