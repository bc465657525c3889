#include "model/artifact_source.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace drover::model {
namespace {

constexpr std::array<std::string_view, 6> kOwnOptions{"archive",  "checksum", "depth",
                                                      "filename", "ref",      "sshkey"};

constexpr std::array<std::string_view, 6> kS3Options{"aws_access_key_id",
                                                     "aws_access_key_secret",
                                                     "aws_access_token",
                                                     "aws_profile",
                                                     "region",
                                                     "version"};

std::string percent_encoded(std::string_view text) {
  std::string coded;
  for (const unsigned char c : text)
    coded += std::isalnum(c) != 0 ? std::string(1, c) : fmt::format("%{:02X}", c);
  return coded;
}

// Moves our options to `source`, and returns the others as they were written: a signed URL must
// reach its server unchanged.
Strings sort_options(const std::string& query, const StringMap& block, Source& source) {
  const auto is_own = [&](const std::string& name) {
    return std::ranges::count(kOwnOptions, name) > 0 ||
           (source.kind == Source::Kind::kS3 && std::ranges::count(kS3Options, name) > 0);
  };
  Strings others;
  for (const std::string& pair : query.empty() ? Strings{} : split(query, "&")) {
    const std::string name = split(pair, "=")[0];
    if (!is_own(name)) {
      others.push_back(pair);
    } else {
      source.options[name] = percent_decode(pair.substr(std::min(name.size() + 1, pair.size())));
    }
  }
  for (const auto& [name, value] : block) {
    if (!is_own(name)) {
      others.push_back(percent_encoded(name) + "=" + percent_encoded(value));
    } else {
      source.options[name] = value;
    }
  }
  return others;
}

// With no getter and no scheme, the host tells. A bucket's address always gets a scheme.
void detect_bucket(const std::string& getter, const std::string& scheme, Source& source) {
  const std::string kind = getter.empty() ? ascii_lower(scheme) : getter;
  const std::string host = split(source.address, "/")[0];
  if (kind == "s3" || (kind.empty() && contains(host, ".amazonaws.com")))
    source.kind = Source::Kind::kS3;
  if (kind == "gcs" || (kind.empty() && host.ends_with(".googleapis.com")))
    source.kind = Source::Kind::kGcs;
  if (source.is_in_bucket() && !scheme.starts_with("http"))
    source.address = "https://" + source.address.substr(scheme.empty() ? 0 : scheme.size() + 3);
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
  detect_bucket(getter, scheme, source);
  const Strings others = sort_options(query, artifact.getter_options, source);
  if (source.is_in_bucket() && others.empty()) return source;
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
  } else if (getter != "http" && getter != "https" && !source.is_in_bucket()) {
    const std::string name = public_name(artifact.getter_source);

    return invalid("{}the artifact source {} must be an http, https, git, s3 or gcs URL",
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
