#include "agent/network/cni.h"

#include <fcntl.h>
#include <sys/file.h>

#include <ranges>

#include "base/subnet.h"
#include "io/netlink/namespaces.h"
#include "io/os/directory.h"
#include "io/os/spawn.h"
#include "io/os/system.h"

namespace drover::network {

namespace {

Result<os::Path> find_plugin(const Settings& settings, const std::string& type) {
  for (const std::string& folder : settings.cni_path) {
    os::Path path = os::Path(folder) / type;
    if (!type.empty() && !contains(type, "/") && access(path.c_str(), X_OK) == 0) return path;
  }
  return unavailable("the CNI plugin {} is not in the cni_path, {}", quote(type),
                     join(settings.cni_path, ":"));
}

Result<Json> as_plugin_list(Json config, const Settings& settings) {
  if (!at(config, "plugins").is_array())
    config = JsonObject{{"cniVersion", at(config, "cniVersion")},
                        {"name", at(config, "name")},
                        {"plugins", JsonArray(1, config)}};
  if (items_at(config, "plugins").empty()) return invalid("it has no plugins");
  for (const Json& plugin : items_at(config, "plugins")) {
    TRY(find_plugin(settings, text_at(plugin, "type")));
    if (const std::string ipam = text_at(at(plugin, "ipam"), "type"); !ipam.empty())
      TRY(find_plugin(settings, ipam));
  }
  return config;
}

JsonArray port_mappings_of(const Attachment& attachment) {
  JsonArray mappings;
  for (const PortMapping& port : attachment.ports) {
    for (const char* protocol : {"tcp", "udp"})
      mappings.push_back(JsonObject{{"hostPort", port.host_port},
                                    {"containerPort", port.port},
                                    {"protocol", protocol},
                                    {"hostIP", port.host_ip}});
  }
  return mappings;
}

Strings texts_at(const Json& object, std::string_view key) {
  Strings texts;
  for (const Json& item : items_at(object, key)) texts.push_back(to_display_text(item));
  return texts;
}

}  // namespace

// A file that cannot be read has no name of its own, so its file's stands in.
std::map<std::string, Result<Json>> read_cni_networks(const Settings& settings) {
  std::map<std::string, Result<Json>> networks;
  const auto names =
      os::Directory::open(settings.cni_config_dir).and_then([](const os::Directory& folder) {
        return folder.list("");
      });
  for (const std::string& name : names.value_or(Strings{})) {
    if (!name.ends_with(".conflist") && !name.ends_with(".conf") && !name.ends_with(".json"))
      continue;
    const os::Path path = settings.cni_config_dir / name;
    const Result<Json> config = os::read_file(path).map(clean_text).and_then(parse_json);
    if (config && !text_at(*config, "name").empty()) {
      networks.emplace(text_at(*config, "name"), as_plugin_list(*config, settings));
    } else {
      networks.emplace(path.stem(), invalid("{}: {}", path.native(),
                                            config ? "it has no name" : config.error().message));
    }
  }
  return networks;
}

CniChain::CniChain(const Settings& settings, const AttachmentFiles& files,
                   const Attachment& attachment, const os::Flag& cancel)
    : settings_(settings),
      files_(files),
      attachment_(attachment),
      cancel_(cancel),
      config_(parse_json(attachment.cni_config).value_or(nullptr)),
      result_(parse_json(attachment.cni_result).value_or(nullptr)) {}

// CHECK, and a result for DEL, came with version 0.4.0.
bool CniChain::passes_results() const { return text_at(config_, "cniVersion") >= "0.4"; }

// no-leftovers: a plugin outlives an agent that is killed, and could add after this one has
// deleted. So each plugin inherits a lock.
Result<os::Fd> CniChain::await_earlier_plugins() const {
  os::Fd lock = TRY(os::open_file(files_.folder_of(attachment_.alloc), O_RDONLY | O_DIRECTORY));
  const Duration limit = os::time_since_boot() + settings_.cni_timeout;
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && os::time_since_boot() < limit) {
    if (cancel_.is_raised_within(20ms)) return unavailable("it was called off");
  }
  return lock;
}

Json CniChain::input_for(const Json& plugin, const Json& previous) const {
  JsonObject input = members_of(plugin);
  input["cniVersion"] = text_at(config_, "cniVersion");
  input["name"] = text_at(config_, "name");
  if (!previous.is_null()) input["prevResult"] = previous;
  if (flag_at(at(plugin, "capabilities"), "portMappings") && !attachment_.ports.empty())
    input["runtimeConfig"].emplace_object()["portMappings"] = port_mappings_of(attachment_);
  return input;
}

Result<Json> CniChain::call(const std::string& command, const Json& plugin, const Json& previous,
                            const os::Fd& lock) const {
  const std::string type = text_at(plugin, "type");
  const os::Path space = files_.namespace_of(attachment_.alloc);
  const os::Program program{
      .arguments = {TRY(find_plugin(settings_, type))},
      .fds = {lock.get()},
      .variables = {{"CNI_COMMAND", command},
                    {"CNI_CONTAINERID", attachment_.alloc},
                    {"CNI_NETNS", netlink::is_namespace(space) ? space.native() : ""},
                    {"CNI_IFNAME", std::string(model::kAllocInterface)},
                    {"CNI_ARGS", attachment_.cni_args},
                    {"CNI_PATH", join(settings_.cni_path, ":")}}};
  const auto failed = [&](std::string_view why) {
    return unavailable("the CNI plugin {} failed at {}: {}", quote(type), command, why);
  };
  const Result<os::Finished> finished =
      os::run(program, to_text(input_for(plugin, previous)), {settings_.cni_timeout, &cancel_});
  if (!finished) return failed(finished.error().message);
  const Json answer = parse_json(finished->output).value_or(nullptr);
  if (finished->has_succeeded)
    return answer.is_object() || command != "ADD" ? Result<Json>(answer)
                                                  : failed("it gave no result");
  const std::string why(
      trim(fmt::format("{} {}", text_at(answer, "msg"), text_at(answer, "details"))));
  return failed(
      why.empty() ? abbreviate(std::string(trim(finished->errors + finished->output)), 500) : why);
}

Result<std::string> CniChain::add() const {
  const os::Fd lock = TRY(await_earlier_plugins());
  Json result;
  for (const Json& plugin : items_at(config_, "plugins"))
    result = TRY(call("ADD", plugin, result, lock));
  flock(lock.get(), LOCK_UN);  // A plugin may have left a daemon, which has the descriptor too.
  return to_text(result);
}

Status CniChain::check() const {
  if (!passes_results() || flag_at(config_, "disableCheck")) return {};
  // It changes nothing, so it takes no lock, and one that hangs holds up no DEL.
  for (const Json& plugin : items_at(config_, "plugins"))
    TRY(call("CHECK", plugin, result_, os::Fd()));
  return {};
}

// One plugin's failure does not keep the others from giving back what they hold.
Status CniChain::remove() const {
  const os::Fd lock = TRY(await_earlier_plugins());
  Status status;
  for (const Json& plugin : items_at(config_, "plugins") | std::views::reverse) {
    if (const Result<Json> removed = call("DEL", plugin, passes_results() ? result_ : Json(), lock);
        !removed)
      status = Failure(removed.error());
  }
  return status;
}

// Those of the interface in the namespace come first.
Strings addresses_in_result(const std::string& result) {
  const Json json = parse_json(result).value_or(nullptr);
  const std::span<const Json> interfaces = items_at(json, "interfaces");
  Strings inside;
  Strings others{text_at(at(json, "ip4"), "ip"),
                 text_at(at(json, "ip6"), "ip")};  // Before version 0.3.0.
  for (const Json& each : items_at(json, "ips")) {
    const auto index = static_cast<std::size_t>(integer_at(each, "interface"));
    (index < interfaces.size() && !text_at(interfaces[index], "sandbox").empty() ? inside : others)
        .push_back(text_at(each, "address"));
  }
  inside.insert(inside.end(), others.begin(), others.end());
  std::erase_if(inside, [](const std::string& text) { return !Subnet::parse(text); });
  constexpr std::size_t kMost = 16;
  inside.resize(std::min(inside.size(), kMost));
  return inside;
}

model::Dns dns_in_result(const std::string& result) {
  const Json dns = at(parse_json(result).value_or(nullptr), "dns");
  return {texts_at(dns, "nameservers"), texts_at(dns, "search"), texts_at(dns, "options")};
}

}  // namespace drover::network
