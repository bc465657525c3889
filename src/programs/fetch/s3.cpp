#include <re2/re2.h>

#include <pugixml.hpp>

#include "base/digest.h"
#include "io/net/url.h"
#include "programs/cloud/aws/credentials.h"
#include "programs/fetch/fetch.h"

namespace drover::fetch {

namespace {

namespace aws = cloud::aws;

struct S3Place {
  std::string endpoint;  // Empty for AWS's own.
  std::string region;
  std::string bucket;
  std::string key;
};

Result<S3Place> place_of(const model::Source& source) {
  static const RE2 kOwnHost(R"((?:(.+)\.)?s3(?:[.-]([a-z0-9-]+))?\.amazonaws\.(?:com|com\.cn|eu))");
  const UrlParts url = TRY(split_url(source.address));
  S3Place place{.key = url.path.substr(url.path.starts_with('/') ? 1 : 0)};
  if (!RE2::FullMatch(url.host, kOwnHost, &place.bucket, &place.region)) {
    place.endpoint = join({split(source.address, "/")[0], split(source.address, "/")[2]}, "//");
    place.region = option_of(source, "region");
  }
  if (place.region.empty()) place.region = "us-east-1";
  if (place.bucket.empty()) {
    const std::size_t slash = place.key.find('/');
    if (slash == std::string::npos) return invalid("an S3 source needs a bucket and a key");
    place.bucket = place.key.substr(0, slash);
    place.key.erase(0, slash + 1);
  }
  return place;
}

Result<aws::Keys> keys_for(const model::Source& source, const aws::Region& region) {
  const std::string profile = option_of(source, "aws_profile");
  aws::Keys given{option_of(source, "aws_access_key_id"),
                  option_of(source, "aws_access_key_secret"),
                  option_of(source, "aws_access_token")};
  if (profile.empty() && !(given.id + given.secret + given.token).empty()) return given;
  if (!profile.empty()) setenv("AWS_PROFILE", profile.c_str(), 1);
  return aws::Credentials(TRY(aws::find_key_source(region, !profile.empty()))).keys();
}

Result<std::pair<Strings, std::string>> page_in(const os::Path& file) {
  pugi::xml_document document;
  document.load_file(file.c_str());
  const pugi::xml_node root = document.child("ListBucketResult");
  if (root.empty()) return unavailable("the bucket's listing is broken, or not S3's");
  Strings keys;
  for (const pugi::xml_node object : root.children("Contents"))
    keys.emplace_back(object.child_value("Key"));
  return std::pair(keys, root.child_value("NextContinuationToken"));
}

}  // namespace

Result<Bucket> open_s3(const model::Source& source, const Request& request) {
  const S3Place place = TRY(place_of(source));
  const aws::Region region = TRY(aws::Region::named(place.region));
  const cloud::HttpRequest usual = aws::signed_with(TRY(keys_for(source, region)), region, aws::kS3,
                                                    region.request_to(aws::kS3));
  Request plain = request;
  plain.artifact.getter_source = fmt::format(
      "{}/{}", trim(place.endpoint.empty() ? usual.url : place.endpoint, "/"), place.bucket);
  plain.artifact.getter_headers = usual.headers;
  plain.artifact.getter_headers["x-amz-content-sha256"] = digest("SHA256", "");
  // The signature needs a query's parameters in order, as a StringMap has them.
  const auto get = [plain, signing = usual.signing](const std::string& path, const StringMap& query,
                                                    const os::Path& file) {
    const std::string form = net::form_of(query);
    return transfer(plain.artifact.getter_source + path + (form.empty() ? "" : "?") + form, file,
                    plain, signing);
  };
  return Bucket{
      place.key,
      [get, version = option_of(source, "version")](const std::string& key, const os::Path& file) {
        return get("/" + as_url_path(key), {{"versionId", version}}, file);
      },
      [get](const std::string& prefix, const std::string& token) {
        return get("", {{"continuation-token", token}, {"list-type", "2"}, {"prefix", prefix}},
                   "listing")
            .and_then([] { return page_in("listing"); });
      }};
}

}  // namespace drover::fetch
