#include "slime/advice.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "slime/farm_searches.hpp"
#include "slime/odds.hpp"
#include "slime/wording.hpp"
#include "slime/world_seeds.hpp"

namespace furrow::jobs::slime {
namespace {

using Sentences = std::vector<std::string>;

constexpr std::size_t most_named = 10;

std::string name_note(const Question& question, Position chunk) {
  const Note& note = question.notes.at({chunk.x, chunk.z});
  return fmt::format("line {}, that {} {}, {} is {}", note.line, question.notes_in_blocks ? "block" : "chunk",
                     note.x, note.z, note.slime ? "slime" : "not slime");
}

/// The notes that these matches contradict, the most doubtful first.
Sentences name_doubtful_notes(const Question& question, std::span<const Record> matches) {
  std::map<std::pair<i64, i64>, u64> seeds_against;
  for (const Record& match : matches) {
    const u64 seed = question.world_seed ? static_cast<u64>(*question.world_seed) : match[0];
    for (const Position chunk : question.wrong_chunks(seed, question.area.corner))
      ++seeds_against[{chunk.x, chunk.z}];
  }
  std::vector<std::pair<std::pair<i64, i64>, u64>> doubts(seeds_against.begin(), seeds_against.end());
  std::stable_sort(doubts.begin(), doubts.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });

  Sentences lines;
  for (const auto& [chunk, seeds] : std::span(doubts).first(lesser(doubts.size(), most_named))) {
    lines.push_back(fmt::format("Check the note on {}: it is wrong for {} of {}.",
                                name_note(question, {chunk.first, chunk.second}), seeds,
                                counted(matches.size(), "listed seed")));
  }
  if (doubts.size() > most_named)
    lines.push_back(
        fmt::format("The column contradicts names {}.", counted(doubts.size() - most_named, "more note")));
  return lines;
}

bool can_tolerate_more(const Question& question) {
  return question.tolerance < lesser(most_tolerated, std::ssize(question.cells.cells) - 1);
}

Sentences remedies_for_notes(const Question& question) {
  Sentences remedies;
  if (question.world_seed) {
    const std::vector<Position> wrong =
        question.wrong_chunks(static_cast<u64>(*question.world_seed), question.area.corner);
    if (!wrong.empty()) {
      remedies.push_back(fmt::format("This world contradicts {} of {}, such as the one on {}.", wrong.size(),
                                     counted(question.notes.size(), "note"),
                                     name_note(question, wrong.front())));
    }
  }
  if (can_tolerate_more(question)) {
    remedies.push_back(fmt::format("A note may be wrong: --tolerate {} allows for that, and names it.",
                                   question.tolerance + 1));
  }
  remedies.emplace_back(question.notes_in_blocks
                            ? "If the notes are chunk coordinates, leave out --blocks."
                            : "If the notes are block coordinates, as F3 shows after XYZ, add --blocks.");
  remedies.emplace_back("See that x and z are not swapped, and that the world is Java Edition's.");
  return remedies;
}

Sentences remedies_for_pattern(const Question& question) {
  Sentences remedies;
  if (question.world_seed) remedies.emplace_back("For the world's best farms, give --min-count 38 instead.");
  if (is_at_default_position(question)) {
    remedies.emplace_back(
        "For a map of your world, give the chunk of its north-west corner with --x and --z.");
  } else {
    remedies.emplace_back("Positions are in chunks, unless you add --blocks.");
  }
  remedies.push_back(
      fmt::format("Try more positions with --area X0 Z0 X1 Z1. By chance alone, expect {:.2g} matches here.",
                  expected_matches(question)));
  if (question.cells.cells.size() > question.cells.slime_cells)
    remedies.emplace_back("A . is a chunk that must not be slime. Write _ where either will do.");
  if (can_tolerate_more(question))
    remedies.push_back(fmt::format("Allow for a wrong chunk with --tolerate {}.", question.tolerance + 1));
  return remedies;
}

Sentences remedies_for_farms(const Question& question) {
  if (question.kind == Question::Kind::pairs)
    return {"Lower --min-count: each chunk more is about three times as rare.",
            "Search more pairs with a larger --effort."};
  return {
      question.fewest
          ? "Raise --max-count: a centre has 19 slime chunks on average, and one in 14,000 has 5 or fewer."
          : "Lower --min-count: a centre has 19 slime chunks on average, and one in 67,000 has 39 or more.",
      "Try more centres with --area X0 Z0 X1 Z1."};
}

/// The totals may be a stopped run's or a shard's.
Sentences after_no_match(const Question& question) {
  Sentences remedies;
  if (question.seeks_farms()) {
    remedies = remedies_for_farms(question);
  } else {
    remedies = question.from_notes() ? remedies_for_notes(question) : remedies_for_pattern(question);
  }
  if (question.has_window() && question.window.count < seed_space) {
    remedies.insert(remedies.begin(), question.seeks_farms()
                                          ? "Search among all seeds: leave out --start and --count."
                                          : "Search all seeds: leave out --start, --count and --method.");
  }
  Sentences lines = {"No match. If the whole search finds none:"};
  for (const std::string& remedy : remedies) lines.push_back("- " + remedy);
  return lines;
}

bool seeks_a_worlds_seed(const Question& question) {
  return question.seeks_seed_from_notes() || question.full_seeds;
}

}  // namespace

std::string short_seeds_among(const Question& question, std::span<const Record> matches) {
  if (!seeks_a_worlds_seed(question)) return {};
  std::string text;
  std::size_t found = 0;
  std::optional<i64> last;
  for (const Record& match : matches) {
    const std::optional<i64> seed = short_seed_of(match[0]);
    if (!seed || seed == last) continue;
    last = seed;
    if (++found <= most_named) text += fmt::format("{}{}", found > 1 ? ", " : "", *seed);
  }
  return found > most_named ? fmt::format("{} and {} more", text, found - most_named) : text;
}

Sentences advice_on(const Question& question, const Totals& totals) {
  const u64 matches = totals.tally(0)[0];
  Sentences lines;
  if (matches == 0) lines = after_no_match(question);
  if (question.kind == Question::Kind::pairs) {
    lines.insert(
        lines.begin(),
        fmt::format(
            "The pairs searched hold {:.3g}% of all seeds at these centres: those that are the likeliest "
            "to have a farm.",
            100 * share_covered(question, totals)));
  }
  if (matches == 0) return lines;
  if (question.from_notes() && question.tolerance > 0) lines = name_doubtful_notes(question, totals.records);
  if (const std::string seeds = short_seeds_among(question, totals.records); !seeds.empty()) {
    lines.push_back(
        fmt::format("If the world's seed was typed, try {}: a text seed, and most typed ones, fit a signed "
                    "32-bit integer.",
                    seeds));
  }
  constexpr u64 short_seeds = u64{1} << 32;
  if (matches > question.max_results && seeks_a_worlds_seed(question) &&
      question.window.count > short_seeds) {
    lines.emplace_back(
        "The list is cut, so it may lack a typed seed. --start -2147483648 --count 2^32 seeks only those.");
  }
  return lines;
}

}  // namespace furrow::jobs::slime
