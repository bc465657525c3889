#include "agent/drivers/docker/monitor.h"

#include "agent/drivers/docker/container_spec.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::client::docker {
namespace {

constexpr Duration kInterval = 2s;
constexpr Duration kLongestSilence = 5s;
constexpr Duration kLongestChore = 30s;

}  // namespace

EngineMonitor::EngineMonitor(net::Loop& loop, Docker& docker, const os::Path& state_dir,
                             DriverHost host)
    : docker_(docker),
      version_file_(state_dir / "docker-version"),
      host_(std::move(host)),
      version_(os::read_file(version_file_).value_or("")),
      timer_(loop),
      blocking_tasks_(loop) {
  note(docker_.engine().greet({1s}));
  timer_.after(0s, [this] { look_again(); });
}

StringMap EngineMonitor::attributes() const {
  StringMap attributes;
  if (version_.empty()) return attributes;
  attributes = {{"driver.docker", "1"},
                {"driver.docker.version", version_},
                {"driver.docker.os_type", "linux"}};
  if (docker_.plugin().allow_privileged) attributes["driver.docker.privileged.enabled"] = "true";
  if (docker_.plugin().volumes.enabled) attributes.emplace(formats::kAllowsAnyVolume, "true");
  return attributes;
}

void EngineMonitor::note(const Result<std::string>& version) {
  if (!version) {
    if (ailment_.empty())
      log::write(
          version_.empty() ? log::Level::kInfo : log::Level::kWarn,
          version.error().message + "; no container starts until it does, and none is given up");
    if (ailment_.empty()) ailment_ = version.error().message;
    return;
  }
  if (!std::exchange(ailment_, "").empty()) {
    log::info("the Docker engine answers");
    sweep_soon();
  }
  if (std::exchange(version_, *version) != version_)
    std::ignore = os::write_file_durably(version_file_, version_);
}

void EngineMonitor::look_again() {
  const auto ask = [this, known = ailment_.empty() ? version_ : ""]() -> Result<std::string> {
    const os::Patience patience{kLongestSilence, &closing_};
    if (known.empty()) return docker_.engine().greet(patience);
    TRY(docker_.engine().call({.method = "GET", .path = "/_ping", .patience = patience}));
    return known;
  };
  blocking_tasks_.run(ask, [this](const Result<std::string>& version) {
    const std::string before = ailment_;
    note(version);
    if (ailment_ != before) host_.on_change();
    timer_.after(kInterval, [this] { look_again(); });

    const formats::DockerPlugin::Gc& gc = docker_.plugin().gc;
    const Duration now = os::time_since_boot();
    const bool sweeps = gc.dangling_containers.enabled && now >= next_sweep_;
    const bool collects = gc.image && now >= next_collection_ && docker_.images().has_pulled_any();
    if (!version || (!sweeps && !collects)) return;
    if (sweeps) next_sweep_ = now + gc.dangling_containers.period;
    next_collection_ = now + (gc.image_delay / 6);
    tidy(sweeps);
  });
}

// A run is owned from before its container is made. So one that was listed, and is not owned after
// that, never will be.
void EngineMonitor::tidy(bool sweeps) {
  const auto list = [this] {
    const Result<Json> all = docker_.engine().call({.method = "GET",
                                                    .path = "/containers/json?all=1",
                                                    .patience = {kLongestChore, &closing_}});
    std::set<std::string> images;
    std::map<std::string, std::string> ours;
    for (const Json& container : all ? items_of(*all) : std::span<const Json>()) {
      images.insert(text_at(container, "ImageID"));
      const Json& labels = at(container, "Labels");
      if (text_at(labels, kNodeLabel) == host_.node.text())
        ours[text_at(container, "Id")] = text_at(labels, kRunLabel);
    }
    if (all && docker_.plugin().gc.image)
      docker_.images().collect(images, {kLongestChore, &closing_});
    return ours;
  };
  blocking_tasks_.run(list, [this, sweeps](const std::map<std::string, std::string>& ours) {
    Strings dangling;
    for (const auto& [container, name] : ours) {
      const std::optional<node::RunId> run = parse_run_name(name);
      if (sweeps && (!run || !host_.owns(*run))) dangling.push_back(container);
    }
    if (dangling.empty()) return;
    blocking_tasks_.run(
        [this, dangling] {
          remove(dangling);
          return 0;
        },
        [](int) {});
  });
}

void EngineMonitor::remove(const Strings& containers) const {
  for (const std::string& id : containers) {
    if (docker_.plugin().gc.dangling_containers.dry_run) {
      log::info("the container {:.12} has no task, and is left for the dry run", id);
    } else if (const Status removed =
                   remove_container(docker_.engine(), id, {kLongestChore, &closing_})) {
      log::info("removed the container {:.12}, which had no task", id);
    } else {
      log::warn("cannot remove the container {:.12}, which has no task: {}", id,
                removed.error().message);
    }
  }
}

}  // namespace drover::client::docker
