#include "forms/indices.hpp"

#include <spdlog/fmt/fmt.h>

#include "furrow/hash.hpp"

namespace furrow::forms {
namespace {

/// Each index with its place, in ascending order.
std::vector<std::pair<u64, u64>> sorted_with_places(std::span<const u64> indices) {
  std::vector<std::pair<u64, u64>> pairs;
  pairs.reserve(indices.size());
  for (const u64 index : indices) pairs.emplace_back(index, pairs.size());
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

std::vector<u64> without_repeats(std::span<const u64> indices) {
  if (std::ranges::adjacent_find(indices, std::greater_equal()) == indices.end())
    return {indices.begin(), indices.end()};
  const std::vector<std::pair<u64, u64>> pairs = sorted_with_places(indices);
  std::vector<bool> is_repeat(indices.size());
  for (std::size_t place = 1; place < pairs.size(); ++place)
    is_repeat[pairs[place].second] = pairs[place].first == pairs[place - 1].first;
  std::vector<u64> distinct;
  for (std::size_t place = 0; place < indices.size(); ++place) {
    if (!is_repeat[place]) distinct.push_back(indices[place]);
  }
  return distinct;
}

}  // namespace

Indices::Indices(Options& options, const IndexForm& form, bool has_file) : is_signed_(form.signed_indices) {
  if (has_file && options.has("indices")) {
    const IntegerRows<1> rows = options.integer_table("indices", "index");
    std::vector<u64> given;
    given.reserve(rows.size());
    for (const Array<i64, 1>& row : rows) given.push_back(static_cast<u64>(row[0]));
    take_list(options, given);
  } else if (form.indices) {
    take_list(options, *form.indices);
    Hash hash;
    for (const u64 index : list_) hash.add(index);
    options.set_input_hash("options.indices", hash.value());
  } else {
    read_range(options);
  }
}

void Indices::read_range(Options& options) {
  using Limits = std::numeric_limits<i64>;
  start_ = is_signed_ ? static_cast<u64>(options.integer("start", Limits::min(), Limits::max()))
                      : options.count("start");
  count_ = options.count("count", 1);
  if (count_ - 1 > ~(start_ ^ flip()))
    options.refuse("count", fmt::format("reaches past 2^{} from that --start", is_signed_ ? 63 : 64));
}

void Indices::take_list(Options& options, std::span<const u64> given) {
  if (options.has("start")) throw InputError("give --start or a list of indices, not both");
  if (given.empty()) throw InputError("the list of indices is empty");
  list_ = without_repeats(given);
  if (!options.has("count")) options.give("count", std::to_string(list_.size()));
  count_ = options.count("count", 1);
  if (count_ > list_.size())
    options.refuse("count", fmt::format("is more than the list's {} distinct indices", list_.size()));
}

std::function<std::optional<u64>(u64)> Indices::item_finder() const {
  if (list_.empty())
    return
        [this](u64 index) { return index - start_ < count_ ? std::optional(index - start_) : std::nullopt; };
  using Pairs = std::vector<std::pair<u64, u64>>;
  return [pairs = std::make_shared<Pairs>(sorted_with_places(std::span(list_).first(count_)))](u64 index) {
    const auto found = std::lower_bound(pairs->begin(), pairs->end(), std::pair(index, u64{0}));
    return found != pairs->end() && found->first == index ? std::optional(found->second) : std::nullopt;
  };
}

FormLaunch::Indexing Indices::on(Device& device) const {
  return {start_, list_.empty() ? nullptr : device.upload(std::span(list_).first(count_)), flip()};
}

}  // namespace furrow::forms
