#pragma once

#include "lang/hcl/evaluate.h"

namespace drover::hcl {

// The library of functions, by subject. None of these touches a file.
Functions standard_functions();

void add_number_functions(Functions& functions);
void add_string_functions(Functions& functions);
void add_format_functions(Functions& functions);
void add_collection_functions(Functions& functions);
void add_encoding_functions(Functions& functions);
void add_yaml_functions(Functions& functions);
void add_time_functions(Functions& functions);
void add_crypto_functions(Functions& functions);
void add_network_functions(Functions& functions);

// What jsonencode() gives.
std::string encode_json(const Value& value);
Value list_of(const Strings& strings);
Strings strings_of(const Value& list);

}  // namespace drover::hcl
