#include "agent/discovery.h"

#include <fcntl.h>
#include <re2/re2.h>

#include <algorithm>

#include "agent/client/fetcher.h"
#include "base/json.h"
#include "io/os/spawn.h"
#include "io/os/system.h"

namespace drover::agent {

namespace {

constexpr std::string_view kByProgram = "exec=";

// An entry may hold a secret key, so an error names only its keys.
Result<StringMap> settings_in(const std::string& entry) {
  static const RE2 kPair(R"re(\s*(\w+)=("(?:[^"\\]|\\.)*"|[^\s"=]*)(?:\s+|$))re");
  StringMap settings;
  re2::StringPiece rest(entry);
  for (std::string key, value; RE2::Consume(&rest, kPair, &key, &value);) {
    if (value.starts_with('"')) value = to_display_text(TRY(parse_json(value)));
    if (!settings.emplace(key, value).second) return invalid("{} is given twice", key);
  }
  if (rest.empty()) return settings;
  return invalid(
      "{} needs the form KEY=VALUE, with quotes around a value that holds a space or an equals "
      "sign",
      quote(split(split(std::string(rest), "=")[0], " ")[0]));
}

Status check_for_aws(const StringMap& settings) {
  const Strings known = split(
      "provider tag_key tag_value region addr_type access_key_id secret_access_key session_token "
      "endpoint service",
      " ");
  const auto value_of = [&](std::string_view key) {
    return settings.contains(key) ? *lookup(settings, key) : "";
  };
  if (value_of("provider") != "aws")
    return invalid("provider={} is not supported: use provider=aws, or exec=PROGRAM",
                   value_of("provider"));
  for (const auto& [key, value] : settings) {
    if (std::ranges::count(known, key) == 0 || (key == "service" && value != "ec2"))
      return invalid("{} is not supported.{}", key == "service" ? "service=" + value : key,
                     did_you_mean(key, known));
  }
  if (value_of("tag_key").empty() || value_of("tag_value").empty())
    return invalid("provider=aws needs tag_key and tag_value");
  if (std::ranges::count(split(" private_v4 public_v4 public_v6", " "), value_of("addr_type")) == 0)
    return invalid("addr_type must be private_v4, public_v4 or public_v6");
  return {};
}

Result<Strings> servers_by(const std::string& entry, const os::Flag& called_off) {
  if (entry.starts_with(kByProgram)) {
    const Strings command = split_at_commas(replace_all(entry.substr(kByProgram.size()), " ", ","));
    const std::string output = TRY(os::output_of({command, {-1, -1, -1}}, {1min, &called_off}));
    return split_at_commas(replace_all(replace_all(output, "\n", ","), " ", ","));
  }
  const fetch::Request request{.verb = fetch::kDiscover,
                               .artifact = {.getter_options = TRY(settings_in(entry))},
                               .rules = {.http_time = 1min}};
  const os::Fd anywhere = TRY(os::open_file("/", O_RDONLY | O_DIRECTORY));
  return TRY(client::Fetcher::start(os::program_folder() / "drover-fetch", request, anywhere.get()))
      .results(&called_off);
}

class ClosedChannel final : public net::Channel {
 public:
  ClosedChannel(net::Loop& loop, std::string name, std::string why)
      : timer_(loop), name_(std::move(name)), why_(std::move(why)) {}

  [[nodiscard]] std::string peer() const override { return name_; }
  void listen(OnMessage, OnClose on_close) override {
    timer_.after(0s, [on_close = std::move(on_close), why = why_] { on_close(why); });
  }
  void send(std::string) override {}

 private:
  net::Timer timer_;
  std::string name_;
  std::string why_;
};

}  // namespace

bool is_discovery(std::string_view entry) {
  return entry.starts_with(kByProgram) || contains(entry, "provider=");
}

Status check_discovery(const std::string& entry) {
  if (entry.starts_with(kByProgram))
    return trim(entry) == kByProgram ? invalid("retry_join: exec= needs a program") : Status();
  return settings_in(entry).and_then(check_for_aws).map_error([](const Error& error) {
    return Error{error.code, "retry_join: " + error.message};
  });
}

std::unique_ptr<net::Channel> Discovery::dial(const std::string& entry) {
  Found& found = found_[entry];
  if (found.tried >= found.addresses.size() && os::time_since_boot() >= found.next_lookup)
    look_up(entry);
  if (!found.addresses.empty())
    return dial_(found.addresses[found.tried++ % found.addresses.size()]);
  return std::make_unique<ClosedChannel>(
      loop_, entry.starts_with(kByProgram) ? split(entry, " ")[0] : "provider=aws", found.trouble);
}

// silence: a lookup that fails leaves the addresses that an earlier one found.
void Discovery::look_up(const std::string& entry) {
  Found& found = found_[entry];
  found.next_lookup = Duration::max();
  lookups_.run([this, entry] { return servers_by(entry, is_closing_); },
               [this, &found](const Result<Strings>& addresses) {
                 found.next_lookup = os::time_since_boot() + interval_;
                 found.trouble = addresses ? "it found none" : addresses.error().message;
                 if (!addresses) return;
                 found.tried = 0;
                 found.addresses = *addresses;
                 for (std::string& address : found.addresses) {
                   if (std::ranges::count(address, ':') > 1 && !address.starts_with('['))
                     address = fmt::format("[{}]", address);
                 }
               });
}

}  // namespace drover::agent
