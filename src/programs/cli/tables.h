#pragma once

#include "base/json.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::cli {

using Rows = std::vector<Strings>;
// The first row is the heading. An empty cell reads "<none>".
void print_table(std::string_view title, const Rows& rows);
// Each row is a name and its value.
void print_fields(std::string_view title, const Rows& rows);

// Ways to show one member of an API object.
std::string cell(const Json& object, std::string_view key);
Strings cells(const Json& object, std::initializer_list<std::string_view> keys);
std::string id_cell(const Json& object, std::string_view key, bool verbose);
std::string time_cell(const Json& object, std::string_view key);  // From nanoseconds or RFC 3339.
std::string age_cell(const Json& object, std::string_view key, bool verbose);

std::string format_time(Instant instant);

}  // namespace drover::cli
