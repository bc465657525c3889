#include "programs/cloud/aws/endpoints.h"

#include <algorithm>
#include <array>

#include "io/os/files.h"
#include "io/os/system.h"

namespace drover::cloud::aws {

namespace {

struct Partition {
  std::string_view prefix;  // The prefix of its regions' names.
  std::string_view name;
  std::string_view domain;
  std::string_view iam_region;  // IAM has one home region in each partition.
  std::string_view iam_host;
};

const Partition& partition_of(std::string_view region) {
  static constexpr std::array<Partition, 8> kPartitions{{
      {"cn-", "aws-cn", "amazonaws.com.cn", "cn-north-1", "iam.cn-north-1"},
      {"us-gov-", "aws-us-gov", "amazonaws.com", "us-gov-west-1", "iam.us-gov"},
      {"us-iso-", "aws-iso", "c2s.ic.gov", "us-iso-east-1", "iam.us-iso-east-1"},
      {"us-isob-", "aws-iso-b", "sc2s.sgov.gov", "us-isob-east-1", "iam.us-isob-east-1"},
      {"eu-isoe-", "aws-iso-e", "cloud.adc-e.uk", "eu-isoe-west-1", "iam.eu-isoe-west-1"},
      {"us-isof-", "aws-iso-f", "csp.hci.ic.gov", "us-isof-south-1", "iam.us-isof-south-1"},
      {"eusc-", "aws-eusc", "amazonaws.eu", "eusc-de-east-1", "iam.eusc-de-east-1"},
      {"", "aws", "amazonaws.com", "us-east-1", "iam"},
  }};
  return *std::ranges::find_if(
      kPartitions, [&](const Partition& each) { return region.starts_with(each.prefix); });
}

}  // namespace

Result<Region> Region::named(std::string name) {
  if (name.empty()) return invalid("give --region, or set AWS_REGION");
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    return invalid("{} is no region; one looks like eu-west-1", quote(name));
  for (const char* setting : {"AWS_USE_FIPS_ENDPOINT", "AWS_USE_DUALSTACK_ENDPOINT"}) {
    if (ascii_lower(os::variable(setting)) == "true")
      return invalid(
          "{} is not supported: unset it, and name those endpoints in AWS_ENDPOINT_URL_*", setting);
  }
  Region region;
  region.name_ = std::move(name);
  if (const std::string bundle = os::variable("AWS_CA_BUNDLE"); !bundle.empty())
    region.tls_.authorities = TRY(os::read_file(bundle));
  return region;
}

std::string_view Region::partition() const { return partition_of(name_).name; }

std::string Region::signing_region(const Service& service) const {
  return service.name == kIam.name ? std::string(partition_of(name_).iam_region) : name_;
}

HttpRequest Region::request_to(const Service& service) const {
  const Partition& home = partition_of(name_);
  const std::string usual =
      service.name == kIam.name
          ? fmt::format("https://{}.{}/", home.iam_host, home.domain)
          : fmt::format("https://{}.{}.{}/", service.name, name_, home.domain);
  return {.method = "POST",
          .url = !endpoint_.empty()
                     ? endpoint_
                     : os::variable(fmt::format("AWS_ENDPOINT_URL_{}", service.variable),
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
