// A pod's template, as a job of one group.

#include <re2/re2.h>

#include <filesystem>

#include "formats/drivers/registry.h"
#include "formats/manifest/container.h"
#include "formats/manifest/job_template.h"
#include "model/validate.h"

namespace drover::formats {
namespace {

constexpr std::size_t kMostVolumes = 1'000;

void read_metadata(Fields& metadata, PodMetadata& pod) {
  pod.labels = metadata.text_map("labels");
  pod.annotations = metadata.text_map("annotations");
  for (const auto& [key, value] : pod.annotations)
    metadata.place()
        .at("annotations")
        .require(!key.starts_with("drover.io/"), key,
                 "it belongs in the metadata of the whole set");
  metadata.skip("name namespace creationTimestamp");
}

void read_runtime(Fields& spec, bool is_in_set, model::Group& group, model::Task& task) {
  Strings runtimes;
  for (const DriverTraits& driver : all_drivers()) {
    if (driver.is_built) runtimes.emplace_back(driver.name);
  }
  task.driver = spec.choice("runtimeClassName", runtimes);
  if (!traits_of(task).runs_containers()) task.kill_signal = "SIGTERM";
  task.kill_timeout = spec.seconds("terminationGracePeriodSeconds").value_or(30s);
  task.resources.memory_max_mb = -1;
  if (!is_in_set) spec.required_text("restartPolicy");
  const bool restarts = spec.choice("restartPolicy", {"OnFailure", "Never"}) == "OnFailure";
  if (group.pod) group.pod->restarts_in_place = restarts;
  task.restart_policy = group.restart_policy = {
      .attempts = restarts ? 1 : 0, .interval = 10min, .delay = 10s, .mode = "fail"};
  group.max_run_duration = spec.seconds("activeDeadlineSeconds", 1);
}

void read_placement(Fields& spec, model::Group& group) {
  static const RE2 kKey("[-A-Za-z0-9_./]+");
  for (const auto& [key, value] : spec.text_map("nodeSelector")) {
    spec.place()
        .at("nodeSelector")
        .require(RE2::FullMatch(key, kKey) && !contains(value, "$"), key, "this is not a label");
    group.constraints.push_back(
        {"${meta." + key + "}", value.empty() ? "regexp" : "=", value.empty() ? "^$" : value});
  }
  if (const std::string name = spec.text("nodeName"); !name.empty()) {
    spec.require(!contains(name, "$"), "nodeName", "this is not a node's name");
    group.constraints.push_back({"${node.unique.name}", "=", name});
  }
  spec.list("tolerations", model::kMaxTaints - 2, [&](Fields& item) {
    model::Toleration toleration{item.text("key"), item.choice("operator", {"Equal", "Exists"}),
                                 item.text("value"), item.text("effect"),
                                 item.seconds("tolerationSeconds")};
    if (const Status valid = check_toleration(toleration); !valid)
      item.place().report(valid.error().message);
    group.tolerations.push_back(std::move(toleration));
  });
  // Kubernetes' default tolerations go last. The first match decides, so the pod's own win.
  for (const std::string_view key : {model::kNotReady, model::kUnreachable})
    group.tolerations.push_back(
        {std::string(key), "Exists", "", std::string(model::kNoExecute), 300s});
  spec.refuse("affinity topologySpreadConstraints", "use nodeSelector, or a set in HCL");
  spec.refuse("schedulingGroup workloadRef", R"(annotate the set with drover.io/gang: "true")");
  spec.refuse("schedulingGates", "suspend the set instead");
  spec.refuse_unless("schedulerName", {"default-scheduler"});
}

void read_priority(Fields& spec, const model::PriorityClasses* classes, model::Job& job) {
  spec.require(is_zero(spec.raw("priority")), "priority",
               "it is not supported: use priorityClassName");
  spec.refuse_unless("preemptionPolicy", {"PreemptLowerPriority"});
  const std::string name = spec.text("priorityClassName");
  if (name.empty() || classes == nullptr) return;
  const model::PriorityClass* known = lookup(*classes, name);
  spec.require(known != nullptr, "priorityClassName",
               "the server's configuration has no priority_class {}.{}", quote(name),
               did_you_mean(name, keys_of(*classes)));
  if (known != nullptr) job.priority = known->priority;
}

void read_host_path(Fields& host, model::Volume& volume) {
  const std::string path = host.required_text("path");
  host.require(path.empty() || (path.starts_with('/') && !contains(path + "/", "/../")), "path",
               R"(it must be an absolute path, with no "..")");
  volume.type = model::kHostPath;
  volume.source =
      "/" + std::string(trim(std::filesystem::path(path).lexically_normal().native(), "/"));
  volume.path_type = host.choice("type", {"", "DirectoryOrCreate", "Directory", "File", "Socket",
                                          "CharDevice", "BlockDevice"});
}

void read_volume(Fields& item, PodContext& pod, model::Group& group) {
  model::Volume volume{.name = read_part_name(item), .type = std::string(model::kEmptyDir)};
  item.require(!group.volumes.contains(volume.name) && !pod.memory_volumes.contains(volume.name),
               "name", "another volume is named {} too", quote(volume.name));
  const bool is_empty_dir = item.object("emptyDir", [&](Fields& empty) {
    constexpr double kLargest = 1e15;
    const double size = std::min(read_quantity(empty, "sizeLimit").value_or(0), kLargest);
    if (empty.choice("medium", {"", "Memory"}) == "Memory") {
      pod.memory_volumes[volume.name] = static_cast<std::int64_t>(size);
    } else if (size > 0) {
      empty.warn("sizeLimit", "it is not enforced on disk");
    }
  });
  const bool is_host_path =
      item.object("hostPath", [&](Fields& host) { read_host_path(host, volume); });
  item.require(!is_empty_dir || !is_host_path, "", "a volume has only one source");
  item.refuse(
      "persistentVolumeClaim ephemeral configMap secret projected downwardAPI csi nfs iscsi "
      "image gitRepo",
      "only emptyDir and hostPath are");
  if (!pod.memory_volumes.contains(volume.name)) group.volumes[volume.name] = volume;
}

void read_namespaces(Fields& spec, const model::JobSet& set, PodContext& pod) {
  for (const auto& [key, mode] : {std::pair("hostPID", "pid_mode"), {"hostIPC", "ipc_mode"}}) {
    if (spec.flag(key) == true && traits_of(pod.model).is_isolated()) pod.config[mode] = "host";
  }
  spec.require(spec.flag("hostUsers") != false, "hostUsers", "false is not supported");

  spec.refuse_unless("subdomain", {set.has_host_names ? set.subdomain : ""},
                     "set the network.subdomain of a JobSet");
  spec.refuse("shareProcessNamespace");
  spec.object("securityContext", [&](Fields& context) {
    read_identity(context, pod.model.driver, pod.identity);
    context.refuse("fsGroup supplementalGroups sysctls");
    context.skip("fsGroupChangePolicy supplementalGroupsPolicy seLinuxChangePolicy");
  });
}

void read_spec(Fields& spec, const TemplateContext& context, PodContext& pod, model::Job& job) {
  model::Group& group = job.task_groups.edit()[0];
  read_runtime(spec, context.is_in_set, group, pod.model);
  read_placement(spec, group);
  read_priority(spec, context.priority_classes, job);
  read_namespaces(spec, context.set, pod);
  read_pod_network(spec, pod, group);
  spec.list("volumes", kMostVolumes, [&](Fields& item) { read_volume(item, pod, group); });
  spec.list("initContainers", model::kMaxTasks,
            [&](Fields& container) { read_container(container, true, pod, group); });
  spec.list("containers", model::kMaxTasks,
            [&](Fields& container) { read_container(container, false, pod, group); });
  spec.require(!is_empty(spec.raw("containers")), "containers", "a pod needs at least one");
  spec.refuse("imagePullSecrets", R"(give the nodes auth in plugin "docker")");
  spec.refuse("resources resourceClaims overhead readinessGates ephemeralContainers");
  spec.warn_of("serviceAccountName serviceAccount automountServiceAccountToken enableServiceLinks",
               "there is no Kubernetes API here");
  spec.object("os", [](Fields& os) { os.choice("name", {"linux"}); });
}

}  // namespace

void read_pod(Fields& pod_template, const TemplateContext& context, model::Job& job) {
  model::Group& group = job.task_groups.edit()[0];
  PodContext pod{.metadata = {.is_indexed = group.pod && group.pod->is_indexed,
                              .has_coordinator = context.set.coordinator.has_value()},
                 .model = std::exchange(group.tasks, {})[0],
                 .has_host_names = context.set.has_host_names,
                 .claims_volumes = context.claims_volumes};
  pod_template.object("metadata", [&](Fields& metadata) { read_metadata(metadata, pod.metadata); });
  pod_template.require(
      pod_template.object("spec", [&](Fields& spec) { read_spec(spec, context, pod, job); }),
      "spec", "it is required");
}

}  // namespace drover::formats
