#pragma once

#include "io/net/blocking_http.h"
#include "programs/cli/command.h"

namespace drover::cli {

// From the flag, or else from DROVER_`variable` or NOMAD_`variable`.
std::string api_setting(const Invocation& invocation, std::string_view flag,
                        const std::string& variable);
Strings api_addresses(const Invocation& invocation);
Result<net::Tls::Settings> tls_settings(const Invocation& invocation);

// The agents that a command may ask. It keeps using one agent for as long as that one answers.
class Agents {
 public:
  static Result<Agents> of(const Invocation& invocation);

  [[nodiscard]] const net::Url& current() const { return servers_[current_]; }
  Result<net::Wire> connect();
  // A change is sent again only when it is certain that nothing was done.
  Result<net::Response> fetch(net::Request request, const net::BodySink& sink);

 private:
  Result<net::Wire> connect_to_current();
  void move_on() { current_ = (current_ + 1) % servers_.size(); }
  [[nodiscard]] Error silence(const Error& error) const;

  std::vector<net::Url> servers_;
  net::Tls::Settings tls_;
  std::size_t current_ = 0;
};

}  // namespace drover::cli
