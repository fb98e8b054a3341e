#include <hoist/trace/nodes.hpp>

#include <algorithm>
#include <functional>
#include <mutex>
#include <new>
#include <utility>

namespace hoist::trace {
namespace {

std::uint64_t hash_of_text(std::string_view text) { return std::hash<std::string_view>()(text); }

std::uint64_t hash_of_unlabelled(const Form& form) {
  std::uint64_t hash = detail::mix(form.precedence, std::uint64_t{form.variable.value_or(0)} << 8U);
  if (!form.data.empty()) hash = detail::mix(hash, hash_of_text(form.data));
  if (form.binder) hash = detail::mix(hash, hash_of_text(form.binder->name));
  for (const std::string& piece : form.text) hash = detail::mix(hash, hash_of_text(piece));
  return hash;
}

bool shows_label(const Form& form) { return !form.binder && !form.variable; }
bool looks_like_number(std::string_view text) {
  return !text.empty() && (text.front() == '-' || (text.front() >= '0' && text.front() <= '9'));
}

}  // namespace

FormId Nodes::add_form(Form form) {
  const std::string text = std::exchange(form.label, {});
  const bool is_shown = shows_label(form);
  const auto is_rest = [&](std::uint32_t known) { return unlabelled_[known] == form; };
  // Most new forms differ from the last one only in their label.
  const std::uint32_t rest =
      !labelled_.empty() && is_rest(labelled_.back().rest)
          ? labelled_.back().rest
          : unlabelled_table_.intern(hash_of_unlabelled(form), static_cast<std::uint32_t>(unlabelled_.size()),
                                     is_rest);
  if (rest == unlabelled_.size()) unlabelled_.push_back(std::move(form));

  const std::uint64_t hash = hash_of_text(text);
  const auto has_text = [&](FormId known) { return label(known) == text; };
  const auto fresh = static_cast<FormId>(form_count());
  const FormId id = form_table_.intern(detail::mix(hash, rest), fresh, [&](FormId known) {
    return labelled_[known].rest == rest && has_text(known);
  });
  if (id != fresh) return id;
  labels_.append(text);
  labelled_.push_back({labels_.size(), rest, detail::IdTable::vacant});
  if (is_shown && !looks_like_number(text)) label_table_.intern(hash, id, has_text);
  if (keeps_whole_forms_) copy_form(id, whole_forms_.emplace_back());
  return id;
}

void Nodes::copy_form(FormId form, Form& copy) const {
  copy = unlabelled(form);
  copy.label = label(form);
}

const std::deque<Form>& Nodes::forms() const {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  keeps_whole_forms_ = true;
  for (auto form = static_cast<FormId>(whole_forms_.size()); form < form_count(); ++form)
    copy_form(form, whole_forms_.emplace_back());
  return whole_forms_;
}

bool Nodes::has_label(const std::string& label) const {
  const std::uint64_t hash = hash_of_text(label);
  const auto has_text = [&](FormId known) { return this->label(known) == label; };
  if (!looks_like_number(label)) return label_table_.find(hash, has_text) != detail::IdTable::vacant;
  for (std::uint32_t rest = 0; rest < unlabelled_.size(); ++rest) {
    const auto is_it = [&](FormId known) { return labelled_[known].rest == rest && has_text(known); };
    if (shows_label(unlabelled_[rest]) &&
        form_table_.find(detail::mix(hash, rest), is_it) != detail::IdTable::vacant)
      return true;
  }
  return false;
}

NodeId Nodes::add(FormId form, std::span<const NodeId> children) {
  if (children.empty()) {
    NodeId& leaf = labelled_[form].leaf;
    return leaf != detail::IdTable::vacant ? leaf : leaf = append(form, children);
  }
  const auto is_it = [&](NodeId known) { return is(known, form, children); };
  // Most nodes are made just after their newest child. Finding them there saves a miss in the cache.
  const NodeId after_children = *std::ranges::max_element(children) + 1;
  const auto fresh = static_cast<NodeId>(count());
  if (after_children == fresh) return append(form, children);
  if (is_it(after_children)) return after_children;
  std::uint64_t hash = detail::mix(1, form);
  for (const NodeId child : children) hash = detail::mix(hash, child);
  const NodeId id = node_table_.intern(hash, fresh, is_it);
  return id == fresh ? append(form, children) : id;
}

NodeId Nodes::append(FormId form, std::span<const NodeId> children) {
  if (children_.size() + children.size() > UINT32_MAX) throw std::bad_alloc();
  std::uint64_t total = 1;
  for (const NodeId child : children) total = std::min(max_size, total + size(child));
  const auto id = static_cast<NodeId>(count());
  if (total >= UINT32_MAX) large_sizes_.emplace(id, total);
  children_.append(children);
  nodes_.push_back({form, static_cast<std::uint32_t>(children_.size()),
                    static_cast<std::uint32_t>(std::min<std::uint64_t>(total, UINT32_MAX))});
  return id;
}

}  // namespace hoist::trace
