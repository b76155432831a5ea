#include "slime/job.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <unordered_set>

#include "furrow/parallel.hpp"
#include "slime/advice.hpp"
#include "slime/chunk_map.hpp"
#include "slime/circle.hpp"
#include "slime/farm_searches.hpp"
#include "slime/growth.hpp"
#include "slime/odds.hpp"
#include "slime/stand.hpp"
#include "slime/wording.hpp"
#include "slime/world_seeds.hpp"

namespace furrow::jobs {
namespace slime {
namespace {

constexpr std::size_t most_maps = 5;
constexpr std::size_t most_compared = 10'000;  ///< Farms of one count, for a place among the maps.
constexpr std::size_t most_shown = 10;

/// Of the kinds of value that a match's row has.
std::string text_of_cell(const Value& value) {
  if (const auto* number = std::get_if<i64>(&value)) return std::to_string(*number);
  if (const auto* count = std::get_if<u64>(&value)) return std::to_string(*count);
  return std::get<std::string>(value);
}

class SlimeJob final : public Job {
 public:
  explicit SlimeJob(Options& options) : question_(options), search_(search_for(question_)) {}

  [[nodiscard]] Shape shape() const override {
    Shape shape = search_.shape;
    shape.max_records = question_.max_results;
    shape.files = {"seeds.txt"};
    return shape;
  }

  [[nodiscard]] Kernel load(Device& device) const override { return search_.load(device); }

  [[nodiscard]] std::optional<Growth> growth_from(const Job& smaller) const override {
    return growth_between(static_cast<const SlimeJob&>(smaller).question_, question_);
  }

  [[nodiscard]] RecordCheck record_check() const override {
    return [this](const Record& match) -> std::optional<Unit> {
      if (!is_true_match(question_, match)) return std::nullopt;
      const std::optional<u64> unit = search_.unit_of(static_cast<u64>(seed_of(match)), position_of(match));
      return unit ? std::optional(Unit{0, *unit}) : std::nullopt;
    };
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    const u64 matches = totals.tally(0)[0];
    Fields result = {{"matches", matches},
                     {"listed", lesser(matches, question_.max_results)},
                     {"list_cut", matches > question_.max_results}};
    if (question_.kind == Question::Kind::pairs) {
      for (auto& field : summarise_pairs(question_, totals)) result.push_back(std::move(field));
    }
    if (const std::string seeds = short_seeds_among(question_, totals.records); !seeds.empty())
      result.emplace_back("typed_seeds", seeds);
    if (!question_.seeks_seed_from_notes() || totals.records.size() < 2) return result;
    if (const std::optional<Position> chunk = best_chunk_to_check(question_, totals.records)) {
      result.emplace_back("check_next", chunk_and_block(*chunk));
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    std::vector<std::string> columns = {"seed", "x", "z", "block_x", "block_z"};
    if (question_.seeks_farms()) columns.emplace_back("count");
    if (has_stands()) columns.insert(columns.end(), {"stand_x", "stand_z", "blocks"});
    if (question_.full_seeds) columns.emplace_back("world_seed");
    if (question_.tolerance > 0) columns.emplace_back("contradicts");
    return columns;
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    if (question_.seeks_farms()) return tabulate_farms(totals.records, write);
    for (const Record& match : totals.records) {
      const Position at = position_in(match);
      std::vector<Value> row = start_of_row(match);
      const std::size_t world_seed_place = row.size();
      if (question_.full_seeds) row.emplace_back();
      if (question_.tolerance > 0)
        row.emplace_back(list_chunks(question_.wrong_chunks(static_cast<u64>(seed_of(match)), at)));
      if (!question_.full_seeds) {
        write(row);
        continue;
      }
      for (const i64 world_seed : world_seeds_of(match[0])) {
        row[world_seed_place] = world_seed;
        write(row);
      }
    }
  }

  /// seeds.txt has each seed once. Equal seeds are neighbours in the order of the matches, but for farms.
  void write_file(std::string_view /*name*/, const Totals& totals, const TextWriter& write) const override {
    std::optional<i64> last;
    std::unordered_set<i64> with_farms;
    for (const Record& match : totals.records) {
      if (last == seed_of(match)) continue;
      last = seed_of(match);
      if (question_.seeks_farms() && !with_farms.insert(*last).second) continue;
      for (const i64 seed : question_.full_seeds ? world_seeds_of(match[0]) : std::vector{*last})
        write(fmt::format("{}\n", seed));
    }
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    std::vector<Exhibit> shown;
    Table advice{"What to make of it", {"Advice"}};
    for (const std::string& paragraph : advice_on(question_, totals)) advice.rows.push_back({paragraph});
    if (!advice.rows.empty()) shown.emplace_back(std::move(advice));
    for (const Record& match : matches_to_draw(totals.records)) {
      const Position at = position_of(match);
      std::string title = fmt::format("Seed {} at {}", seed_of(match), chunk_and_block(at));
      if (question_.seeks_farms()) title += ": " + counted(question_.farm_in(match).count, "slime chunk");
      shown.emplace_back(chunk_map(question_, std::move(title), static_cast<u64>(seed_of(match)), at));
    }
    return shown;
  }

  [[nodiscard]] std::optional<Display> display(const Totals& totals) const override {
    std::string text = format_table(describe(question_));
    if (!totals.records.empty()) text += '\n' + first_matches(totals);
    const std::vector<std::string> advice = advice_on(question_, totals);
    if (!advice.empty()) text += fmt::format("\n{}\n", fmt::join(advice, "\n"));
    return Display{text};
  }

  [[nodiscard]] Fields notes() const override {
    Fields notes;
    for (const std::vector<std::string>& line : describe(question_)) notes.emplace_back(line[0], line[1]);
    if (question_.kind == Question::Kind::pairs)
      notes.emplace_back("ranking",
                         "every start ranks all the area's pairs first, and a stop waits for that");
    if (!question_.seeks_seed_from_notes()) return notes;
    for (auto& field : forecast(question_)) notes.push_back(std::move(field));
    return notes;
  }

 private:
  [[nodiscard]] bool has_stands() const { return question_.seeks_farms() && !question_.fewest; }
  [[nodiscard]] i64 seed_of(const Record& match) const {
    if (question_.seeks_farms()) return static_cast<i64>(question_.farm_in(match).seed);
    return question_.world_seed.value_or(static_cast<i64>(match[0]));
  }
  [[nodiscard]] Position position_of(const Record& match) const {
    return question_.seeks_farms() ? question_.farm_in(match).centre : position_in(match);
  }

  /// Neighbouring centres have much the same farm, and so have the seeds of one pair. Of a player's own
  /// seeds, each gets one place.
  [[nodiscard]] bool is_same_site(const Farm& a, const Farm& b) const {
    const bool is_near =
        greater(std::abs(a.centre.x - b.centre.x), std::abs(a.centre.z - b.centre.z)) <= farm_radius;
    if (question_.kind == Question::Kind::pairs) return is_near && (a.seed ^ b.seed) % lows == 0;
    return question_.world_seed ? is_near : a.seed == b.seed;
  }

  /// The best farm of each site, by its count and then by its blocks.
  [[nodiscard]] std::vector<Record> matches_to_draw(std::span<const Record> matches) const {
    if (!has_stands())
      return {matches.begin(), matches.begin() + lesser(std::ssize(matches), i64{most_maps})};
    std::vector<Record> drawn;
    const auto is_new = [&](const Record& match) {
      return drawn.size() < most_maps && std::ranges::none_of(drawn, [&](const Record& other) {
               return is_same_site(question_.farm_in(match), question_.farm_in(other));
             });
    };
    for (auto match = matches.begin(); match != matches.end() && drawn.size() < most_maps;) {
      std::multimap<i64, Record, std::greater<>> by_blocks;
      const auto count = question_.farm_in(*match).count;
      for (; match != matches.end() && by_blocks.size() < most_compared; ++match) {
        const Farm farm = question_.farm_in(*match);
        if (farm.count != count) break;
        if (is_new(*match)) by_blocks.emplace(best_stand(farm.seed, farm.centre).blocks, *match);
      }
      for (const auto& [blocks, candidate] : by_blocks) {
        if (is_new(candidate)) drawn.push_back(candidate);
      }
    }
    return drawn;
  }

  [[nodiscard]] std::vector<Value> start_of_row(const Record& match) const {
    const Position at = position_of(match);
    return {seed_of(match), at.x, at.z, at.x * chunk_blocks, at.z * chunk_blocks};
  }

  /// Where to stand is most of the work, so the cores find it for a batch of rows. The batches grow, since a
  /// caller may want only the first rows.
  void tabulate_farms(std::span<const Record> matches, const RowWriter& write) const {
    constexpr std::size_t most_in_batch = 1 << 18;
    for (std::size_t size = 64; !matches.empty(); size = lesser(4 * size, most_in_batch)) {
      const std::span<const Record> batch = matches.first(lesser(size, matches.size()));
      matches = matches.subspan(batch.size());
      std::vector<Stand> stands(has_stands() ? batch.size() : 0);
      for_each_block(stands.size(), [&](u64 begin, u64 end) {
        for (u64 index = begin; index < end; ++index) {
          const Farm farm = question_.farm_in(batch[index]);
          stands[index] = best_stand(farm.seed, farm.centre);
        }
      });
      for (std::size_t index = 0; index < batch.size(); ++index) {
        std::vector<Value> row = start_of_row(batch[index]);
        row.emplace_back(u64{question_.farm_in(batch[index]).count});
        if (has_stands()) row.insert(row.end(), {stands[index].x, stands[index].z, stands[index].blocks});
        write(row);
      }
    }
  }

  [[nodiscard]] std::string first_matches(Totals totals) const {
    const std::size_t listed = totals.records.size();
    totals.records = totals.records.first(lesser(listed, most_shown));
    std::vector<std::vector<std::string>> rows = {columns()};
    tabulate(totals, [&](const std::vector<Value>& row) {
      std::transform(row.begin(), row.end(), std::back_inserter(rows.emplace_back()), text_of_cell);
    });
    return format_table(rows) +
           (listed > most_shown ? fmt::format("... and {} more in the directory below\n", listed - most_shown)
                                : "");
  }

  Question question_;
  Search search_;
};

}  // namespace
}  // namespace slime

JobType slime_job() {
  return {
      .name = "slime",
      .version = 1,
      .description = "Find the Minecraft seeds or places that have a pattern of slime chunks, or a farm",
      .examples = {"slime -n 4 --x 325 --z -533", "slime --pattern SSS/S.S/SSS --area -10 -10 10 10",
                   "slime --observations notes.csv --blocks --tolerate 1 --full-seeds",
                   "slime --world-seed -2152535657050944081 --min-count 39", "slime --min-count 60",
                   "slime --min-count 45 --seeds seeds.txt",
                   "slime --method scan --start 10358700000000 --count 2^32"},
      .options = slime::question_options(),
      .create = [](Options& options) { return std::make_unique<slime::SlimeJob>(options); },
  };
}

}  // namespace furrow::jobs
