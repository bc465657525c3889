// The flags that the commands of drover-lifecycle share.

#include "io/os/system.h"
#include "programs/lifecycle/commands.h"

namespace drover::lifecycle {

Result<std::string> required(const cli::Invocation& flags, std::string_view name) {
  if (flags.value(name).empty()) return invalid("the flag --{} is required", name);
  return flags.value(name);
}

Result<Duration> time_flag(const cli::Invocation& flags, std::string_view name, Duration fallback) {
  constexpr Duration kLongest = 365 * 24h;
  if (!flags.given(name)) return fallback;
  const std::string text = flags.value(name);
  const std::optional<Duration> time = parse_duration(parse_integer<int>(text) ? text + "s" : text);
  if (!time || *time < 0s || *time > kLongest)
    return invalid("the flag --{} takes seconds or a duration such as 10m, up to a year; not {}",
                   name, quote(text));
  return *time;
}

Strings list_flag(const cli::Invocation& flags, std::string_view name, const Strings& fallback) {
  if (!flags.given(name)) return fallback;
  return split_at_commas(join(flags.values(name), ","));
}

Result<net::Endpoint> metrics_address(std::string text) {
  if (text.empty()) text = "127.0.0.1";
  if (text.starts_with(':')) text.insert(0, "0.0.0.0");
  const bool takes_any_port = text.ends_with(":0");
  net::Endpoint address = TRY(net::parse_endpoint(
      text.substr(0, text.size() - (takes_any_port ? 2 : 0)), takes_any_port ? 0 : 8080));
  if (address.host == "localhost") address.host = "127.0.0.1";
  return address;
}

Result<std::unique_ptr<cloud::aws::Account>> open_account(const cli::Invocation& flags) {
  cloud::aws::Region region = TRY(cloud::aws::Region::named(
      flags.value("region", os::variable("AWS_REGION", os::variable("AWS_DEFAULT_REGION")))));
  cloud::aws::KeySource keys =
      TRY(find_key_source(region, flags.on("refresh-expired-credentials")));
  return std::make_unique<cloud::aws::Account>(std::move(region), std::move(keys));
}

}  // namespace drover::lifecycle
