#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <condition_variable>
#include <csignal>

#include "io/net/listener.h"
#include "io/store/etcd/writer.h"
#include "support/files.h"

namespace drover::testing {

// A real etcd of one member, on loopback.
class Etcd {
 public:
  Etcd() {
    const auto [client, peer] = two_addresses();
    settings.endpoints = {net::parse_url(client).value()};
    Strings words{"etcd",
                  "--data-dir=" + (folder_ / "data").native(),
                  "--listen-client-urls=" + client,
                  "--advertise-client-urls=" + client,
                  "--listen-peer-urls=" + peer,
                  "--initial-advertise-peer-urls=" + peer,
                  "--initial-cluster=default=" + peer,
                  "--heartbeat-interval=20",
                  "--election-timeout=100"};
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&pid_, "etcd", &quiet, nullptr, arguments.data(), environ) != 0) pid_ = 0;
    posix_spawn_file_actions_destroy(&quiet);
  }
  Etcd(const Etcd&) = delete;
  Etcd& operator=(const Etcd&) = delete;
  ~Etcd() {
    if (pid_ != 0 && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
  }

  [[nodiscard]] bool is_installed() const { return pid_ != 0; }

  store::etcd::Settings settings{.prefix = "/test/", .lease_ttl = 60s};

 private:
  static std::pair<std::string, std::string> two_addresses() {
    net::Loop loop;
    const auto listen = [&] {
      return net::Listener::open(loop, {{"127.0.0.1", 0}}, nullptr).value();
    };
    const auto one = listen();
    return {fmt::format("http://127.0.0.1:{}", one->port()),
            fmt::format("http://127.0.0.1:{}", listen()->port())};
  }

  TemporaryFolder folder_;
  pid_t pid_ = 0;
};

// A server's seat at the election, which it keeps until it is destroyed.
class Candidate {
 public:
  Candidate(const store::etcd::Settings& settings, std::string address)
      : election_(settings, {.address = std::move(address)}, [this](const auto& standing) {
          const std::scoped_lock lock(mutex_);
          term_ = standing.own_term;
          changed_.notify_all();
        }) {
    election_.stand(true);
  }

  std::shared_ptr<store::etcd::Term> await_term() {
    std::unique_lock lock(mutex_);
    EXPECT_TRUE(changed_.wait_for(lock, 30s, [&] { return term_ != nullptr; }));
    return term_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<store::etcd::Term> term_;
  store::etcd::Election election_;
};

}  // namespace drover::testing
