#pragma once

#include <array>
#include <vector>

#include "base/text.h"
#include "base/time.h"

namespace drover {

// A histogram of durations.
class Histogram {
 public:
  static constexpr std::array kBounds{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                      0.1,   0.25,   0.5,   1.0,  2.5,   10.0};

  void add(Duration time);

 private:
  friend class MetricSheet;

  std::array<std::int64_t, kBounds.size()> within_{};
  std::int64_t count_ = 0;
  Duration sum_{};
};

// A sample under one of Nomad's dotted names. Its labels are in order, since statsd has no others.
struct NamedSample {
  using Labels = std::vector<std::pair<std::string, std::string>>;

  std::string name;
  Labels labels;
  double value = 0;
  bool is_counter = false;
};

// The answer to one scrape.
class MetricSheet {
 public:
  explicit MetricSheet(std::string prefix) : prefix_(std::move(prefix)) {}

  // Begins a family, to which add() then adds. It is a counter if its name ends in "_total".
  MetricSheet& family(std::string_view name, std::string_view help);
  template <class Number>
  MetricSheet& add(Number value, StringMap labels = {}) {
    families_.back().samples.push_back({"", std::move(labels), static_cast<double>(value)});
    return *this;
  }
  MetricSheet& add(Duration time, StringMap labels = {});  // In seconds.
  MetricSheet& add(const Histogram& histogram);
  // These make families of their own, with no prefix.
  void add(const std::vector<NamedSample>& samples);

  [[nodiscard]] std::string prometheus_text() const;
  [[nodiscard]] std::string nomad_json(Instant now) const;

 private:
  struct Sample {
    std::string_view suffix;
    StringMap labels;
    double value;
  };
  struct Family {
    std::string name;
    std::string help;
    std::string_view type;
    std::vector<Sample> samples{};
  };

  std::string prefix_;
  std::vector<Family> families_;
};

}  // namespace drover
