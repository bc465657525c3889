// The functions of the sprig library that Nomad offers.
#pragma once

#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {

// Each table has sprig's own names. sprig_functions() adds the prefix, and the names with "must".
Functions sprig_text_functions();
Functions sprig_word_functions();
Functions sprig_pattern_functions();
Functions sprig_path_functions();
Functions sprig_number_functions();
Functions sprig_list_functions();
Functions sprig_map_functions();
Functions sprig_value_functions();
Functions sprig_time_functions();
Functions sprig_version_functions();
Functions sprig_crypto_functions();

// Sprig converts whatever it is given, and takes 0 for what it cannot.
std::int64_t loose_integer(const Value& value);
double loose_float(const Value& value);
// A list's items other than nil, or any other value alone, as texts.
Strings loose_strings(const Value& value);
// From 0 to below `bound`, which must be positive.
std::uint64_t random_below(std::uint64_t bound);

}  // namespace drover::gotemplate
