// Blocking queries, and lists that are too long to send at once.
#include "agent/api/call.h"

namespace drover::api {

namespace {

constexpr Duration kLongestBlock = 5min;

}  // namespace

// The token may have lapsed during a wait.
void Call::answer_query(const IndexOf& index_of, const Render& render) {
  if (const Status allowed = health().and_then([&] { return authorize(); }); !allowed) {
    refuse(allowed.error());
    return;
  }
  JsonWriter out;
  const Status rendered = render(out);
  server::Ensemble* follower = server().follows() ? server().ensemble() : nullptr;
  // silence: what an old copy lacks may exist, and the leader knows.
  if (follower != nullptr && !rendered && follower->relay_to_leader()) {
    forward_to_leader(**follower->relay_to_leader());
    return;
  }
  set_header("X-Nomad-Index", std::to_string(index_of()));
  set_header("X-Nomad-LastContact",
             std::to_string(follower == nullptr ? 0 : follower->lag() / 1ms));
  set_header("X-Nomad-KnownLeader",
             follower == nullptr || follower->relay_to_leader() ? "true" : "false");
  if (rendered && slow_render_) {
    agent_.worker.run(std::exchange(slow_render_, nullptr),
                      std::bind_front(&Call::reply_if_healthy, shared_from_this()));
  } else if (rendered && rest_) {
    send_piece(out.take(), render);
  } else {
    reply_durably(rendered.map([&] { return out.take(); }));
  }
}

// The pieces are from different moments. The index is that of the first, so a reader that waits on
// it misses no change.
void Call::send_piece(const std::string& list, const Render& render) {
  const std::string shaped = response(list).body;
  const std::string_view items = trim(trim(shaped).substr(1, trim(shaped).size() - 2), "\n");
  std::string bytes = is_in_pieces_ ? "" : "[";
  if (!items.empty() && std::exchange(has_sent_items_, true)) bytes += ',';
  bytes += items;
  if (!rest_) bytes += ']';
  const auto write = [self = shared_from_this(), bytes = std::move(bytes), render] {
    self->exchange_->write(bytes, [self, render] {
      if (!self->rest_) {
        self->exchange_->end();
        return;
      }
      self->agent_.queue.return_to([self, render] { self->render_next_piece(render); });
    });
  };
  const auto release = [self = shared_from_this(), write](bool durable) {
    if (durable && !std::exchange(self->is_in_pieces_, true)) {
      self->exchange_->begin(self->response(""), write);
    } else if (durable) {
      write();
    } else if (!self->is_in_pieces_) {
      self->refuse(self->server().health().error());
    }
  };
  if (server().follows()) {
    release(true);
  } else {
    server().host().when_durable(release);
  }
}

// After an error the connection closes without the final chunk, so the client sees that the list is
// incomplete.
void Call::render_next_piece(const Render& render) {
  const Rest rest = *std::exchange(rest_, std::nullopt);
  for (const auto& [name, value] :
       {std::pair("next_token", rest.token), {"per_page", std::to_string(rest.count)}}) {
    request_.url.query.erase(name);
    request_.url.query.emplace(name, value);
  }
  JsonWriter out;
  if (health() && authorize() && render(out)) send_piece(out.take(), render);
}

Status Call::query(cluster::Topic topic, Render render) {
  return query([this, topic] { return state().last_change(topic); }, std::move(render));
}

Status Call::query(IndexOf index_of, Render render) {
  const std::optional<model::Index> seen = parse_integer<model::Index>(parameter("index", "0"));
  if (!seen) return invalid("Invalid index");
  const Duration asked = parse_duration(parameter("wait", "0")).value_or(-1s);
  if (asked < 0s) return invalid("Invalid wait time");
  if (index_of() > *seen) {
    answer_query(index_of, render);
    return {};
  }
  watch_rights();
  // One change may wake thousands of queries, so each goes back through the request queue.
  const auto wake = [this, index_of, render = std::move(render)] {
    agent_.queue.return_to(
        [self = shared_from_this(), index_of, render] { self->answer_query(index_of, render); });
    timeout_.reset();
  };
  server::Server& server = *agent_.server;
  // The watch is what keeps this call alive.
  const auto watch =
      server.watch([self = shared_from_this(), seen = *seen, index_of = std::move(index_of), wake] {
        const bool is_due = !self->health() || index_of() > seen;
        if (is_due) wake();
        return is_due;
      });
  exchange_->on_hangup([&server, watch] { server.unwatch(watch); });
  timeout_.emplace(agent_.loop)
      .after(asked == 0s ? kLongestBlock : std::min(asked, kLongestBlock), [&server, watch, wake] {
        wake();
        server.unwatch(watch);
      });
  return {};
}

}  // namespace drover::api
