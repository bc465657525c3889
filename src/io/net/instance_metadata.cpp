#include "io/net/instance_metadata.h"

#include "io/net/blocking_http.h"
#include "io/os/system.h"

namespace drover::net {

Result<MetadataService> MetadataService::find(const std::string& variable,
                                              const os::Patience& patience) {
  const std::string address = os::variable(variable, "169.254.169.254");
  MetadataService service;
  service.url_ = TRY(parse_url(contains(address, "://") ? address : "http://" + address));
  service.patience_ = patience;
  if (service.url_.scheme != "http") return invalid("{} must begin with http://", variable);
  return service;
}

Result<std::string> MetadataService::ask(Request request) const {
  request.headers["Host"] = authority_of(url_);
  const Result<Response> response = connect_to(url_, patience_).and_then([&](Wire wire) {
    return fetch_over(wire, request, patience_);
  });
  if (response && response->status == 200) return std::string(trim(response->body));
  return fail(
      response && response->status == 404 ? Error::Code::kNotFound : Error::Code::kUnavailable,
      "instance metadata at {}: {}", authority_of(url_),
      response ? fmt::format("{} gave HTTP {} and no value", request.target, response->status)
               : response.error().message);
}

Result<AwsMetadata> AwsMetadata::open(const os::Flag* cancel) {
  AwsMetadata session;
  session.service_ = TRY(MetadataService::find("AWS_EC2_METADATA_SERVICE_ENDPOINT", {2s, cancel}));
  session.token_ =
      TRY(session.service_.ask({.method = "PUT",
                                .target = "/latest/api/token",
                                .headers = {{"X-aws-ec2-metadata-token-ttl-seconds", "60"}}}));
  return session;
}

Result<std::string> AwsMetadata::read(const std::string& path) const {
  return service_.ask({.method = "GET",
                       .target = "/latest/meta-data/" + path,
                       .headers = {{"X-aws-ec2-metadata-token", token_}}});
}

Result<std::string> read_instance_metadata(const std::string& path) {
  Result<std::string> value = TRY(AwsMetadata::open()).read(path);
  if (!value || !value->empty()) return value;
  return unavailable("instance metadata has no value for {}", path);
}

}  // namespace drover::net
