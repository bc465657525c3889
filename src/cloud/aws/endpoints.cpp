#include "cloud/aws/endpoints.h"

#include "os/files.h"
#include "os/system.h"

namespace drover::cloud::aws {

Result<Region> Region::named(std::string name) {
  if (name.empty()) return invalid("give --region, or set AWS_REGION");
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    return invalid("{} is no region; one looks like eu-west-1", quote(name));
  Region region;
  region.name_ = std::move(name);
  if (const std::string bundle = os::variable("AWS_CA_BUNDLE"); !bundle.empty())
    region.tls_.authorities = TRY(os::read_file(bundle));
  return region;
}

std::string_view Region::partition() const {
  if (name_.starts_with("cn-")) return "aws-cn";
  return name_.starts_with("us-gov-") ? "aws-us-gov" : "aws";
}

// IAM has one home in each partition.
std::string Region::signing_region(const Service& service) const {
  if (service.name != kIam.name) return name_;
  if (partition() == "aws-cn") return "cn-north-1";
  return partition() == "aws" ? "us-east-1" : "us-gov-west-1";
}

HttpRequest Region::request_to(const Service& service) const {
  std::string place = signing_region(service) + ".";
  if (service.name == kIam.name && partition() != "aws-cn")
    place = partition() == "aws" ? "" : "us-gov.";
  const std::string usual = fmt::format("https://{}.{}amazonaws.com{}/", service.name, place,
                                        partition() == "aws-cn" ? ".cn" : "");
  return {.method = "POST",
          .url = os::variable(fmt::format("AWS_ENDPOINT_URL_{}", service.variable),
                              os::variable("AWS_ENDPOINT_URL", usual)),
          .tls = tls_};
}

HttpRequest Region::query(const Service& service, const std::string& action,
                          StringMap parameters) const {
  HttpRequest request = request_to(service);
  parameters.insert({{"Action", action}, {"Version", std::string(service.version)}});
  request.headers["Content-Type"] = "application/x-www-form-urlencoded; charset=utf-8";
  request.body = net::form_of(parameters);
  return request;
}

}  // namespace drover::cloud::aws
