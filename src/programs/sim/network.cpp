#include "programs/sim/network.h"

namespace drover::sim {

void Network::carry(const Link& link, Duration lag, Callback arrive) {
  Path& path = paths_[link.node->name()];
  path.last_arrival =
      std::max(path.last_arrival, stage_.now() + weather.latency + stage_.up_to(weather.jitter));
  stage_.timeline.at(path.last_arrival + lag, [&path, arrive = std::move(arrive)]() mutable {
    if (path.is_cut) {
      path.held.push_back(std::move(arrive));
    } else {
      arrive();
    }
  });
}

// A machine answers with a reset when no process of its own has the connection.
void Network::deliver(const Link& link, AgentProcess& to, std::function<bool()> accept) {
  AgentProcess& from = &to == link.node ? *link.server : *link.node;
  if (!to.is_up() && to.has_power()) close(link, from);
  to.run([this, link, &from, accept = std::move(accept)] {
    if (!accept()) close(link, from);
  });
}

Link Network::open(AgentProcess& node, AgentProcess& server) {
  const Link link{++last_link_, &node, &server};
  carry(link, 0s, [this, link] {
    deliver(link, *link.server, [link] {
      link.server->opened(link);
      return true;
    });
  });
  return link;
}

void Network::send(const Link& link, AgentProcess& to, std::string bytes) {
  if (stage_.happens(weather.losses)) return;
  const auto post = [&](Duration lag, bool is_repeat, std::string message) {
    carry(link, lag, [this, link, &to, is_repeat, message = std::move(message)]() mutable {
      deliver(link, to, [link, &to, is_repeat, message = std::move(message)] {
        return to.received(link, message, is_repeat);
      });
    });
  };
  if (stage_.happens(weather.repeats)) {
    post(0s, false, bytes);
    post(stage_.up_to(2s), true, std::move(bytes));
  } else {
    post(stage_.happens(weather.reorders) ? stage_.up_to(2s) : 0s, false, std::move(bytes));
  }
}

void Network::close(const Link& link, AgentProcess& to) {
  carry(link, 0s, [link, &to] { to.run([link, &to] { to.closed(link); }); });
}

void Network::heal(const std::string& node) {
  Path& path = paths_[node];
  path.is_cut = false;
  for (const Callback& arrive : std::exchange(path.held, {})) arrive();
}

void Network::heal_all() {
  for (const auto& [node, path] : paths_) heal(node);
}

}  // namespace drover::sim
