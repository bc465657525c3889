#include "programs/cli/tables.h"

#include <algorithm>

#include "base/unicode.h"
#include "io/os/system.h"
#include "programs/cli/output.h"

namespace drover::cli {
namespace {

Style style_of(const std::string& label, const std::string& value) {
  static const std::map<std::string, Style, std::less<>> kByWord = [] {
    std::map<std::string, Style, std::less<>> all;
    for (const auto& [style, words] :
         {std::pair(Style::kGreen,
                    "running ready alive successful succeeded success completed normal"),
          {Style::kYellow,
           "pending starting stopping blocked paused suspended draining unknown partialdisruption"},
          {Style::kRed, "failed failure lost down fulldisruption"}}) {
      for (const std::string& word : split(words, " ")) all[word] = style;
    }
    return all;
  }();
  const bool is_status =
      label.ends_with("Status") || label.ends_with("State") || label == "Outcome";
  const Style* style =
      is_status ? lookup(kByWord, ascii_lower(value.substr(0, value.find(' ')))) : nullptr;
  return style == nullptr ? Style::kPlain : *style;
}

void print_columns(std::string_view title, Rows rows, bool has_heading) {
  std::vector<std::size_t> widths;
  for (Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] =
          row[i].empty() ? "<none>" : replace_all(replace_all(row[i], "\n", "\\n"), "\t", "\\t");
      widths[i] = std::max(widths[i], decode_utf8(row[i]).size());
    }
  }
  if (!title.empty()) print_heading(title);
  const bool in_colour = has_colour(stdout);
  std::string text;
  for (const Strings& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string& label = has_heading && i < rows[0].size() ? rows[0][i] : row[0];
      text += styled(row[i], style_of(label, row[i]), in_colour);
      if (i + 1 < row.size())
        text.append(widths[i] - decode_utf8(row[i]).size(), ' ').append(has_heading ? "  " : " = ");
    }
    text += '\n';
  }
  write_raw(stdout, text);
}

}  // namespace

void print_table(std::string_view title, const Rows& rows) { print_columns(title, rows, true); }
void print_fields(std::string_view title, const Rows& rows) { print_columns(title, rows, false); }

std::string cell(const Strings& list) { return join(list, ","); }

std::string id_cell(const std::string& id, bool verbose) {
  return id.substr(0, verbose ? std::string::npos : 8);
}

std::string time_cell(const std::optional<DateText>& time) {
  const std::optional<Instant> instant = or_empty(time).instant();
  return instant ? format_time(*instant) : "N/A";
}

std::string age_cell(Instant time, bool verbose) {
  if (verbose) return format_time(time);
  const auto age = std::chrono::floor<std::chrono::seconds>(os::wall_time() - time);
  if (age >= 24h) return fmt::format("{}d{}h ago", age / 24h, age % 24h / 1h);
  if (age >= 1h) return fmt::format("{}h{}m ago", age / 1h, age % 1h / 1min);
  return format_duration(std::max(age, 0s)) + " ago";
}

std::string format_time(Instant instant) {
  return format_instant(std::chrono::floor<std::chrono::seconds>(instant));
}

}  // namespace drover::cli
