#pragma once

#include "base/json.h"
#include "base/json_type.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::cli {

using Rows = std::vector<Strings>;
// The first row is the heading. An empty cell reads "<none>".
void print_table(std::string_view title, const Rows& rows);
// Each row is a name and its value.
void print_fields(std::string_view title, const Rows& rows);

// Ways to show a value.
std::string cell(const auto& value) { return fmt::format("{}", value); }
std::string cell(const Strings& list);
std::string id_cell(const std::string& id, bool verbose);
std::string time_cell(const std::optional<DateText>& time);
std::string age_cell(Instant time, bool verbose);
std::string format_time(Instant instant);

}  // namespace drover::cli
