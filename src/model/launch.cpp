#include "model/launch.h"

#include <re2/re2.h>

#include "model/cron.h"

namespace drover::model {
namespace {

constexpr std::size_t kMaxCronLength = 1024;

Result<std::vector<Cron>> crons_of(const Periodic& periodic) {
  if (periodic.specs.size() > kMaxCrons) return invalid("crons has a limit of {}", kMaxCrons);
  std::vector<Cron> crons;
  for (const std::string& text : periodic.spec.empty() ? periodic.specs : Strings{periodic.spec}) {
    const Result<Cron> cron = text.size() <= kMaxCronLength
                                  ? Cron::parse(text)
                                  : invalid("it exceeds the limit of {} bytes", kMaxCronLength);
    if (!cron) return invalid("Invalid cron spec {}: {}", quote(text), cron.error().message);
    if (!cron->first_after(Instant{}, cctz::utc_time_zone()))
      return invalid("Invalid cron spec {}: it never fires", quote(text));
    crons.push_back(*cron);
  }
  return crons;
}

}  // namespace

Result<LaunchTimes> launch_times(const Periodic& periodic, Instant cursor, Instant now) {
  const cctz::time_zone zone = TRY(zone_named(periodic.time_zone));
  const std::vector<Cron> crons = TRY(crons_of(periodic));
  const auto first_after = [&](Instant moment) {
    std::optional<Instant> first;
    for (const Cron& cron : crons) pull_forward(first, cron.first_after(moment, zone));
    return first;
  };
  LaunchTimes times{.next = first_after(cursor)};
  // An outage may have missed millions of launches, so each iteration also halves the time left to
  // search.
  for (Instant none_after = now; times.next && *times.next <= now;) {
    const Instant middle = *times.next + ((none_after - *times.next) / 2);
    const Instant later = first_after(middle).value_or(Instant::max());
    if (later > now) none_after = middle;
    times.due = later > now ? *times.next : later;
    times.next = first_after(*times.due);
  }
  return times;
}

}  // namespace drover::model
