#include "programs/sim/play.h"

#include "programs/sim/script/script.h"

namespace drover::sim {
namespace {

// Tries runs of half the parts, then of a quarter, down to single ones. The first `kept` stay.
bool remove_parts(Strings& parts, std::size_t kept,
                  const std::function<bool(const Strings&)>& accepts) {
  const std::size_t before = parts.size();
  for (std::size_t run = (parts.size() + 1) / 2; run > 0; run /= 2) {
    for (std::size_t first = kept; first + run <= parts.size();) {
      Strings fewer = parts;
      const auto begin = fewer.begin() + static_cast<std::ptrdiff_t>(first);
      fewer.erase(begin, begin + static_cast<std::ptrdiff_t>(run));
      if (accepts(fewer)) {
        parts = std::move(fewer);
      } else {
        first += run;
      }
    }
  }
  return parts.size() < before;
}

}  // namespace

Result<Performance> play(const Strings& script, Stage::Detail detail) {
  World world;
  world.stage.detail = detail;
  std::string transcript;
  for (const std::string& line : script) {
    if (const Status done = perform(world, line); !done)
      return invalid("{}: {}", line, done.error().message);
    if (detail != Stage::Detail::kNone)
      transcript += fmt::format("> {}\n{}", line, world.stage.take_transcript());
    if (world.witness.violation()) break;
  }
  return Performance{world.witness.violation(), std::move(transcript),
                     world.stage.timeline.events_run(), world.stage.now() - Timeline::kBeginning};
}

Strings shrink(Strings script, const std::function<bool(const Strings&)>& still_fails) {
  for (bool has_shrunk = true; has_shrunk;) {
    has_shrunk = remove_parts(script, 0, still_fails);
    for (std::size_t i = 0; i < script.size(); ++i) {
      for (const std::string_view separator : {" : ", " "}) {
        Strings parts = split(script[i], separator);
        has_shrunk |= remove_parts(parts, separator == " " ? 2 : 1, [&](const Strings& fewer) {
          Strings changed = script;
          changed[i] = join(fewer, separator);
          return still_fails(changed);
        });
        script[i] = join(parts, separator);
      }
    }
  }
  return script;
}

}  // namespace drover::sim
