#include "furrow/search.hpp"

#include "forms/defaults.hpp"

namespace furrow::detail {
namespace {

constexpr u64 most_results = 10'000'000;
constexpr std::size_t most_plotted = 1000;

SearchRange range_of(Options& options) {
  const SearchRange range{options.count("start"), options.count("count", 1)};
  if (range.count - 1 > ~range.start) options.refuse("count", "reaches past 2^64 from that --start");
  return range;
}

class SearchJob final : public Job {
 public:
  SearchJob(Options& options, const SearchPredicate& predicate)
      : predicate_(predicate),
        matches_(predicate.read(options)),
        range_(range_of(options)),
        max_results_(options.count("max-results", 0, most_results)),
        options_(options) {}

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {blocks_for(range_.count, SearchRange::indices_per_unit)},
            .tally_words = SearchRange::tally_words,
            .max_records = max_results_,
            .item_name = "indices",
            .items = static_cast<double>(range_.count),
            .gpu_threads_per_unit = 32};
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    Options options = options_.on(device);
    return predicate_.load(options, device, range_);
  }

  [[nodiscard]] std::optional<Growth> growth_from(const Job& smaller) const override {
    const u64 before = static_cast<const SearchJob&>(smaller).range_.count;
    if (before > range_.count) return std::nullopt;
    return Growth{[before](std::size_t /*group*/) { return before / SearchRange::indices_per_unit; }};
  }

  [[nodiscard]] RecordCheck record_check() const override {
    return [this](const Record& record) -> std::optional<Unit> {
      const u64 offset = record[0] - range_.start;
      if (offset >= range_.count || Record{record[0]} < record || !matches_(record[0])) return std::nullopt;
      return Unit{0, offset / SearchRange::indices_per_unit};
    };
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    const u64 matches = totals.tally(0)[SearchRange::matches];
    return {{"tested", totals.tally(0)[SearchRange::tested]},
            {"matches", matches},
            {"list_cut", matches > max_results_}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override { return {"index"}; }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (const Record& record : totals.records) write({record[0]});
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    if (totals.records.empty()) return {};
    Series found{"listed"};
    for (std::size_t place = 0; place < totals.records.size();
         place += blocks_for(totals.records.size(), most_plotted))
      found.points.emplace_back(totals.records[place][0] - range_.start, place + 1);
    return {Plot{.title = "Where the matches lie",
                 .x_label = "index, from --start",
                 .y_label = "matches so far",
                 .series = {found}}};
  }

 private:
  SearchPredicate predicate_;
  std::function<bool(u64)> matches_;  // On the host.
  SearchRange range_;
  u64 max_results_;
  Options options_;
};

}  // namespace

JobType search_job(JobType type, SearchPredicate predicate) {
  add_missing_options(type,
                      {{.name = "start", .placeholder = "N", .help = "The first index", .fallback = "0"},
                       {.name = "count",
                        .placeholder = "N",
                        .help = "Indices to test",
                        .fallback = "1e7",
                        .role = Option::Role::size},
                       {.name = "max-results",
                        .placeholder = "K",
                        .help = "List the lowest K; all are counted",
                        .fallback = "100000"}});
  type.create = [predicate = std::move(predicate)](Options& options) {
    return std::make_unique<SearchJob>(options, predicate);
  };
  return type;
}

}  // namespace furrow::detail
