#include <furrow/job.hpp>

#include "pairs.hpp"

class PrimesJob final : public furrow::Job {
 public:
  explicit PrimesJob(furrow::Options& options)
      : pairs_{options.count("below", 1, 1'000'000'000'000)}, gaps_(options.count("gaps", 1, 1000)) {}

  [[nodiscard]] furrow::Shape shape() const override {
    const u64 units = furrow::blocks_for(pairs_.below, Pairs::numbers_per_unit);
    return {.group_units = std::vector<u64>(gaps_, units),
            .tally_words = Pairs::tally_words,
            .max_records = 1000,
            .item_name = "numbers",
            .items = static_cast<double>(pairs_.below * gaps_),
            .files = {"lowest.csv"}};
  }

  [[nodiscard]] furrow::Kernel load(furrow::Device& device) const override { return device.bind(pairs_); }

  [[nodiscard]] furrow::Fields summarise(const furrow::Totals& totals) const override {
    return {{"twins", totals.tally(0)[Pairs::found]}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override { return {"gap", "tested", "pairs"}; }

  void tabulate(const furrow::Totals& totals, const furrow::RowWriter& write) const override {
    for (u64 group = 0; group < gaps_; ++group) {
      const u64* tally = totals.tally(group);
      write({Pairs::gap_of(group), tally[Pairs::tested], tally[Pairs::found]});
    }
  }

  void write_file(std::string_view /*name*/, const furrow::Totals& totals,
                  const furrow::TextWriter& write) const override {
    std::string text = "p,q\n";
    for (const furrow::Record& record : totals.records)
      furrow::append_csv_line(text, {record[0], record[0] + Pairs::gap_of(record[1])});
    write(text);
  }

  [[nodiscard]] furrow::RecordCheck record_check() const override {
    return [this](const furrow::Record& record) -> std::optional<furrow::Unit> {
      const auto [p, group, third, fourth] = record.items;
      if (group >= gaps_ || third != 0 || fourth != 0 || !pairs_.starts_pair(p, group)) return std::nullopt;
      return furrow::Unit{group, p / Pairs::numbers_per_unit};
    };
  }

 private:
  Pairs pairs_;
  u64 gaps_;
};

int main(int argc, char** argv) {
  const furrow::JobType job{
      .name = "primes",
      .description = "Count the pairs of primes that are 2, 4, 6 and so on apart",
      .options = {{.name = "below",
                   .placeholder = "N",
                   .help = "The limit of a pair's first prime",
                   .fallback = "1e6",
                   .role = furrow::Option::Role::size},
                  {.name = "gaps", .placeholder = "N", .help = "How many gaps", .fallback = "3"}},
      .create = [](furrow::Options& options) { return std::make_unique<PrimesJob>(options); }};
  return furrow::run_program(argc, argv, {job});
}
