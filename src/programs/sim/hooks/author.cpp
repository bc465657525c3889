// Writes a seed's script of terminations and outages.

#include "programs/sim/author.h"

#include <fmt/format.h>

#include <functional>

#include "programs/sim/dice.h"

namespace drover::sim {
namespace {

class HookAuthor : Dice {
 public:
  explicit HookAuthor(std::uint64_t seed) : Dice(seed) {}

  Strings write() {
    set_the_scene();
    std::vector<std::function<void()>> moves(3, [this] { take_instance(); });
    for (const auto optional :
         {&HookAuthor::stop_api, &HookAuthor::stop_api, &HookAuthor::fail_handler,
          &HookAuthor::fail_aws, &HookAuthor::meddle, &HookAuthor::land_late}) {
      if (chance(50)) moves.emplace_back([this, optional] { (this->*optional)(); });
    }
    for (int left = between(6, 20); left > 0; --left) {
      moves[between(0, static_cast<int>(moves.size()) - 1)]();
      if (chance(80)) advance({"30ms", "1s", "4s", "20s", "70s", "5m", "20m"});
    }
    lines_.emplace_back("let-go");
    return std::move(lines_);
  }

 private:
  void advance(const Strings& times) { lines_.push_back("advance " + one_of(times)); }
  std::string any_instance() { return fmt::format("i{}", between(1, instances_)); }
  std::string any_handler() { return fmt::format("h{}", between(1, handlers_)); }

  void set_the_scene() {
    lines_.push_back(fmt::format("seed {}", between(1, 1'000'000)));
    lines_.push_back("aws" + each_of({{"", "", " heartbeat_timeout=30s", " heartbeat_timeout=5m"},
                                      {"", " latency=5ms", " latency=400ms"},
                                      {"", "", "", "", "", " refuses_deregistration"}}));
    lines_.push_back("flags" +
                     each_of({{"", "", "", " api_wait=10m"},
                              {"", " drain_timeout=60s", " drain_retries=1"},
                              {"", "", " on_drain_timeout=hold", " on_drain_timeout=abandon"},
                              {"", " max_grace=20s"},
                              {"", "", " max_time_to_process=100h", " max_time_to_process=10m"},
                              {"", " max_drain_concurrency=1"},
                              {"", " drains_on_rebalance"}}));
    for (int each = 1; each <= handlers_; ++each)
      lines_.push_back(fmt::format("handler h{}", each));
    for (int each = 1; each <= instances_; ++each) {
      lines_.push_back(
          fmt::format("instance i{}", each) +
          each_of({{"", " pods=2", " pods=0"},
                   {"", " grace=5s", " grace=5m", " grace=50m"},
                   {"", "", "", " pooled_for=20s", " pooled_for=15m"},
                   {"", " exits_after=3m", " exits_after=ever"},
                   {"", " blocked_for=4m", " blocked_for=40m", " blocked_for=ever"},
                   {"", " balanced"},
                   {"", "", "", " returns"},
                   {"", "", "", "", " joins_after=40s", " joins_after=ever", " down"}}));
    }
    lines_.emplace_back("advance 31s");
  }

  void take_instance() {
    lines_.push_back(chance(70) ? "terminate " + any_instance() +
                                      one_of({"", "", " messages=2", " messages=0"})
                                : one_of({"interrupt ", "advise "}) + any_instance());
  }

  void stop_api() {
    lines_.push_back("api " + one_of({"refuses", "hangs"}));
    if (chance(50)) take_instance();
    if (chance(4)) {
      advance({"30h", "47h", "49h"});
    } else {
      advance({"20s", "3m", "25m", "70m"});
    }
    if (chance(25)) fail_handler();
    lines_.emplace_back("api answers");
    if (chance(30)) lines_.push_back("flap " + any_instance());
  }

  void fail_handler() {
    const std::string handler = any_handler();
    if (chance(20)) {
      lines_.push_back(fmt::format("handler {} failures={}", handler, between(1, 40)));
      return;
    }
    const bool freezes = chance(25);
    lines_.push_back((freezes ? "freeze " : "crash ") + handler);
    advance({"1ms", "3s", "45s", "10m"});
    lines_.push_back(freezes ? "thaw " + handler
                             : "handler " + handler + one_of({"", "", " store_lost"}));
  }

  void fail_aws() {
    lines_.push_back(one_of({"aws throttles_for=", "aws throttles_for=", "aws refuses_keys_for="}) +
                     one_of({"3s", "40s", "6m"}));
  }
  void meddle() {
    const std::string instance = any_instance();
    if (chance(50)) {
      lines_.push_back("terminate " + instance);
      advance({"1s", "20s"});
    }
    lines_.push_back(one_of({"land ", "unlist ", "flap "}) + instance);
  }

  // Aims at the time between the end of a drain and that of the deregistration.
  void land_late() {
    const std::string instance = any_instance();
    lines_.push_back("terminate " + instance);
    for (int left = between(1, 3); left > 0; --left) {
      advance({"20s", "45s"});
      lines_.push_back("land " + instance);
    }
  }

  int instances_ = between(1, 5);
  int handlers_ = chance(25) ? 2 : 1;
  Strings lines_;
};

}  // namespace

Strings write_hook_script(std::uint64_t seed) { return HookAuthor(seed).write(); }

}  // namespace drover::sim
