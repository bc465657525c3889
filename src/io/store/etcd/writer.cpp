#include "io/store/etcd/writer.h"

#include "base/codec.h"
#include "io/os/log.h"
#include "io/os/system.h"
#include "io/store/etcd/reader.h"
#include "io/store/packing.h"

namespace drover::store::etcd {
namespace {

constexpr std::uint64_t kWeightOfAKey = 512;  // About what etcd adds to an entry.
// The journal is folded into a new base once it is at least this large, and as large as the base.
constexpr std::uint64_t kLightestToFold = 4U << 20U;
constexpr Duration kForFollowers = 1s;  // Lets followers read the entries that a fold will delete.
constexpr Duration kAfterFailedFold = 10s;

// Makes the writes of one term. Each write is idempotent, so it is retried until etcd reports its
// outcome.
class TermWriter {
 public:
  TermWriter(const Settings& settings, Term& term, const os::Flag& cancel)
      : gateway_(settings, {settings.lease_ttl / 2, &cancel}), term_(term), cancel_(cancel) {}

  [[nodiscard]] Gateway& gateway() { return gateway_; }
  [[nodiscard]] Transaction fenced() const {
    return gateway_.begin().if_created(kLeaderKey, term_.revision);
  }

  Result<Gateway::Outcome> persist(const Transaction& transaction) {
    const Duration give_up_at = os::time_since_boot() + (2 * gateway_.settings().lease_ttl);
    while (true) {
      Result<Gateway::Outcome> outcome = gateway_.run(transaction);
      if (outcome || os::time_since_boot() > give_up_at || cancel_.is_raised_within(50ms))
        return outcome;
    }
  }

  Status write(const Transaction& transaction) {
    return TRY(persist(transaction)).succeeded ? Status() : unavailable("its lease has ended");
  }

  // Gives the value for the entry's own key.
  Result<std::string> put_parts(Entry entry, std::string_view kind, std::string_view packed) {
    if (packed.size() > kPartSize) entry.parts_id = {os::random_seed(), os::random_seed()};
    for (; packed.size() > kPartSize; packed.remove_prefix(kPartSize))
      TRY(write(fenced().put(part_key(kind, entry, entry.parts++), packed.substr(0, kPartSize))));
    entry.tail = packed;
    return to_bytes(entry);
  }

 private:
  Gateway gateway_;
  Term& term_;
  const os::Flag& cancel_;
};

// Folds the journal into a base, so that etcd's size stays proportional to the state's.
class Compactor {
 public:
  Compactor(Settings settings, Term& term) : settings_(std::move(settings)), term_(term) {}
  Compactor(const Compactor&) = delete;
  Compactor& operator=(const Compactor&) = delete;
  ~Compactor() { is_closing_.raise(); }

  void consider(const Position& place) {
    if (place.weight < due_at_ || is_busy_.exchange(true)) return;
    thread_ = std::jthread([this, weight = place.weight] {
      const Status folded = fold_if_due(weight);
      if (!folded && term_.holds() && !is_closing_.is_raised()) {
        log::warn("cannot fold the journal in etcd: {}", folded.error().message);
        std::ignore = is_closing_.is_raised_within(kAfterFailedFold);
      }
      is_busy_ = false;
    });
  }

 private:
  Status fold_if_due(std::uint64_t weight) {
    Reader reader(settings_, is_closing_);
    const Entry old = TRY(reader.read_base());
    due_at_ = old.place.weight + std::max<std::uint64_t>(kLightestToFold, old.parts * kPartSize);
    if (weight < due_at_) return {};
    const std::string packed = pack(true, TRY(reader.catch_up()).batch);
    TermWriter pen(settings_, term_, is_closing_);
    return put_base(pen, old.place, reader.place(), packed);
  }

  // A copy of any of these requests may arrive after the next fold, and must then do no harm.
  Status put_base(TermWriter& pen, const Position& old, const Position& place,
                  const std::string& packed) {
    const Pairs present = TRY(pen.persist(pen.gateway().begin().get(kBaseKey))).pairs;
    // Delete the parts that earlier attempts have left.
    if (old.number + 1 < place.number)
      TRY(pen.write(
          pen.fenced().erase(parts_key("base", old.number + 1), parts_key("base", place.number))));
    const std::string base = TRY(pen.put_parts({.place = place}, "base", packed));
    if (is_closing_.is_raised_within(kForFollowers)) return {};
    const Gateway::Outcome outcome =
        TRY(pen.persist(pen.fenced()
                            .if_version(kBaseKey, present.empty() ? 0 : present[0].version)
                            .put(kBaseKey, base)
                            .erase(entry_key(0), entry_key(place.number + 1))
                            .erase(parts_key("journal", 0), parts_key("journal", place.number + 1))
                            .erase(parts_key("base", 0), parts_key("base", place.number))
                            .get(kBaseKey)));
    if (outcome.pairs.empty() || outcome.pairs[0].value != base)
      return unavailable("another base was put meanwhile");
    return pen.gateway().compact(outcome.revision);
  }

  Settings settings_;
  Term& term_;
  os::Flag is_closing_;
  std::atomic<std::uint64_t> due_at_ = 0;
  std::atomic<bool> is_busy_ = false;
  std::jthread thread_;
};

class Writer final : public Store {
 public:
  Writer(const Settings& settings, std::shared_ptr<Term> term, Position place)
      : term_(std::move(term)),
        pen_(settings, *term_, term_->is_over),
        place_(place),
        compactor_(settings, *term_) {}

  Result<durable::Rows> load() override {
    Reader reader(pen_.gateway().settings(), term_->is_over);
    durable::Rows rows;
    for (auto& [key, value] : TRY(reader.catch_up()).batch)
      rows.emplace_hint(rows.end(), key, std::move(value).value_or(""));
    place_ = reader.place();
    return rows;
  }

  Status commit(const durable::Batch& batch) override { return append(pack(false, batch)); }
  Status replace(const durable::Batch& batch) override { return append(pack(true, batch)); }

 private:
  // A failed write may still reach etcd later. So a failure ends the term, which fences that write
  // off.
  Status append(const std::string& packed) {
    Status status =
        term_->is_over.is_raised() ? unavailable("its lease has ended") : put_entry(packed);
    if (status) {
      compactor_.consider(place_);
    } else {
      term_->end();
    }
    return status;
  }

  Status put_entry(const std::string& packed) {
    const Position next{place_.number + 1, term_->lease,
                        place_.weight + packed.size() + kWeightOfAKey};
    const std::string entry =
        TRY(pen_.put_parts({.place = next, .previous_writer = place_.writer}, "journal", packed));
    const std::string writer = std::to_string(next.writer);
    // If an answer is lost, the next try fails its condition. The head then shows whose entry it
    // is.
    const Pairs head = TRY(pen_.persist(pen_.fenced()
                                            .if_version(kHeadKey, place_.number)
                                            .put(entry_key(next.number), entry)
                                            .put(kHeadKey, writer)
                                            .get(kHeadKey)))
                           .pairs;
    if (head.empty() || head[0].version != next.number || head[0].value != writer)
      return unavailable("its lease has ended");
    place_ = next;
    return {};
  }

  std::shared_ptr<Term> term_;
  TermWriter pen_;
  Position place_;
  Compactor compactor_;
};

}  // namespace

std::unique_ptr<Store> open_writer(const Settings& settings, std::shared_ptr<Term> term,
                                   Position place) {
  return std::make_unique<Writer>(settings, std::move(term), place);
}

}  // namespace drover::store::etcd
