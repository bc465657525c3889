#include "formats/manifest/container.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/drivers/registry.h"
#include "model/ranges.h"
#include "model/validate.h"

namespace drover::formats {
namespace {

constexpr std::size_t kMostVariables = 10'000;
constexpr std::size_t kMostMounts = 100;
constexpr std::size_t kMostPorts = 100;
constexpr std::size_t kMostResources = 20;
constexpr double kMhzPerCpu = 1000;

JsonArray array_of(const Strings& texts) {
  JsonArray array(texts.begin(), texts.end());
  return array;
}

// Rounds `amount` up, ignoring floating-point error, to no less than `least`.
int at_least(int least, double amount) {
  constexpr double kMost = 1e9;
  return std::max(least, static_cast<int>(std::ceil(std::min(amount, kMost) - 1e-6)));
}

class ContainerReader {
 public:
  ContainerReader(Fields& fields, PodContext& pod, model::Group& group)
      : fields_(fields),
        pod_(pod),
        group_(group),
        text_(pod.metadata),
        task_(pod.model),
        config_(pod.config),
        identity_(pod.identity) {}

  void read(bool is_init) {
    task_.name = read_part_name(fields_);
    fields_.require(group_.find_task(task_.name) == nullptr, "name",
                    "another container is named {} too", quote(task_.name));
    read_lifecycle(is_init);
    fields_.list("env", kMostVariables, [&](Fields& item) { text_.add_variable(item); });
    task_.env = text_.environment();
    if (is_container()) {
      read_image();
    } else {
      read_process();
    }
    read_directory();
    fields_.object("resources", [&](Fields& resources) { read_resources(resources); });
    fields_.list("ports", kMostPorts,
                 [&](Fields& port) { ports_.insert(read_container_port(port, group_)); });
    fields_.list("volumeMounts", kMostMounts, [&](Fields& mount) { read_mount(mount); });
    fields_.object("securityContext", [&](Fields& context) { read_security(context); });
    set_user();
    read_probes(fields_, ports_, text_, group_.name, task_);
    fields_.refuse("envFrom lifecycle volumeDevices restartPolicyRules stdin stdinOnce");
    fields_.warn_of("resizePolicy", "a member's resources never change");
    fields_.skip("terminationMessagePath terminationMessagePolicy");
    task_.config = {to_text(config_)};
    group_.tasks.push_back(std::move(task_));
  }

 private:
  [[nodiscard]] bool is_container() const { return traits_of(task_).runs_containers(); }

  void read_lifecycle(bool is_init) {
    if (!is_init) {
      fields_.refuse("restartPolicy", "set the pod's");
      return;
    }
    task_.lifecycle = {"prestart", fields_.choice("restartPolicy", {"", "Always"}) == "Always"};
    if (task_.is_sidecar()) task_.restart_policy.attempts = 1;
  }

  Strings words(const char* key) {
    return text_.expand(fields_.texts(key), fields_.place().at(key));
  }

  void read_image() {
    config_["image"] = PodText::literal(fields_.required_text("image"));
    if (const Strings command = words("command"); !command.empty())
      config_["entrypoint"] = array_of(command);
    config_["args"] = array_of(words("args"));
    config_["force_pull"] =
        fields_.choice("imagePullPolicy", {"IfNotPresent", "Always"}) == "Always";
    config_["tty"] = fields_.flag("tty").value_or(false);
    if (!group_.network().has_namespace()) {
      config_["network_mode"] = "host";
      config_["hostname"] = pod_.host_name;
    }
    add_hosts_file();
    add_mount({{"type", "bind"}, {"source", "local/hosts"}, {"target", "/etc/hosts"}});
  }

  void add_hosts_file() {
    const char* own_alone =
        "127.0.0.1 localhost\n::1 localhost\n"
        "{{ env \"jobset.address\" }} {{ env \"jobset.hostname\" }}\n";
    task_.templates.push_back(
        {.embedded_tmpl = (pod_.has_host_names ? "{{ jobSetHosts }}" : own_alone) + pod_.more_hosts,
         .dest_path = "local/hosts",
         .perms = "0644",
         .left_delim = "{{",
         .right_delim = "}}",
         .change_mode = "noop",
         .is_mounted = true});
  }

  void read_process() {
    fields_.skip("image imagePullPolicy");
    fields_.refuse("tty", "it is only for containers");
    Strings command = words("command");
    fields_.require(!command.empty(), "command",
                    "it is required under the runtimeClassName {}, which has no image",
                    task_.driver);
    std::ranges::move(words("args"), std::back_inserter(command));
    if (command.empty()) return;
    config_["command"] = command[0];
    config_["args"] = array_of({command.begin() + 1, command.end()});
    task_.env.emplace("HOSTNAME", pod_.host_name);
    if (group_.network().has_namespace() || !pod_.more_hosts.empty()) add_hosts_file();
  }

  void read_directory() {
    const std::string directory = fields_.text("workingDir");
    if (directory.empty()) return;
    fields_.require(directory.starts_with('/'), "workingDir", "it must be an absolute path");
    config_["work_dir"] = PodText::literal(directory);
  }

  static std::map<std::string, double> amounts(Fields& resources, const char* key) {
    std::map<std::string, double> all;
    resources.object(key, [&](Fields& list) {
      Strings names{"cpu", "memory", "ephemeral-storage"};
      for (const auto& member : resources.raw(key).get_object()) {
        if (contains(member.key(), "/") && names.size() < kMostResources)
          names.emplace_back(member.key());
        if (member.key().starts_with("hugepages-") && !list.place().is_full())
          list.refuse(member.key());
      }
      for (const std::string& name : names) {
        // As in Kubernetes, 0 asks for nothing, and limits nothing.
        if (const double amount = read_quantity(list, name).value_or(0); amount > 0)
          all[name] = amount;
      }
    });
    return all;
  }

  void read_resources(Fields& resources) {
    resources.refuse("claims");
    const std::map<std::string, double> limits = amounts(resources, "limits");
    std::map<std::string, double> requests = amounts(resources, "requests");
    requests.insert(limits.begin(), limits.end());
    model::Resources& asked = task_.resources;
    for (const auto& [name, amount] : requests) {
      const double* limit = lookup(limits, name);
      resources.place()
          .at("requests")
          .require(limit == nullptr || amount <= *limit, name, "it cannot be above its limit");
      if (name == "cpu") {
        asked.cpu = at_least(1, amount * kMhzPerCpu);
      } else if (name == "memory") {
        asked.memory_mb = at_least(10, amount / kMebibyte);
        if (limit != nullptr) asked.memory_max_mb = at_least(asked.memory_mb, *limit / kMebibyte);
      } else if (name == "ephemeral-storage") {
        int& disk = group_.ephemeral_disk.size_mb;
        disk = at_least(0, disk + (amount / kMebibyte));
      } else {
        asked.devices.push_back({.name = name, .count = at_least(1, amount)});
      }
    }
    if (limits.contains("cpu") || limits.contains("ephemeral-storage"))
      resources.warn("limits", "only memory has a ceiling: cpu is a weight, and disk is reserved");
  }

  void add_mount(JsonObject mount) {
    config_.emplace("mount", JsonArray{}).first->value().get_array().push_back(std::move(mount));
  }

  void read_mount(Fields& mount) {
    const std::string name = mount.required_text("name");
    const std::string target = PodText::literal(mount.required_text("mountPath"));
    const bool is_read_only = mount.flag("readOnly").value_or(false);
    const bool follows = mount.choice("mountPropagation", {"None", "HostToContainer"}) != "None";
    mount.require(targets_.insert(target).second, "mountPath", "another mount is there too");
    mount.refuse("subPath subPathExpr");
    mount.refuse_unless("recursiveReadOnly", {"Disabled"});
    mount.require(traits_of(task_).is_isolated(), "",
                  "it is not supported by raw_exec, which has no mounts of its own: use exec, or "
                  "share files in $NOMAD_ALLOC_DIR");
    if (const std::int64_t* size = lookup(pod_.memory_volumes, name)) {
      mount.require(is_container() && ++pod_.mounts_of[name] == 1, "",
                    "a volume in Memory is supported only in one container, under docker");
      add_mount({{"type", "tmpfs"},
                 {"target", target},
                 {"readonly", is_read_only},
                 {"tmpfs_options", JsonObject{{"size", *size}, {"mode", 01777}}}});
      return;
    }
    if (pod_.claims_volumes && !group_.volumes.contains(name)) return;
    if (!name.empty() && !group_.volumes.contains(name) && !mount.place().is_full())
      mount.require(false, "name", "there is no volume {}.{}", quote(name),
                    did_you_mean(name, keys_of(group_.volumes)));
    task_.volume_mounts.push_back(
        {name, target, is_read_only, follows ? "host-to-task" : "private", ""});
  }

  void set_user() {
    const auto [user, group, must_not_be_root] = identity_;
    fields_.require(!must_not_be_root || user.value_or(0) != 0, "securityContext",
                    "runAsNonRoot is supported only with a runAsUser other than 0");
    fields_.require(!group || (user && is_container()), "securityContext",
                    "runAsGroup is supported only under docker, and with runAsUser");
    if (user) task_.user = group ? fmt::format("{}:{}", *user, *group) : std::to_string(*user);
  }

  void read_security(Fields& context) {
    read_identity(context, task_.driver, identity_);
    context.refuse_unless("procMount", {"Default"});
    // `exec` never allows privilege escalation, and `raw_exec` cannot forbid it.
    const bool forbids_escalation = context.flag("allowPrivilegeEscalation") == false;
    context.require(!forbids_escalation || traits_of(task_).is_isolated(),
                    "allowPrivilegeEscalation", "it is not supported by raw_exec");
    if (!traits_of(task_).is_isolated())
      context.refuse("capabilities", "raw_exec has no isolation");
    context.object("capabilities", [&](Fields& capabilities) {
      for (const char* key : {"add", "drop"}) {
        if (const Strings names = capabilities.texts(key); !names.empty())
          config_[fmt::format("cap_{}", key)] = array_of(names);
      }
    });
    if (!is_container()) {
      context.refuse("privileged readOnlyRootFilesystem", "it is only for containers");
      return;
    }
    config_["privileged"] = context.flag("privileged").value_or(false);
    config_["readonly_rootfs"] = context.flag("readOnlyRootFilesystem").value_or(false);
    if (forbids_escalation) config_["security_opt"] = array_of({"no-new-privileges"});
  }

  Fields& fields_;
  PodContext& pod_;
  model::Group& group_;
  PodText text_;
  model::Task task_;
  JsonObject config_;
  Identity identity_;
  std::set<std::string> targets_;
  std::map<std::string, int> ports_;  // By name.
};

}  // namespace

void read_container(Fields& container, bool is_init, PodContext& pod, model::Group& group) {
  ContainerReader(container, pod, group).read(is_init);
}

void read_identity(Fields& context, std::string_view driver, Identity& identity) {
  if (const std::optional<int> user = context.whole("runAsUser")) identity.user = user;
  if (const std::optional<int> group = context.whole("runAsGroup")) identity.group = group;
  identity.must_not_be_root = context.flag("runAsNonRoot").value_or(identity.must_not_be_root);
  context.object("seccompProfile", [&](Fields& profile) {
    const DriverTraits* traits = find_driver(driver);
    profile.choice(
        "type", {traits != nullptr && traits->runs_containers() ? "RuntimeDefault" : "Unconfined"});
  });
  context.refuse("seLinuxOptions appArmorProfile");
  context.warn_of("windowsOptions", "nodes run Linux");
}

std::string read_part_name(Fields& part) {
  static const RE2 kName("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
  std::string name = part.required_text("name");
  part.require(name.empty() || RE2::FullMatch(name, kName), "name",
               "it must be up to 63 lower-case letters, digits and inner dashes");
  return name;
}

std::optional<double> read_quantity(Fields& owner, std::string_view key) {
  static const RE2 kQuantity(
      R"(\+?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)([KMGTPE]i|[numkMGTPE]|))");
  const std::string text = owner.text(key);
  double number = 0;
  std::string suffix;
  if (!RE2::FullMatch(text, kQuantity, &number, &suffix)) {
    owner.require(text.empty(), key, "{} is not a quantity, such as 2, 500m or 512Mi", quote(text));
    return std::nullopt;
  }
  if (suffix.empty()) return number;
  const auto place = [&](std::string_view letters) {
    return static_cast<int>(letters.find(suffix[0]));
  };
  return number * (suffix.size() == 2 ? std::pow(1024, place(" KMGTPE"))
                                      : std::pow(1000, place("num kMGTPE") - 3));
}

}  // namespace drover::formats
