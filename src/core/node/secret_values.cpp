#include "core/node/secret_values.h"

#include <algorithm>

namespace drover::node {
namespace {

using gotemplate::Value;

Value texts_value(const Json& list) {
  Strings texts;
  for (const Json& item : items_of(list)) texts.push_back(to_display_text(item));
  return list.is_null() ? Value::nil_list() : Value::of_strings(texts);
}

Value nil_pointer(std::string_view type) { return Value().with({.type = type, .is_nil = true}); }

Value map_value(const Json& object) {
  return object.is_object() ? json_value(object) : Value(Value::Map()).with({.is_nil = true});
}

Value auth_value(const Json& auth) {
  if (!auth.is_object()) return nil_pointer("*dependency.SecretAuth");
  return gotemplate::Struct{"*dependency.SecretAuth",
                            {{"ClientToken", text_at(auth, "client_token")},
                             {"Accessor", text_at(auth, "accessor")},
                             {"Policies", texts_value(at(auth, "policies"))},
                             {"Metadata", map_value(at(auth, "metadata"))},
                             {"LeaseDuration", integer_at(auth, "lease_duration")},
                             {"Renewable", flag_at(auth, "renewable")}}};
}

std::string as_pem(const Json& text) {
  return is_empty(text) ? "" : std::string(trim(to_display_text(text))) + "\n";
}

}  // namespace

// A number stays the text that it was, as Go's json.Number does.
Value json_value(const Json& json) {
  if (json.is_bool()) return json.get_bool();
  if (json.is_string()) return to_display_text(json);
  if (json.is_number()) {
    const Value number =
        json.is_int64() ? Value(json.get_int64()) : Value(json.to_number<double>());
    const std::string text =
        json.is_double() ? gotemplate::fixed_text(json.get_double()) : to_text(json);
    return gotemplate::Struct{
        .type = "json.Number", .text = text, .in_json = number, .is_text = true};
  }
  if (json.is_array()) {
    Value::List items;
    for (const Json& item : json.get_array()) items.push_back(json_value(item));
    return items;
  }
  if (json.is_null()) return {};
  Value::Map members;
  for (const auto& member : json.get_object()) members[member.key()] = json_value(member.value());
  // A field of what is absent is an error, or `.Data.data.x` on KV 1 would give "<no value>" as a
  // password.
  return Value(std::move(members)).with({.absent = Value().with({.type = "interface {}"})});
}

Value secret_value(const Json& answer) {
  if (answer.is_null()) return {};
  const Json& data = at(answer, "data");
  return gotemplate::Struct{"*dependency.Secret",
                            {{"RequestID", text_at(answer, "request_id")},
                             {"LeaseID", text_at(answer, "lease_id")},
                             {"LeaseDuration", integer_at(answer, "lease_duration")},
                             {"Renewable", flag_at(answer, "renewable")},
                             {"Data", map_value(data)},
                             {"Warnings", texts_value(at(answer, "warnings"))},
                             {"Auth", auth_value(at(answer, "auth"))},
                             {"WrapInfo", nil_pointer("*dependency.SecretWrapInfo")}}};
}

Value secret_names_value(const Json& answer) {
  Strings names;
  for (const Json& name : items_at(at(answer, "data"), "keys"))
    names.push_back(to_display_text(name));
  std::ranges::sort(names);
  return Value::of_strings(names);
}

Value certificate_value(const Json& answer) {
  const Json& data = at(answer, "data");
  Strings chain;
  for (const Json& each : items_at(data, "ca_chain")) chain.push_back(as_pem(each));
  gotemplate::Struct parts{"dependency.PemEncoded",
                           {{"Cert", as_pem(at(data, "certificate"))},
                            {"Key", as_pem(at(data, "private_key"))},
                            {"CA", as_pem(at(data, "issuing_ca"))},
                            {"CAChain", Value::of_strings(chain)}}};
  parts.methods = [same = Value(parts)](std::string_view name, gotemplate::Arguments) {
    return name == "Data" ? std::optional(same) : std::nullopt;
  };
  return parts;
}

}  // namespace drover::node
