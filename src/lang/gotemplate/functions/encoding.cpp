#include "base/base64.h"
#include "lang/gotemplate/encodings.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {

namespace {

template <bool IsIndented, bool EscapesHtml>
Value write_json(Arguments args) {
  return to_json(args[0], {IsIndented, EscapesHtml});
}

// An empty text reads as an empty map, so that a variable may be unset.
template <Value (*Read)(std::string_view)>
Value read_document(Arguments args) {
  return args[0].string().empty() ? Value::Map() : Read(args[0].string());
}

Value spew(Arguments args) {
  std::string text;
  for (const Value& value : args) require_size((text += to_spew(value)).size());
  return text;
}

Value nothing(Arguments) { return std::string(); }

Value from_base64(const std::string& text) {
  std::optional<std::string> bytes = decode_base64(text);
  if (!bytes) throw Mistake("illegal base64 data");
  return *std::move(bytes);
}

Value to_base64_url(Arguments args) { return encode_base64_url(args[0].string()); }

Value from_base64_url(Arguments args) {
  return from_base64(replace_all(replace_all(args[0].string(), "-", "+"), "_", "/"));
}

}  // namespace

Functions encoding_functions() {
  constexpr std::size_t kAny = Function::kAny;
  return {
      {"parseJSON", {1, 1, read_document<from_json_text>}},
      {"toJSON", {1, 1, write_json<false, true>}},
      {"toJSONPretty", {1, 1, write_json<true, true>}},
      {"toUnescapedJSON", {1, 1, write_json<false, false>}},
      {"toUnescapedJSONPretty", {1, 1, write_json<true, false>}},
      {"parseYAML", {1, 1, read_document<from_yaml_text>}},
      {"toYAML", {1, 1, [](Arguments a) -> Value { return to_yaml(a[0]); }}},
      {"toTOML", {1, 1, [](Arguments a) -> Value { return to_toml(a[0]); }}},
      {"spew_sdump", {0, kAny, spew}},
      {"spew_sprintf",
       {1, kAny,
        [](Arguments a) -> Value { return go_printf(a[0].string(), a.subspan(1), true); }}},
      // On Nomad these two write to the agent's own output, where no secret belongs.
      {"spew_dump", {0, kAny, nothing}},
      {"spew_printf", {1, kAny, nothing}},
      {"base64Encode", {1, 1, [](Arguments a) -> Value { return encode_base64(a[0].string()); }}},
      {"base64Decode", {1, 1, [](Arguments a) { return from_base64(a[0].string()); }}},
      {"base64URLEncode", {1, 1, to_base64_url}},
      {"base64URLDecode", {1, 1, from_base64_url}}};
}

}  // namespace drover::gotemplate
