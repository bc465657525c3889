#include "formats/manifest/pod_text.h"

#include <re2/re2.h>

#include "model/sets/role.h"

namespace drover::formats {
namespace {

constexpr std::size_t kMostExpanded = 256U << 10U;  // The limit for one container.
constexpr std::string_view kMark("\0", 1);

constexpr const char* kNodeAddress = "attr.unique.network.ip-address";

std::string reference(std::string_view name) { return fmt::format("{}{}}}", kMark, name); }

std::string finished(std::string_view text) {
  return replace_all(PodText::literal(text), kMark, "${");
}

// The value of a label that Kubernetes itself would have given the pod, if `key` is one.
std::optional<std::string> given_label(std::string_view key, bool is_indexed) {
  constexpr std::string_view kOfSet = "jobset.sigs.k8s.io/";
  if (key.starts_with(kOfSet) && model::labels_of({}, "").contains(key.substr(kOfSet.size())))
    return reference(fmt::format("jobset.{}", key.substr(kOfSet.size())));
  if (key == "job-name" || key == "batch.kubernetes.io/job-name") return reference("NOMAD_JOB_ID");
  if (key == "batch.kubernetes.io/job-completion-index")
    return is_indexed ? reference("NOMAD_ALLOC_INDEX") : "";
  return std::nullopt;
}

}  // namespace

PodText::PodText(const PodMetadata& metadata) : metadata_(metadata) {
  if (metadata.is_indexed) variables_["JOB_COMPLETION_INDEX"] = reference("NOMAD_ALLOC_INDEX");
}

std::string PodText::literal(std::string_view text) {
  return replace_all(text, "${", "${jobset.dollar}{");
}

std::optional<std::string> PodText::variable(std::string_view name) const {
  static const RE2 kOfSet("DROVER_(JOBSET|ATTEMPT|RANK|WORLD_SIZE|GROUP_RANK|GROUP_SIZE)");
  static const RE2 kOfCoordinator(R"(DROVER_COORDINATOR(_ADDR|_PORT_\w+)?)");
  if (const std::string* own = lookup(variables_, name)) return *own;
  const bool is_set_by_node = RE2::FullMatch(name, kOfSet) ||
                              (metadata_.has_coordinator && RE2::FullMatch(name, kOfCoordinator));
  return is_set_by_node ? std::optional(reference(name)) : std::nullopt;
}

std::optional<std::string> PodText::field(const std::string& path) const {
  static const StringMap kPlain{
      {"metadata.name", "jobset.pod-name"}, {"metadata.namespace", "NOMAD_NAMESPACE"},
      {"metadata.uid", "NOMAD_ALLOC_ID"},   {"spec.nodeName", "node.unique.name"},
      {"status.podIP", "jobset.address"},   {"status.podIPs", "jobset.address"},
      {"status.hostIP", kNodeAddress},      {"status.hostIPs", kNodeAddress}};
  static const RE2 kKeyed(R"(metadata\.(labels|annotations)\['(.+)'\])");
  if (const std::string* name = lookup(kPlain, path)) return reference(*name);
  std::string kind;
  std::string key;
  if (!RE2::FullMatch(path, kKeyed, &kind, &key)) return std::nullopt;
  if (std::optional<std::string> given = given_label(key, metadata_.is_indexed)) return given;
  if (const std::string* own =
          lookup(kind == "labels" ? metadata_.labels : metadata_.annotations, key))
    return *own;
  const bool would_be_given = key == "controller-uid" || key.starts_with("batch.kubernetes.io/") ||
                              key.starts_with("jobset.sigs.k8s.io/");
  return would_be_given ? std::nullopt : std::optional("");
}

void PodText::add_variable(Fields& item) {
  const std::string name = item.required_text("name");
  item.require(!contains(name, "=") && !contains(name, "$"), "name",
               R"(it cannot hold "=" or "$")");
  std::string value = expand(item.text("value"), item.place().at("value"));
  item.object("valueFrom", [&](Fields& source) {
    item.require(value.empty(), "valueFrom", "it cannot go with a value");
    source.refuse("secretKeyRef configMapKeyRef resourceFieldRef fileKeyRef");
    source.object("fieldRef", [&](Fields& ref) {
      ref.refuse_unless("apiVersion", {"v1"});
      const std::string path = ref.required_text("fieldPath");
      const std::optional<std::string> found = field(path);
      ref.require(found || path.empty(), "fieldPath", "{} is not supported", quote(path));
      expanded_ += found.value_or("").size();
      ref.require(expanded_ <= kMostExpanded, "",
                  "expansion exceeds the limit of {} in a container", format_bytes(kMostExpanded));
      if (expanded_ <= kMostExpanded) value = found.value_or("");
    });
  });
  variables_[name] = std::move(value);
}

// As in Kubernetes, "$$" is one dollar, and a name that is not defined stays as it was written.
std::string PodText::expand(std::string_view text, const model::Place& place) {
  const std::size_t last_close = text.rfind(')');
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view next = text.substr(i, 2);
    if (next != "$(" || last_close == std::string::npos || last_close < i) {
      result += text[i];
      i += next == "$$" ? 1 : 0;
      continue;
    }
    const std::size_t close = text.find(')', i);
    const std::string_view name = text.substr(i + 2, close - i - 2);
    const std::optional<std::string> value = variable(name);
    expanded_ += value ? value->size() : 0;
    if (expanded_ > kMostExpanded) {
      place.require(false, "", "expansion exceeds the limit of {} in a container",
                    format_bytes(kMostExpanded));
      return "";
    }
    result += value ? *value : text.substr(i, close + 1 - i);
    i = close;
  }
  return result;
}

Strings PodText::expand(const Strings& texts, const model::Place& place) {
  Strings all;
  for (const std::string& text : texts) all.push_back(finished(expand(text, place)));
  return all;
}

StringMap PodText::environment() const {
  StringMap all;
  for (const auto& [name, value] : variables_) all[name] = finished(value);
  return all;
}

}  // namespace drover::formats
