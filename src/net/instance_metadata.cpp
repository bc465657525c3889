#include "net/instance_metadata.h"

#include "net/http_client.h"
#include "os/system.h"

namespace drover::net {
namespace {

Result<std::string> ask(const Url& service, Request request) {
  constexpr std::chrono::seconds kPatience = 2s;
  request.headers["Host"] = authority_of(service);
  Wire wire = TRY(connect_to(service, {kPatience}));
  const Response response = TRY(fetch_over(wire, request, {kPatience}));
  if (response.status != 200 || trim(response.body).empty())
    return unavailable("{} gave HTTP {} and no value", request.target, response.status);
  return std::string(trim(response.body));
}

}  // namespace

Result<std::string> read_instance_metadata(const std::string& path) {
  const Url service =
      TRY(parse_url(os::variable("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://169.254.169.254")));
  if (service.scheme != "http")
    return invalid("AWS_EC2_METADATA_SERVICE_ENDPOINT must begin with http://");
  Result<std::string> value =
      ask(service, {.method = "PUT",
                    .target = "/latest/api/token",
                    .headers = {{"X-aws-ec2-metadata-token-ttl-seconds", "60"}}})
          .and_then([&](const std::string& token) {
            return ask(service, {.method = "GET",
                                 .target = "/latest/meta-data/" + path,
                                 .headers = {{"X-aws-ec2-metadata-token", token}}});
          });
  if (value) return value;
  return unavailable("instance metadata at {}: {}", authority_of(service), value.error().message);
}

}  // namespace drover::net
