#pragma once

#include <optional>

#include "base/raw_json.h"
#include "formats/schema.h"
#include "model/problem.h"

namespace drover::formats {

// Parses a free-form block. One that nests too deeply to be stored, sent or shown is reported to
// `place`, and nothing is returned.
std::optional<Json> parse_free_form(const RawJson& raw, std::string_view name,
                                    const model::Place& place);

// Checks a block that was read with no schema, such as a driver's `config`, and gives each value
// its shape and default, under its HCL name. As in HCL, numbers and bools convert to and from text.
// `owner` is for messages, as in "the docker driver".
JsonObject shape_free_form(const Json& block, const Schema& schema, std::string_view owner,
                           const model::Place& place);

// These read values from the result of shape_free_form().
Strings texts_at(const Json& block, std::string_view key);
StringMap text_map_at(const Json& block, std::string_view key);

}  // namespace drover::formats
