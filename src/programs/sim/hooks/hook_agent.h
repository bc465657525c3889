#pragma once

#include "core/hooks/handler.h"
#include "programs/sim/disk.h"

namespace drover::sim {

class Cloud;

// `drover lifecycle serve`: the real core, gate and stored form, with a pretend shell.
class HookAgent final : public AgentProcess {
 public:
  HookAgent(Stage& stage, std::string name, Cloud& cloud);

  Disk disk;

  // Null while it is not running.
  [[nodiscard]] const hooks::Handler* handler() const { return handler_ ? &*handler_ : nullptr; }
  // `then` runs once the notices are stored.
  void take(const std::vector<hooks::Notice>& notices, Callback then);

  bool received(const Link&, std::string_view, bool) override { return false; }
  void closed(const Link&) override {}

 private:
  void ring() override { advance(); }
  void on_start() override;
  void on_crash() override;
  void advance();
  void read_marks();
  void survey();

  Cloud& cloud_;
  std::optional<hooks::Handler> handler_;
};

}  // namespace drover::sim
