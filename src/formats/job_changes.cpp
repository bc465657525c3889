#include "formats/job_changes.h"

#include <boost/pfr/core.hpp>
#include <functional>
#include <set>

#include "base/reflect.h"
#include "formats/job_schema.h"
#include "model/artifact_source.h"
#include "model/features.h"

namespace drover::formats {
namespace {

const Field& group_block() {
  static const Field& block = *field_of(&job_block(), "TaskGroups");
  return block;
}

// Calls `visit` with each member's pointer and key, except for a job's groups.
template <class T>
void for_each_key(const auto& visit) {
  static_assert(boost::mp11::mp_size<MembersOf<T>>() == boost::pfr::tuple_size_v<T>,
                "a member of the job model is missing from its DESCRIBE");
  boost::mp11::mp_for_each<MembersOf<T>>([&](auto member) {
    static const std::string kKey = reflect::key_for(member.name, reflect::Keys::kNomad);
    if constexpr (!kIs<std::remove_cvref_t<decltype(std::declval<T>().*member.pointer)>,
                       SharedList>)
      visit(member.pointer, kKey);
  });
}

template <class T>
bool may_change_in_place(const T& a, const T& b, const Field* field);

// The order of tasks means nothing.
bool list_may_change_in_place(const std::vector<model::Task>& a, const std::vector<model::Task>& b,
                              const Field* field) {
  return a.size() == b.size() && std::ranges::all_of(a, [&](const model::Task& task) {
           const auto other = std::ranges::find(b, task.name, &model::Task::name);
           return other != b.end() && may_change_in_place(task, *other, field);
         });
}

// An empty block is equivalent to an absent one.
template <Described T>
bool list_may_change_in_place(const std::vector<T>& a, const std::vector<T>& b,
                              const Field* field) {
  static const T kBlank{};
  for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    if (!may_change_in_place(i < a.size() ? a[i] : kBlank, i < b.size() ? b[i] : kBlank, field))
      return false;
  }
  return true;
}

// Whether every difference between the two, if there is any, can be applied in place.
template <class T>
bool may_change_in_place(const T& a, const T& b, const Field* field) {
  if (field != nullptr && (field->is_in_place || field->always_replaces)) return field->is_in_place;
  if constexpr (Described<T>) {
    bool in_place = true;
    for_each_key<T>([&](auto member, const std::string& key) {
      in_place = in_place && (a.*member == b.*member ||
                              may_change_in_place(a.*member, b.*member, field_of(field, key)));
    });
    return in_place;
  } else if constexpr (requires { list_may_change_in_place(a, b, field); }) {
    return list_may_change_in_place(a, b, field);
  } else if constexpr (kIs<T, std::optional>) {
    return a && b && may_change_in_place(*a, *b, field);
  } else if constexpr (kIs<T, std::map>) {
    return std::ranges::equal(a, b, [&](const auto& one, const auto& other) {
      return one.first == other.first &&
             (one.second == other.second || may_change_in_place(one.second, other.second, field));
    });
  } else if constexpr (std::is_same_v<T, std::string>) {
    return field != nullptr && (a.empty() ? b : a) == field->if_empty && (a.empty() || b.empty());
  } else {
    return false;
  }
}

// The keys at or below which some feature is needed. They are few, so a walk can skip the rest.
const std::set<const Field*>& fields_with_needs() {
  static const std::set<const Field*> kFields = [] {
    std::set<const Field*> found;
    const std::function<bool(const Field&)> search = [&](const Field& field) {
      bool has_needs = !field.feature.empty();
      for (const Schema* fields : {&field.fields, &field.internal_fields}) {
        for (const Field& each : *fields) has_needs = search(each) || has_needs;
      }
      if (has_needs) found.insert(&field);
      return has_needs;
    };
    search(job_block());
    return found;
  }();
  return kFields;
}

template <class T>
void add_needs(const T& value, const Field& field, std::vector<std::string_view>& features) {
  if constexpr (Described<T>) {
    static const T kBlank{};
    for_each_key<T>([&](auto member, const std::string& key) {
      if (value.*member == kBlank.*member) return;
      const Field* inner = field_of(&field, key);
      if (!fields_with_needs().contains(inner)) return;
      if (!inner->feature.empty()) features.push_back(inner->feature);
      add_needs(value.*member, *inner, features);
    });
  } else if constexpr (kIs<T, std::optional>) {
    add_needs(*value, field, features);
  } else if constexpr (kIs<T, std::vector>) {
    for (const auto& item : value) add_needs(item, field, features);
  } else if constexpr (kIs<T, std::map>) {
    for (const auto& [name, item] : value) add_needs(item, field, features);
  }
}

// What the schema cannot say, since only some values of a key need it.
void add_needs_of_values(const model::Group& group, std::vector<std::string_view>& features) {
  if (group.network().has_namespace()) features.push_back(model::kMakesNetworks);
  const auto is_inner = [](const auto& block) {
    return block.address_mode.starts_with("alloc") || block.address_mode == "driver";
  };
  for (const model::Offer& offer : group.offers()) {
    if (is_inner(*offer.service) || std::ranges::any_of(offer.service->checks, is_inner))
      features.push_back(model::kMakesNetworks);
    if (std::ranges::count(offer.service->checks, "grpc", &model::Check::type) > 0)
      features.push_back(model::kChecksGrpc);
  }
  for (const model::Task& task : group.tasks) {
    if (contains(task.config.text, R"("load":)")) features.push_back(model::kLoadsImages);
    if (contains(task.config.text, R"("advertise_ipv6_address":)"))
      features.push_back(model::kMakesNetworks);
    for (const model::Artifact& artifact : task.artifacts) {
      if (const auto source = model::parse_source(artifact); source && source->is_in_bucket())
        features.push_back(model::kReadsBuckets);
    }
  }
}

}  // namespace

bool same_process(const model::Task& a, const model::Task& b) {
  return may_change_in_place(a, b, field_of(&group_block(), "Tasks"));
}

bool same_work(const model::Job& a, const model::Job& b, std::string_view group) {
  const model::Group* old_group = a.find_group(group);
  const model::Group* new_group = b.find_group(group);
  if (old_group == nullptr || new_group == nullptr || !may_change_in_place(a, b, &job_block()) ||
      !may_change_in_place(*old_group, *new_group, &group_block()))
    return false;
  // The meta of a job or a group counts only where a task sees it.
  return std::ranges::all_of(old_group->tasks, [&](const model::Task& task) {
    return merged_meta(a, *old_group, task) == merged_meta(b, *new_group, task);
  });
}

std::vector<std::string_view> features_needed(const model::Job& job, const model::Group& group) {
  std::vector<std::string_view> features;
  add_needs(job, job_block(), features);
  add_needs(group, group_block(), features);
  add_needs_of_values(group, features);
  return features;
}

}  // namespace drover::formats
