#include "programs/cloud/aws/profiles.h"

#include <boost/property_tree/ini_parser.hpp>
#include <sstream>

#include "io/os/files.h"
#include "io/os/system.h"

namespace drover::cloud::aws {

namespace {

using boost::property_tree::ptree;

// AWS indents a service's own settings under a key with no value, which INI does not have.
std::string without_nested_settings(const std::string& text) {
  Strings lines = split(text, "\n");
  bool is_nested = false;
  for (std::string& line : lines) {
    const bool is_indented = line.starts_with(' ') || line.starts_with('\t');
    if (is_nested && is_indented) {
      line.clear();
    } else if (!line.empty()) {
      is_nested = trim(line).ends_with('=') && std::ranges::count(line, '=') == 1;
    }
  }
  return join(lines, "\n");
}

Result<ptree> read_sections(const std::string& file) {
  ptree sections;
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return sections;
  try {
    std::istringstream text(without_nested_settings(clean_text(TRY(os::read_file(file)))));
    read_ini(text, sections);
  } catch (const boost::property_tree::ini_parser_error& error) {
    return invalid("{}:{}: {}", file, error.line(), error.message());
  }
  return sections;
}

}  // namespace

Result<StringMap> read_profile(const std::string& name) {
  const std::string folder = os::variable("HOME") + "/.aws/";
  const std::string credentials =
      os::variable("AWS_SHARED_CREDENTIALS_FILE", folder + "credentials");
  const std::string config = os::variable("AWS_CONFIG_FILE", folder + "config");
  std::optional<StringMap> profile;
  const auto take = [&](const ptree& sections, const std::string& title) {
    const auto found = sections.find(title);
    if (found == sections.not_found()) return;
    if (!profile) profile.emplace();
    for (const auto& [key, value] : found->second) profile->emplace(ascii_lower(key), value.data());
  };
  take(TRY(read_sections(credentials)), name);
  const ptree configured = TRY(read_sections(config));
  take(configured, "profile " + name);
  take(configured, fmt::format(R"(profile "{}")", name));
  if (name == "default") take(configured, name);
  if (profile) return *profile;
  return not_found("{} has no profile {}, and nor has {}", credentials, quote(name), config);
}

}  // namespace drover::cloud::aws
