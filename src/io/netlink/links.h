#pragma once

#include "base/subnet.h"
#include "io/netlink/socket.h"

namespace drover::netlink {

struct Link {
  int index = 0;
  std::string name;
  std::string alias{};  // A free text, which can say who made it.
  int mtu = 0;
  int master = 0;
  bool is_up = false;
  bool is_running = false;
};

struct Route {
  Subnet destination;
  int link = 0;
  std::optional<Subnet> gateway{};
};

// The links, addresses, routes and neighbours of one network namespace. To add what is there, or to
// remove what is not, is no error. A MAC address is six bytes.
class Links {
 public:
  static Result<Links> open();

  Result<Link> find(const std::string& name);
  Result<std::vector<Link>> all();
  Status add_bridge(const Link& bridge, std::string_view mac);
  // `inner` is made in the namespace that `inner_namespace` is a descriptor of.
  Status add_veth(const Link& outer, const std::string& inner, std::string_view inner_mac,
                  int inner_namespace);
  Status add_vxlan(const Link& vxlan, std::string_view mac, const Subnet& local, int port);
  Status remove(const std::string& name);
  Status bring_up(const std::string& name, const std::string& alias = "");
  Status allow_hairpin(int port);

  Status add_address(int link, const Subnet& address);
  Result<std::vector<Route>> routes();  // Those of the main table.
  Status set_route(const Route& route, bool is_present = true);
  Status set_neighbour(int link, const Subnet& address, std::string_view mac,
                       bool is_present = true);
  // Has a VXLAN link send the frames for `mac` to the machine at `address`.
  Status set_tunnel(int link, const Subnet& address, std::string_view mac, bool is_present = true);

 private:
  explicit Links(Socket socket) : socket_(std::move(socket)) {}
  Status change(Message message, std::string_view what, bool is_addition);

  Socket socket_;
};

}  // namespace drover::netlink
