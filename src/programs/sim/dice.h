#pragma once

#include "base/random.h"
#include "base/text.h"

namespace drover::sim {

// Makes the random choices of a script generator.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(random_.below(most - least + 1));
  }
  bool chance(int percent) { return random_.below(100) < percent; }
  std::string one_of(const Strings& choices) { return choices[random_.below(std::ssize(choices))]; }
  // One of each list, drawn in order.
  std::string each_of(const std::vector<Strings>& lists) {
    std::string text;
    for (const Strings& choices : lists) text += one_of(choices);
    return text;
  }

 protected:
  Random random_;
};

}  // namespace drover::sim
