#include "base/metrics.h"

#include <fmt/format.h>

#include "base/json_writer.h"
#include "base/unicode.h"

namespace drover {
namespace {

double in_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

std::string label_list(const StringMap& labels) {
  Strings pairs;
  for (const auto& [name, value] : labels) {
    const std::string valid = encode_utf8(decode_utf8(value));
    pairs.push_back(fmt::format(
        R"({}="{}")", name,
        replace_all(replace_all(replace_all(valid, "\\", R"(\\)"), "\"", R"(\")"), "\n", R"(\n)")));
  }
  return pairs.empty() ? "" : "{" + join(pairs, ",") + "}";
}

}  // namespace

void Histogram::add(Duration time) {
  for (std::size_t i = 0; i < kBounds.size(); ++i)
    within_.at(i) += in_seconds(time) <= kBounds.at(i) ? 1 : 0;
  ++count_;
  sum_ += time;
}

MetricSheet& MetricSheet::family(std::string_view name, std::string_view help) {
  families_.push_back({prefix_ + std::string(name), std::string(help),
                       name.ends_with("_total") ? "counter" : "gauge"});
  return *this;
}

MetricSheet& MetricSheet::add(Duration time, StringMap labels) {
  return add(in_seconds(time), std::move(labels));
}

MetricSheet& MetricSheet::add(const Histogram& histogram) {
  Family& last = families_.back();
  last.type = "histogram";
  for (std::size_t i = 0; i < Histogram::kBounds.size(); ++i)
    last.samples.push_back({"_bucket",
                            {{"le", fmt::to_string(Histogram::kBounds.at(i))}},
                            static_cast<double>(histogram.within_.at(i))});
  const auto count = static_cast<double>(histogram.count_);
  last.samples.insert(last.samples.end(), {{"_bucket", {{"le", "+Inf"}}, count},
                                           {"_sum", {}, in_seconds(histogram.sum_)},
                                           {"_count", {}, count}});
  return *this;
}

void MetricSheet::add(const std::vector<NamedSample>& samples) {
  std::map<std::string_view, std::size_t> places;
  for (const NamedSample& sample : samples) {
    const auto [place, is_new] = places.try_emplace(sample.name, families_.size());
    if (is_new)
      families_.push_back({sample.name, "As in Nomad.", sample.is_counter ? "counter" : "gauge"});
    families_[place->second].samples.push_back(
        {"", {sample.labels.begin(), sample.labels.end()}, sample.value});
  }
}

std::string MetricSheet::prometheus_text() const {
  std::string text;
  for (const Family& each : families_) {
    const std::string name = replace_all(each.name, ".", "_");
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, each.help, each.type);
    for (const Sample& sample : each.samples)
      text +=
          fmt::format("{}{}{} {}\n", name, sample.suffix, label_list(sample.labels), sample.value);
  }
  return text;
}

std::string MetricSheet::nomad_json(Instant now) const {
  return json_object([&](JsonWriter& out) {
    out.field("Timestamp", format_instant(now)).field("Samples", Strings{});
    for (const bool of_gauges : {true, false}) {
      out.key(of_gauges ? "Gauges" : "Counters").array(families_, [&](const Family& each) {
        if ((each.type == "gauge") != of_gauges) return;
        for (const Sample& sample : each.samples) {
          out.object([&] {
            out.field("Name", each.name + std::string(sample.suffix))
                .field(of_gauges ? "Value" : "Sum", sample.value)
                .field("Labels", sample.labels);
          });
        }
      });
    }
  });
}

}  // namespace drover
