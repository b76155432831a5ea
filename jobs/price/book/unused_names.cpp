#include "price/book/unused_names.hpp"

#include <spdlog/fmt/fmt.h>

#include "furrow/error.hpp"
#include "price/book/words.hpp"

namespace furrow::jobs::price {
namespace {

constexpr std::size_t most_unused_named = 20;

/// As "X US" and "X.N" are of "X".
bool is_with_suffix(std::string_view longer, std::string_view key) {
  return longer.size() > key.size() && longer.starts_with(key) && !is_alphanumeric(longer[key.size()]);
}

bool is_near_miss(const Quotes& quotes, const std::string& unused, const std::string& key) {
  // Any two names of one letter are a slip apart.
  const bool is_slip = is_one_slip_apart(unused, key) && (unused.size() > 1 || key.size() > 1);
  if (!is_slip && !is_with_suffix(unused, key) && !is_with_suffix(key, unused)) return false;
  // A file with no spots may list a whole exchange, on which many names are a slip apart.
  return quotes.own(key, Quote::spot) != nullptr || (!is_slip && !quotes.knows(key));
}

bool is_pair_of_known_names(const Quotes& quotes, const UsedNames& used, const std::string& pair) {
  const auto is_known = [&](const std::string& key) { return used.contains(key) || quotes.knows(key); };
  for (std::size_t gap = pair.find(' '); gap != std::string::npos; gap = pair.find(' ', gap + 1)) {
    if (is_known(pair.substr(0, gap)) && is_known(pair.substr(gap + 1))) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> unused_names(const Quotes& quotes, const UsedNames& used) {
  std::vector<std::string> names;
  std::string faults;
  for (const Spotless& name : quotes.spotless()) {
    if (name.is_pair ? is_pair_of_known_names(quotes, used, name.key) : used.contains(name.key)) continue;
    if (names.size() < most_unused_named) names.push_back(name.name);
    if (name.is_pair) continue;
    const auto meant = std::ranges::find_if(
        used, [&](const auto& in_use) { return is_near_miss(quotes, name.key, in_use.first); });
    if (meant == used.end()) continue;
    faults += fmt::format(
        R"({}{} line {}: "{:.60}" has no spot and no row uses it, but it is nearly "{:.60}"; spell them )"
        "alike, or give it a spot if it is another underlying",
        faults.empty() ? "" : "\n", quotes.file_name(), name.line, name.name, meant->second);
  }
  if (!faults.empty()) throw InputError(faults);
  return names;
}

}  // namespace furrow::jobs::price
