// Finds servers by the tags of their EC2 instances.
#include "io/net/instance_metadata.h"
#include "io/os/system.h"
#include "programs/cloud/aws/account.h"
#include "programs/fetch/fetch.h"

namespace drover::fetch {

namespace {

void add_addresses(const Json& instance, const std::string& type, Strings& addresses) {
  if (type != "public_v6")
    addresses.push_back(text_at(instance, type == "public_v4" ? "ipAddress" : "privateIpAddress"));
  for (const Json& interface : items_at(instance, "networkInterfaceSet")) {
    for (const Json& address : items_at(interface, "ipv6AddressesSet")) {
      if (type == "public_v6") addresses.push_back(text_at(address, "ipv6Address"));
    }
  }
}

}  // namespace

Result<Strings> discover_on_aws(const StringMap& settings) {
  const auto value_of = [&](std::string_view key) {
    return settings.contains(key) ? *lookup(settings, key) : "";
  };
  std::string name = value_of("region").empty() ? os::variable("AWS_REGION") : value_of("region");
  if (name.empty()) name = TRY(net::read_instance_metadata("placement/region"));
  cloud::aws::Region region = TRY(cloud::aws::Region::named(name));
  const cloud::aws::Keys given{value_of("access_key_id"), value_of("secret_access_key"),
                               value_of("session_token")};
  cloud::aws::KeySource keys = [given] { return cloud::aws::Keys(given); };
  if (given.id.empty()) keys = TRY(cloud::aws::find_key_source(region, false));
  region.use_endpoint(value_of("endpoint"));

  Strings addresses;
  TRY(cloud::aws::Account(region, keys)
          .query_each(cloud::aws::kEc2, "DescribeInstances",
                      {{"Filter.1.Name", "tag:" + value_of("tag_key")},
                       {"Filter.1.Value.1", value_of("tag_value")},
                       {"Filter.2.Name", "instance-state-name"},
                       {"Filter.2.Value.1", "running"}},
                      {"reservationSet", "nextToken", "NextToken"}, [&](const Json& reservation) {
                        for (const Json& instance : items_at(reservation, "instancesSet"))
                          add_addresses(instance, value_of("addr_type"), addresses);
                      }));
  std::erase(addresses, "");
  return addresses;
}

}  // namespace drover::fetch
