#include "agent/client/node_shell.h"

#include "io/os/system.h"

namespace drover::client {

NodeShell::NodeShell(net::Loop& loop, Uplink uplink)
    : loop_(loop), uplink_(std::move(uplink)), alarm_(loop, [this] { host_->tick(); }) {}

void NodeShell::host_node(protocol::NodeHost::Config config, std::vector<node::Record> records,
                          durable::Gate& gate) {
  Shell& shell = *this;
  host_ = std::make_unique<protocol::NodeHost>(std::move(config), std::move(records),
                                               os::random_seed(), gate, shell);
}

void NodeShell::dial(const std::string& server) {
  channel_ = uplink_.dial(server);
  channel_->listen([this](std::string_view bytes) { host_->received(bytes); },
                   [this](const std::string& why) { host_->disconnect(why); });
}

void NodeShell::welcomed() { uplink_.on_change(channel_->peer(), {}); }

void NodeShell::hang_up(const std::string& why) {
  relay_.reset();
  const std::string server = std::exchange(channel_, nullptr)->peer();
  last_trouble_ = fmt::format("{}: {}", server, why);
  if (!why.empty()) uplink_.on_change(server, unavailable("{}", why));
}

net::Relay& NodeShell::relay() {
  if (relay_ == nullptr) {
    relay_ = std::make_unique<net::Relay>(
        loop_, "the server", [this](std::string bytes) { host_->relay(std::move(bytes)); },
        uplink_.serve_server);
  }
  return *relay_;
}

void NodeShell::ask_server(net::Request request, std::shared_ptr<net::Exchange> exchange) {
  request.headers[kOwnRequestHeader] = "1";
  const Result<net::Relay*> way = relay_to_server();
  if (way) {
    (*way)->ask(std::move(request), std::move(exchange));
  } else {
    exchange->reply(net::try_again(503, way.error().message));
  }
}

Result<net::Relay*> NodeShell::relay_to_server() {
  if (host_->is_joined()) return &relay();
  return unavailable("no server is in reach ({})", last_trouble_);
}

}  // namespace drover::client
