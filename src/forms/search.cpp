// The Jobs of furrow::search and furrow::best.
#include "furrow/search.hpp"

#include <spdlog/fmt/fmt.h>

#include "forms/defaults.hpp"
#include "forms/first_form.hpp"
#include "forms/indices.hpp"
#include "forms/loading.hpp"
#include "report/results_csv.hpp"

namespace furrow {
namespace forms {
namespace {

using detail::IndexTally;
using detail::IndexUnits;

constexpr u64 most_results = 10'000'000;
constexpr std::size_t most_plotted = 1000;

Functors functor_of(const FormFunction& function, Options& options) {
  Functors functor;
  functor.add(function.make(options));
  return functor;
}

/// What the two have in common.
class IndexJob : public Job {
 public:
  /// `index_word` is where a record has its index.
  IndexJob(Options& options, IndexForm form, bool has_file, u64 max_records, int index_word)
      : form_(std::move(form)),
        indices_(options, form_, has_file),
        max_records_(max_records),
        index_word_(index_word),
        on_host_(functor_of(form_.function, options)),
        options_(options) {}

  [[nodiscard]] Shape shape() const override {
    const u64 count = indices_.count();
    return {
        .group_units = {IndexUnits::units_for(count)},
        .tally_words = IndexTally::words,
        .max_records = max_records_,
        .item_name = "indices",
        .items = static_cast<double>(count),
        .gpu_threads_per_unit = 32,
        .items_before = [count](u64 units) { return units == 0 ? 0 : IndexUnits::items_in(0, units, count); },
        .describe_fault = [this](u64 cause) { return describe_fault(cause); }};
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    Options options = options_.on(device);
    return bind_function(
        form_.function, device, {.threads_per_unit = 32},
        [functor = functor_of(form_.function, options).copy_to(device), count = indices_.count(),
         indexing = indices_.on(device)](FormLaunch& launch, const Launch& /*given*/) {
          launch.functions = functor;
          launch.items = count;
          launch.indexing = indexing;
        });
  }

  [[nodiscard]] std::optional<Growth> growth_from(const Job& smaller) const override {
    const u64 before = static_cast<const IndexJob&>(smaller).indices_.count();
    if (before > indices_.count()) return std::nullopt;
    return Growth{[before](std::size_t /*group*/) { return IndexUnits::unit_of(before); }};
  }

  [[nodiscard]] RecordCheck record_check() const override {
    return [this, item_of = indices_.item_finder()](const Record& record) -> std::optional<Unit> {
      const std::optional<u64> item = item_of(index_in(record));
      if (!item || !emits(record)) return std::nullopt;
      return Unit{0, IndexUnits::unit_of(*item)};
    };
  }

 protected:
  [[nodiscard]] u64 index_in(const Record& record) const { return record[index_word_] ^ indices_.flip(); }
  [[nodiscard]] const IndexForm& form() const { return form_; }
  [[nodiscard]] const Indices& indices() const { return indices_; }
  [[nodiscard]] u64 max_records() const { return max_records_; }

 private:
  /// Whether its index gives this very record.
  [[nodiscard]] bool emits(const Record& record) const {
    FormLaunch launch{
        .functions = on_host_.first(), .items = 1, .indexing = {index_in(record), nullptr, indices_.flip()}};
    Array<u64, IndexTally::words> tally{};
    Record own = {~record[0]};
    run_first_item(form_.function, launch, 0, tally.items, &own);
    return std::ranges::equal(own.items, record.items);
  }

  [[nodiscard]] std::string describe_fault(u64 packed) const {
    std::string message = fault_message(form_.function, packed);
    if (const u64 item = detail::FaultCause::of(packed).item; item != detail::FaultCause::unknown_item)
      message += ", at index " + text_of(indices_.value_of(indices_.at(item)));
    return message;
  }

  IndexForm form_;
  Indices indices_;
  u64 max_records_;
  int index_word_;
  Functors on_host_;
  Options options_;
};

class SearchJob final : public IndexJob {
 public:
  SearchJob(Options& options, IndexForm form, bool has_file)
      : IndexJob(options, std::move(form), has_file, options.count("max-results", 0, most_results), 0) {}

  [[nodiscard]] std::unique_ptr<Migration> migration(u64 /*version*/) const override {
    return std::make_unique<FirstForm<IndexUnits>>(
        indices().count(), IndexTally::words, true,
        [](const u64* tally) { return tally[IndexTally::tested]; });
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    const u64 matches = totals.tally(0)[IndexTally::matches];
    return {{"tested", totals.tally(0)[IndexTally::tested]},
            {"matches", matches},
            {"list_cut", matches > max_records()}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override { return {"index"}; }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (const Record& record : totals.records) write({indices().value_of(index_in(record))});
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    if (totals.records.empty()) return {};
    Series found{"listed"};
    for (std::size_t place = 0; place < totals.records.size();
         place += blocks_for(totals.records.size(), most_plotted))
      found.points.emplace_back(totals.records[place][0] - totals.records.front()[0], place + 1);
    return {Plot{.title = "Where the matches lie",
                 .x_label = "index, from the first match",
                 .y_label = "matches so far",
                 .series = {found}}};
  }
};

class BestJob final : public IndexJob {
 public:
  BestJob(Options& options, IndexForm form, bool has_file)
      : IndexJob(options, std::move(form), has_file, options.count("keep", 1, most_results), 1) {}

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    const bool has_best = !totals.records.empty();
    return {{"tested", totals.tally(0)[IndexTally::tested]},
            {"best_index", has_best ? indices().value_of(index_in(totals.records.front())) : Value()},
            {"best_score", has_best ? score_in(totals.records.front()) : Value()}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override { return {"index", "score"}; }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (const Record& record : totals.records)
      write({indices().value_of(index_in(record)), score_in(record)});
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    if (totals.records.empty()) return {};
    Series scores{"kept"};
    for (std::size_t place = 0; place < totals.records.size();
         place += blocks_for(totals.records.size(), most_plotted)) {
      const Value score = score_in(totals.records[place]);
      scores.points.emplace_back(place + 1, form().integer_scores ? static_cast<double>(std::get<i64>(score))
                                                                  : std::get<double>(score));
    }
    return {Plot{.title = "The best scores", .x_label = "place", .y_label = "score", .series = {scores}}};
  }

 private:
  [[nodiscard]] Value score_in(const Record& record) const {
    if (form().integer_scores) return detail::Ranking<i64>::score(record[0]);
    return detail::Ranking<double>::score(record[0]);
  }
};

template <class OwnJob>
JobType index_job(JobType type, std::function<IndexForm(Options&)> describe, const Option& limit) {
  add_missing_options(type,
                      {{.name = "start", .placeholder = "N", .help = "The first index", .fallback = "0"},
                       {.name = "count",
                        .placeholder = "N",
                        .help = "Indices to test; of a list, all by default",
                        .fallback = "1e7",
                        .role = Option::Role::size},
                       limit});
  const bool has_file = add_if_free(type, {.name = "indices",
                                           .placeholder = "FILE",
                                           .help = "Test those in this table's column `index`",
                                           .kind = Option::Kind::file});
  add_table_options(type);
  type.create = [has_file, describe = std::move(describe)](Options& options) {
    return std::make_unique<OwnJob>(options, describe(options), has_file);
  };
  return type;
}

}  // namespace
}  // namespace forms

JobType search_job(JobType type, std::function<IndexForm(Options&)> describe) {
  forms::set_form_version(type);
  return forms::index_job<forms::SearchJob>(std::move(type), std::move(describe),
                                            {.name = "max-results",
                                             .placeholder = "K",
                                             .help = "List the lowest K; all are counted",
                                             .fallback = "100000"});
}

JobType best_job(JobType type, std::function<IndexForm(Options&)> describe) {
  return forms::index_job<forms::BestJob>(
      std::move(type), std::move(describe),
      {.name = "keep", .placeholder = "K", .help = "List the K that score highest", .fallback = "10"});
}

}  // namespace furrow
