// Joins the features' tables into one.
#pragma once
#include "base/result.h"
#include "core/cluster/kernel/table.h"

namespace drover::cluster {

// Each of `Features` has its lookups as public members, and these as protected ones:
//
//   table(Of<T>)                    for each type of record that it keeps
//   index(before, after, topics)    for each type, its own or not, from which it derives something
//   compare(rebuilt)                if it derives anything
template <class... Features>
class TableSet : public Features... {
 protected:
  using Features::table...;

  template <class T>
  void index_all(const Ref<T>& before, const Ref<T>& after, Topics& topics) {
    (index_in<Features>(before, after, topics), ...);
  }

  [[nodiscard]] Status compare_all(const TableSet& rebuilt) const {
    Status status;
    std::ignore = ((status = compare_in<Features>(rebuilt)) && ...);
    return status;
  }

 private:
  template <class Feature, class T>
  void index_in(const Ref<T>& before, const Ref<T>& after, Topics& topics) {
    if constexpr (requires { this->Feature::index(before, after, topics); })
      this->Feature::index(before, after, topics);
  }

  template <class Feature>
  [[nodiscard]] Status compare_in(const TableSet& rebuilt) const {
    if constexpr (requires { this->Feature::compare(rebuilt); })
      return this->Feature::compare(rebuilt);
    return {};
  }
};

}  // namespace drover::cluster
