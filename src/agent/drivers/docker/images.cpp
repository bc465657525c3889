#include "agent/drivers/docker/images.h"

#include <fcntl.h>

#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::client::docker {

Images::Images(const Engine& engine, const formats::DockerPlugin& plugin, os::Path ledger)
    : engine_(engine),
      plugin_(plugin),
      ledger_(std::move(ledger)),
      pulls_(engine, plugin.pull_activity_timeout) {
  for (const std::string& line : split(os::read_file(ledger_).value_or(""), "\n")) {
    if (const Strings words = split(line, " "); words.size() == 2)
      unused_since_[{words[0], words[1]}];
  }
}

void Images::save() const {
  std::string text;
  for (const auto& [key, since] : unused_since_)
    text += fmt::format("{} {}\n", key.first, key.second);
  if (const Status saved = os::write_file_durably(ledger_, text); !saved)
    log::warn("cannot note which images were pulled: {}", saved.error().message);
}

Result<Json> Images::inspect(const std::string& name, const os::Patience& patience) const {
  return engine_.call({.method = "GET", .path = "/images/" + name + "/json", .patience = patience});
}

Status Images::pull(const ImageName& name, const formats::DockerImage& config,
                    const Progress& progress) {
  const Duration asked(config.image_pull_timeout);
  const Duration limit = asked > 0s ? asked : plugin_.image_pull_timeout;
  const Result<std::string> credentials =
      credentials_for(name, config.auth, plugin_.auth, progress.called_off);
  Status pulled = credentials
                      ? pulls_.pull(name, *credentials, limit, progress)
                      : unavailable("cannot find its credentials: {}", credentials.error().message);
  if (!pulled && credentials != "" && config.auth_soft_fail && !progress.called_off.is_raised())
    pulled = pulls_.pull(name, "", limit, progress);
  if (pulled) return {};
  return unavailable("Failed to pull `{}`: {}", name.text(), pulled.error().message);
}

// The path counts from the task's local/, and may lead to alloc/, but not to another task's folder.
Status Images::load(const std::string& file, const Start& start) const {
  const os::Fd archive =
      TRY(start.folder.open_own_file(start.folder.destination("local/" + file))
              .map_error([&](const Error& error) {
                return Error{Error::Code::kInvalid,
                             fmt::format("unable to open the image archive {}: {}", quote(file),
                                         error.message)};
              }));
  std::string said;
  TRY(engine_.call({.method = "POST",
                    .path = "/images/load?quiet=1",
                    .headers = {{"Content-Type", "application/x-tar"}},
                    .patience = {plugin_.image_pull_timeout, &start.progress.called_off},
                    .sink =
                        [&](std::string_view bytes) {
                          said += bytes.substr(0, said.size() < kMebibyte ? bytes.size() : 0);
                        },
                    .archive = archive.get()}));
  for (const std::string& line : split(said, "\n")) {
    if (const std::string error = text_at(parse_json(line).value_or(nullptr), "error");
        !error.empty())
      return invalid("the image archive {} cannot be loaded: {}", quote(file), error);
  }
  return {};
}

Result<Images::Image> Images::provide(const formats::DockerImage& config, const Start& start) {
  const Progress& progress = start.progress;
  const ImageName name = TRY(ImageName::parse(config.image));
  const os::Patience patience{1min, &progress.called_off};
  Result<Json> found = inspect(name.text(), patience);
  if (!found && found.error().code != Error::Code::kNotFound) return Failure(found.error());
  const std::string old_id = found ? text_at(*found, "Id") : "";
  const bool must_pull = !found || config.force_pull;
  if (!config.load.empty() && (must_pull || name.tag == "latest")) {
    TRY(load(config.load, start));
    found = inspect(name.text(), patience);
    if (!found && found.error().code == Error::Code::kNotFound)
      return invalid("the image archive {} does not hold {}", quote(config.load), name.text());
  } else if (must_pull || name.tag == "latest") {
    const Status pulled = pull(name, config, progress);
    if (!pulled && (must_pull || progress.called_off.is_raised())) return Failure(pulled.error());
    // silence: an unreachable registry does not keep a task down if the node has a copy of the
    // image.
    if (!pulled)
      progress.tell({"Driver", pulled.error().message + ". Using the copy on this node"});
    found = inspect(name.text(), patience);
  }
  if (!found) return unavailable("{}", found.error().message);
  Image image{text_at(*found, "Id"), name.text(), text_at(at(*found, "Config"), "StopSignal")};
  note_use({image.id, image.name}, image.id != old_id);
  return image;
}

void Images::note_use(const Key& key, bool was_pulled) {
  const std::scoped_lock lock(mutex_);
  if (was_pulled && plugin_.gc.image && unused_since_.try_emplace(key).second) save();
  if (auto* since = lookup(unused_since_, key)) since->reset();
}

bool Images::has_pulled_any() const {
  const std::scoped_lock lock(mutex_);
  return !unused_since_.empty();
}

// The removal is never forced, so the engine refuses it while any container uses the image.
Status Images::remove(const Key& key, const os::Patience& patience) const {
  const auto& [id, name] = key;
  const Json image = TRY(inspect(id, patience));
  const Result<Json> named = inspect(name, patience);
  if (!named && named.error().code != Error::Code::kNotFound) return Failure(named.error());
  const bool has_our_name = named && text_at(*named, "Id") == id;
  if (!has_our_name && !items_at(image, "RepoTags").empty()) return {};  // Someone has tagged it.
  TRY(engine_.call(
      {.method = "DELETE", .path = "/images/" + (has_our_name ? name : id), .patience = patience}));
  log::info("removed the unused image {}", name);
  return {};
}

void Images::collect(const std::set<std::string>& ids_in_use, const os::Patience& patience) {
  std::vector<Key> due;
  std::unique_lock lock(mutex_);
  const Duration now = os::time_since_boot();
  for (auto& [key, since] : unused_since_) {
    since = ids_in_use.contains(key.first) ? std::nullopt : std::optional(since.value_or(now));
    if (since && now - *since >= plugin_.gc.image_delay) due.push_back(key);
  }
  for (const Key& key : due) {
    if (!unused_since_[key]) continue;  // A task has just asked for it.
    lock.unlock();
    const Status removed = remove(key, patience);
    lock.lock();
    unused_since_[key].reset();
    if (!removed && removed.error().code != Error::Code::kNotFound) continue;
    unused_since_.erase(key);
    save();
  }
}

}  // namespace drover::client::docker
