#include "lang/hcl/functions.h"

namespace drover::hcl {

Functions standard_functions() {
  Functions functions;
  add_number_functions(functions);
  add_string_functions(functions);
  add_format_functions(functions);
  add_collection_functions(functions);
  add_encoding_functions(functions);
  add_yaml_functions(functions);
  add_time_functions(functions);
  add_crypto_functions(functions);
  add_network_functions(functions);
  return functions;
}

Value list_of(const Strings& strings) {
  return {Value::Items(strings.begin(), strings.end()), Kind::kList};
}

Strings strings_of(const Value& list) {
  Strings strings;
  for (const Value& item : list.items()) strings.push_back(item.string());
  return strings;
}

}  // namespace drover::hcl
