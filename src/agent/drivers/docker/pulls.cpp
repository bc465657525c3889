#include "agent/drivers/docker/pulls.h"

#include <poll.h>

#include <thread>

#include "io/os/system.h"

namespace drover::client::docker {

class Pulls::Pull {
 public:
  Pull(const Engine& engine, Engine::Call call) {
    call.patience.cancel = &abandoned_;
    call.sink = [this](std::string_view bytes) { take(bytes); };
    thread_ = std::jthread([this, &engine, call = std::move(call)] {
      if (const Result<Json> answer = engine.call(call); !answer)
        outcome_ = Failure(answer.error());
      done_.raise();
    });
  }
  Pull(const Pull&) = delete;
  Pull& operator=(const Pull&) = delete;
  ~Pull() { abandoned_.raise(); }

  [[nodiscard]] const os::Flag& done() const { return done_; }
  [[nodiscard]] const Status& outcome() const { return outcome_; }  // Requires: the pull is done.

  // As in "1 of 3 layers, 12 MiB of 40 MiB".
  [[nodiscard]] std::string progress() const {
    const std::scoped_lock lock(mutex_);
    Layer sum;
    int finished = 0;
    for (const auto& [id, layer] : layers_) {
      sum = {sum.received + layer.received, sum.size + layer.size};
      finished += layer.is_finished ? 1 : 0;
    }
    if (layers_.empty()) return "waiting for the registry";
    return fmt::format("{} of {}, {} of {}", finished, count_of(std::ssize(layers_), "layer"),
                       format_bytes(sum.received), format_bytes(sum.size));
  }

 private:
  struct Layer {
    double received = 0;
    double size = 0;
    bool is_finished = false;
  };

  // The engine sends one JSON object per line. A failure arrives as such an object, after a status
  // of 200.
  void take(std::string_view bytes) {
    unread_ += bytes;
    for (std::size_t end = 0; (end = unread_.find('\n')) != std::string::npos;
         unread_.erase(0, end + 1)) {
      const Json news = parse_json(std::string_view(unread_).substr(0, end)).value_or(nullptr);
      std::string error = text_at(at(news, "errorDetail"), "message");
      if (error.empty()) error = text_at(news, "error");
      if (!error.empty()) outcome_ = unavailable("{}", error);
      if (at(news, "progressDetail").is_object()) note(news);
    }
  }

  void note(const Json& news) {
    const std::scoped_lock lock(mutex_);
    const std::string status = text_at(news, "status");
    Layer& layer = layers_[text_at(news, "id")];
    if (status == "Downloading")
      layer = {number_at(at(news, "progressDetail"), "current"),
               number_at(at(news, "progressDetail"), "total")};
    if (status == "Download complete") layer.received = layer.size;
    if (status == "Pull complete" || status == "Already exists") layer.is_finished = true;
  }

  mutable std::mutex mutex_;
  std::map<std::string, Layer> layers_;
  std::string unread_;
  Status outcome_;
  os::Flag abandoned_;
  os::Flag done_;
  std::jthread thread_;
};

Result<std::shared_ptr<Pulls::Pull>> Pulls::join(const ImageName& image,
                                                 const std::string& credentials) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(under_way_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Pull>& known = under_way_[{image.text(), credentials}];
  if (auto pull = known.lock(); pull != nullptr && !pull->done().is_raised()) return pull;
  Engine::Call call{
      .method = "POST",
      .path = fmt::format("/images/create?fromImage={}&tag={}",
                          net::percent_encode(image.repository), net::percent_encode(image.tag)),
      .patience = {longest_silence_}};
  if (!credentials.empty()) call.headers["X-Registry-Auth"] = credentials;
  try {
    auto pull = std::make_shared<Pull>(engine_, std::move(call));
    known = pull;
    return pull;
  } catch (const std::system_error& error) {
    return unavailable("cannot start a thread: {}", error.what());
  }
}

Status Pulls::pull(const ImageName& image, const std::string& credentials, Duration limit,
                   const Progress& progress) {
  constexpr Duration kNewsInterval = 2s;
  const std::string subject = "Downloading image " + image.text();
  progress.tell({"Driver", subject});
  const std::shared_ptr<Pull> pull = TRY(join(image, credentials));
  const Duration deadline = os::time_since_boot() + limit;
  for (std::string told;;) {
    const Duration left = deadline - os::time_since_boot();
    if (left <= 0s)
      return unavailable("it timed out at the image_pull_timeout of {}", format_duration(limit));
    Status woken = os::Patience{std::min(left, kNewsInterval), &progress.called_off}.await(
        pull->done().fd(), POLLIN);
    if (woken) return pull->outcome();
    if (progress.called_off.is_raised()) return woken;
    if (std::string news = pull->progress(); news != told) {
      told = std::move(news);
      progress.tell({"Driver", fmt::format("{}: {}", subject, told)});
    }
  }
}

}  // namespace drover::client::docker
