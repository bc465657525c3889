#include <fmt/core.h>
#include <re2/re2.h>

#include "base/base64.h"
#include "base/json_writer.h"
#include "base/unicode.h"
#include "lang/hcl/functions.h"
#include "lang/hcl/json.h"

namespace drover::hcl {
namespace {

void write_json(JsonWriter& out, const Value& value) {
  if (value.has_items()) {
    out.array(value.items(), [&](const Value& item) { write_json(out, item); });
  } else if (value.has_fields()) {
    out.object([&] {
      for (const auto& [name, field] : value.fields()) write_json(out.key(name), field);
    });
  } else if (value.kind() == Kind::kString) {
    out.value(value.string());
  } else {
    out.raw(value.is_null() ? "null" : value.string());
  }
}

Value json_encode(Arguments args) { return encode_json(args[0]); }

Value json_decode(Arguments args) {
  const Result<Json> json = parse_json(args[0].string());
  if (!json) throw BadValue(json.error().message);
  return from_json(*json);
}

Value base64_encode(Arguments args) { return encode_base64(args[0].string()); }

Value base64_decode(Arguments args) {
  const std::optional<std::string> text = decode_base64(args[0].string());
  if (!text) throw BadValue("the text is not base64");
  if (find_malformed_utf8(*text) != std::string::npos) throw BadValue("the result is not UTF-8");
  return *text;
}

Value url_encode(Arguments args) { return query_escape(args[0].string()); }

// One RFC 4180 record, after any blank lines. Empty at the end of the text.
Strings next_record(re2::StringPiece& rest) {
  static const RE2 kField(R"re((?:"((?:[^"]|"")*)"|([^",\n]*))(,|\n|$))re");
  while (rest.starts_with("\n")) rest.remove_prefix(1);
  Strings record;
  for (std::string quoted, bare, end = rest.empty() ? "" : ","; end == ",";) {
    if (!RE2::Consume(&rest, kField, &quoted, &bare, &end)) throw BadValue("a quote is misplaced");
    record.push_back(bare + replace_all(quoted, "\"\"", "\""));
    require_size(record.size() * kElementSize);
  }
  return record;
}

Value csv_decode(Arguments args) {
  const std::string text = clean_text(args[0].string());
  re2::StringPiece rest(text);
  const Strings header = next_record(rest);
  if (header.empty()) throw BadValue("the header line is missing");
  Value::Items rows;
  std::size_t size = 0;
  for (Strings record = next_record(rest); !record.empty(); record = next_record(rest)) {
    if (record.size() != header.size()) {
      throw BadValue(fmt::format("row {} does not have {} fields", rows.size() + 1, header.size()));
    }
    Value::Fields row;
    for (std::size_t i = 0; i < header.size(); ++i) row[header[i]] = record[i];
    if (row.size() != header.size()) throw BadValue("the header names a column twice");
    require_size(size += rows.emplace_back(std::move(row)).size());
  }
  return {std::move(rows), Kind::kList};
}

}  // namespace

std::string encode_json(const Value& value) {
  JsonWriter out;
  write_json(out, value);
  std::string text = out.take();
  // Go escapes these, and templates that embed the result depend on the exact bytes.
  for (const char32_t c : {U'<', U'>', U'&', U'\u2028', U'\u2029'}) {
    text = replace_all(text, encode_utf8({&c, 1}), fmt::format("\\u{:04x}", static_cast<int>(c)));
  }
  return text;
}

void add_encoding_functions(Functions& functions) {
  functions.insert({{"base64decode", {1, 1, base64_decode}},
                    {"base64encode", {1, 1, base64_encode}},
                    {"csvdecode", {1, 1, csv_decode}},
                    {"jsondecode", {1, 1, json_decode}},
                    {"jsonencode", {1, 1, json_encode, 10}},
                    {"urlencode", {1, 1, url_encode}}});
}

}  // namespace drover::hcl
