#include "formats/manifest/yaml.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <sstream>

#include "base/unicode.h"
#include "model/problem.h"

namespace drover::formats {
namespace {

constexpr std::size_t kValueSize = 16;

Json typed(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  const std::optional<std::int64_t> number = parse_integer<std::int64_t>(text);
  return number && std::to_string(*number) == text ? Json(*number) : Json(text);
}

// Builds from events, and not from the library's own tree, so that the limits hold as it grows.
class Builder final : public YAML::EventHandler {
 public:
  std::vector<Document> take() { return std::move(documents_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (++count_ > kMaxDocuments)
      refuse(mark, fmt::format("a file has a limit of {} documents", kMaxDocuments));
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(begin(mark, anchor, nullptr));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (find_malformed_utf8(text) != std::string::npos) refuse(mark, "this is not UTF-8 text");
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:"))
      refuse(mark, fmt::format("the tag {} is not supported", quote(tag)));
    Node node = begin(mark, anchor, tag == "!" || tag.ends_with(":str") ? Json(text) : typed(text));
    grow(mark, text.size());
    finish(std::move(node));
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Anchored* original = lookup(anchors_, anchor);
    if (original == nullptr) refuse(mark, "an alias cannot lie inside what it stands for");
    grow(mark, original->size);
    Node node = begin(mark, YAML::NullAnchor, original->value);
    node.height = original->height;
    finish(std::move(node));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back(begin(mark, anchor, JsonArray{}));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back(begin(mark, anchor, JsonObject{}));
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Node {
    Json value;
    YAML::Mark mark;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t size_before = 0;
    std::size_t height = 0;
    Spot spot{};
    std::optional<std::pair<std::string, YAML::Mark>> key{};  // Of the value that comes next.
  };
  struct Anchored {
    Json value;
    std::size_t size = 0;
    std::size_t height = 0;
  };

  [[noreturn]] static void refuse(const YAML::Mark& mark, const std::string& message) {
    throw YAML::ParserException(mark, message);
  }

  void grow(const YAML::Mark& mark, std::size_t size) {
    size_ += size;
    if (size_ > kMaxExpandedSize)
      refuse(mark, fmt::format("with its aliases written out, the YAML exceeds the limit of {}",
                               format_bytes(kMaxExpandedSize)));
  }

  void check_depth(const YAML::Mark& mark, std::size_t height) const {
    if (open_.size() + height > kMaxYamlDepth)
      refuse(mark, fmt::format("the YAML exceeds the nesting limit of {}", kMaxYamlDepth));
  }

  Node begin(const YAML::Mark& mark, YAML::anchor_t anchor, Json value) {
    check_depth(mark, 0);
    Node node{std::move(value), mark, anchor, size_, 0, {static_cast<std::size_t>(mark.pos)}};
    grow(mark, kValueSize);
    return node;
  }

  void close() {
    Node node = std::move(open_.back());
    open_.pop_back();
    finish(std::move(node));
  }

  void finish(Node node) {
    check_depth(node.mark, node.height);
    if (node.anchor != YAML::NullAnchor) {
      const std::size_t size = size_ - node.size_before;
      grow(node.mark, size);  // The copy counts towards the size limit.
      anchors_[node.anchor] = {node.value, size, node.height};
    }
    if (open_.empty()) {
      if (!node.value.is_null())
        documents_.push_back({std::move(node.value), std::move(node.spot)});
      return;
    }
    Node& parent = open_.back();
    parent.height = std::max(parent.height, node.height + 1);
    if (JsonArray* list = parent.value.if_array()) {
      parent.spot.parts[model::index_step(list->size())] = std::move(node.spot);
      list->push_back(std::move(node.value));
    } else if (parent.key) {
      const auto [key, mark] = *std::exchange(parent.key, std::nullopt);
      put(parent, key, mark, std::move(node));
    } else {
      if (node.value.is_structured()) refuse(node.mark, "a key must be text");
      parent.key = {to_display_text(node.value), node.mark};
    }
  }

  // A key that is written out wins over a merged one, wherever it stands.
  static void put(Node& map, const std::string& key, const YAML::Mark& mark, Node node) {
    JsonObject& object = map.value.get_object();
    if (key != "<<") {
      node.spot.offset = mark.pos;
      if (!map.spot.parts.emplace(key, std::move(node.spot)).second)
        refuse(mark, fmt::format("the key {} is there twice", quote(key)));
      object[key] = std::move(node.value);
      return;
    }
    for (const Json& merged :
         node.value.is_array() ? items_of(node.value) : std::span<const Json>(&node.value, 1)) {
      if (!merged.is_object()) refuse(mark, "<< takes a mapping, or a list of them");
      object.insert(merged.get_object().begin(), merged.get_object().end());
    }
  }

  std::vector<Document> documents_;
  std::vector<Node> open_;
  std::map<YAML::anchor_t, Anchored> anchors_;
  std::size_t count_ = 0;
  std::size_t size_ = 0;
};

}  // namespace

std::size_t Spot::offset_of(const Strings& path) const {
  const Spot* spot = this;
  for (const std::string& step : path) {
    const Spot* deeper = lookup(spot->parts, step);
    if (deeper == nullptr) break;
    spot = deeper;
  }
  return spot->offset;
}

Result<std::vector<Document>> read_yaml(const hcl::Source& source) {
  if (source.text.size() > kMaxManifestSize)
    return invalid("{}: error: a manifest has a limit of {}", source.name,
                   format_bytes(kMaxManifestSize));
  const auto refuse = [&](std::size_t offset, std::string_view message) {
    offset = std::min(offset, source.text.size());
    return invalid("{}", hcl::describe({&source, offset, offset}, message));
  };
  if (const std::size_t offset = find_malformed_utf8(source.text); offset != std::string::npos)
    return refuse(offset, "this is not UTF-8 text");
  // The library notices a quote that is never closed only if the last line has something on it.
  const bool ends_blank = trim(source.text.substr(source.text.rfind('\n') + 1)).empty();
  std::istringstream stream(source.text + (ends_blank ? "\n#" : ""));
  Builder builder;
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
  } catch (const YAML::Exception& error) {
    // JSON writes a character beyond U+FFFF as two escapes, which YAML refuses.
    if (Result<Json> json = parse_json(source.text);
        json && error.msg.starts_with("invalid unicode"))
      return std::vector<Document>{{*std::move(json), {}}};
    return refuse(error.mark.pos, "Invalid YAML: " + error.msg);
  }
  return builder.take();
}

}  // namespace drover::formats
