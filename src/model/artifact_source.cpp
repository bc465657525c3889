#include "model/artifact_source.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace drover::model {
namespace {

constexpr std::array<std::string_view, 6> kOwnOptions{"archive",  "checksum", "depth",
                                                      "filename", "ref",      "sshkey"};

std::string percent_encoded(std::string_view text) {
  std::string coded;
  for (const unsigned char c : text)
    coded += std::isalnum(c) != 0 ? std::string(1, c) : fmt::format("%{:02X}", c);
  return coded;
}

// Moves our options to `source`, and returns the others as they were written: a signed URL must
// reach its server unchanged.
Strings sort_options(const std::string& query, const StringMap& block, Source& source) {
  Strings others;
  for (const std::string& pair : query.empty() ? Strings{} : split(query, "&")) {
    const std::string name = split(pair, "=")[0];
    if (std::ranges::count(kOwnOptions, name) == 0) {
      others.push_back(pair);
    } else {
      source.options[name] = percent_decode(pair.substr(std::min(name.size() + 1, pair.size())));
    }
  }
  for (const auto& [name, value] : block) {
    if (std::ranges::count(kOwnOptions, name) == 0) {
      others.push_back(percent_encoded(name) + "=" + percent_encoded(value));
    } else {
      source.options[name] = value;
    }
  }
  return others;
}

// Turns git's shorthands into URLs, and says whether it found one.
bool expand_repository(Source& source) {
  static const RE2 kHosted(
      R"(((?:github\.com|gitlab\.com|bitbucket\.org)/[^/]+/[^/]+?)(?:\.git)?(?:/(.*))?)");
  static const RE2 kLikeScp(R"([\w.-]+@[\w.-]+:.*)");
  std::string repository;
  std::string folder;
  if (!RE2::FullMatch(source.address, kHosted, &repository, &folder))
    return RE2::FullMatch(source.address, kLikeScp);
  source.address = "https://" + repository + ".git";
  if (!folder.empty()) source.folder = folder;
  return true;
}

}  // namespace

Result<Source> parse_source(const Artifact& artifact) {
  static const RE2 kParts(R"((?:(\w+)::)?((?:(\w+)://)?[^?]+?)(?://([^?]*))?(?:\?(.*))?)");
  Source source;
  std::string getter;
  std::string scheme;
  std::string query;
  if (!RE2::FullMatch(artifact.getter_source, kParts, &getter, &source.address, &scheme,
                      &source.folder, &query))
    return invalid("source must be specified");
  const Strings others = sort_options(query, artifact.getter_options, source);
  const bool is_shorthand = expand_repository(source);
  if (getter.empty()) {
    const bool is_git = is_shorthand || scheme == "ssh" || source.address.ends_with(".git");
    getter = is_git ? "git" : ascii_lower(scheme);
  }
  if (getter == "git") {
    source.kind = Source::Kind::kGit;
  } else if (getter == "file" || (getter.empty() && source.address.starts_with('/'))) {
    source.kind = Source::Kind::kFile;
    if (scheme.empty()) source.address = "file://" + source.address;
  } else if (getter != "http" && getter != "https") {
    const std::string name = public_name(artifact.getter_source);
    if (getter.empty() && contains(name, "amazonaws.com")) getter = "s3";
    return invalid("{}the artifact source {} must be an http, https or git URL",
                   getter.empty() ? "" : getter + " is not supported: ", quote(name));
  }
  if (others.empty()) return source;
  if (source.kind != Source::Kind::kHttp)
    return invalid("the option {} is not supported for this source",
                   quote(split(others[0], "=")[0]));
  source.address += "?" + join(others, "&");
  return source;
}

std::string archive_type(std::string_view name) {
  for (const std::string type : {"tar.gz", "tar.bz2", "tar.xz", "tar.zst", "tgz", "tbz2", "txz",
                                 "tzst", "tar", "zip", "gz", "bz2", "xz", "zst"}) {
    if (name.ends_with("." + type)) return type;
  }
  return "";
}

std::string public_name(std::string_view source) {
  static const RE2 kCredentials("://[^/]*@");
  std::string name(source.substr(0, source.find('?')));
  RE2::Replace(&name, kCredentials, "://");
  return name;
}

}  // namespace drover::model
