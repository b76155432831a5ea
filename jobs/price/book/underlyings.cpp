#include "price/book/underlyings.hpp"

#include <spdlog/fmt/fmt.h>

#include "price/book/lists.hpp"

namespace furrow::jobs::price {
namespace {

/// A name may have spaces or a slash in it, so the plainest separator counts.
Items names_in(std::string_view cell) {
  if (cell.starts_with('[') && cell.ends_with(']')) cell = cell.substr(1, cell.size() - 2);
  Items names;
  for (const std::string_view separators : {";|,", " \t\r\n", "/"}) {
    names = pieces_of(cell, separators);
    std::erase_if(names, [](std::string_view name) { return key_of_name(name).empty(); });
    if (names.size() > 1) break;
  }
  for (std::string_view& name : names) {
    if (name.size() > 2 && name.starts_with('\'') && name.ends_with('\''))
      name = name.substr(1, name.size() - 2);
  }
  return names;
}

/// Whether it surely is, and no one name of several words.
bool is_list_of_names(std::string_view cell, const Quotes* quotes) {
  const Items names = names_in(cell);
  const auto is_known = [&](std::string_view name) {
    return quotes != nullptr && quotes->knows(key_of_name(name));
  };
  return names.size() > 1 && !is_known(cell) &&
         (cell.find_first_of(";|") != std::string_view::npos || std::ranges::all_of(names, is_known));
}

bool is_same_curve(const Quoted& one, const Quoted& other) {
  return std::ranges::equal(one.points, other.points,
                            [](Point a, Point b) { return a.time == b.time && a.value == b.value; });
}

}  // namespace

Underlyings::Underlyings(const Row& row, bool has_assets, const Quotes* quotes) : row_(row), quotes_(quotes) {
  const std::string_view cell = row.text("underlying");
  std::string key = key_of_name(cell);
  const std::size_t spots = has_assets ? items_of(row.text("spot")).size() : 1;
  if (key.empty()) {
    names_.resize(greater(spots, std::size_t{1}));
    keys_.resize(names_.size());
  } else if (spots == 1 || (spots == 0 && quotes != nullptr && quotes->knows(key))) {
    names_ = {cell};
    keys_ = {std::move(key)};
  } else {
    names_ = names_in(cell);
    for (const std::string_view name : names_) keys_.push_back(key_of_name(name));
    if (spots != 0 && spots != size()) {
      row.refuse("underlying",
                 fmt::format("names {} for {} spots; name each asset, with ; between names that have "
                             "spaces in them",
                             size(), spots));
    }
  }
  if (size() > most_assets)
    row.refuse(spots > 0 ? "spot" : "underlying",
               fmt::format("lists {} assets, and the limit is {}", size(), most_assets));
  for (std::size_t asset = 1; asset < size(); ++asset) {
    if (!keys_[asset].empty() && std::ranges::count(keys_, keys_[asset]) > 1)
      row.refuse("underlying",
                 fmt::format("names {:.60} twice; list each asset once, with ; between names that have "
                             "spaces in them",
                             names_[asset]));
  }
  if (has_assets && spots == 1 && is_list_of_names(cell, quotes))
    row.refuse("spot", "is one figure for several underlyings; give one for each");
}

bool Underlyings::is_unknown(std::size_t asset) const {
  return quotes_ != nullptr && !keys_[asset].empty() && !quotes_->knows(keys_[asset]);
}

const Quoted* Underlyings::find(std::size_t asset, Quote quote) const {
  return quotes_ == nullptr ? nullptr : quotes_->find(keys_[asset], quote);
}

const Quoted& Underlyings::require(std::size_t asset, Quote quote, std::string_view column) const {
  const Quoted* quoted = find(asset, quote);
  if (quoted == nullptr) refuse_missing(column, names_[asset]);
  return *quoted;
}

const Quoted& Underlyings::rate(bool is_quanto) const {
  if (is_quanto && quotes_ != nullptr) {
    // An underlying's own rate is that of its own currency.
    const Quoted* for_all = quotes_->find("", Quote::rate);
    if (for_all == nullptr) {
      row_.refuse("fx_fixed",
                  fmt::format("makes a quanto, which needs the rate of the currency that it pays in; "
                              "fill in the row's rate, or add one with no underlying to {}",
                              quotes_->file_name()));
    }
    return *for_all;
  }
  const Quoted& first = require(0, Quote::rate, "rate");
  for (std::size_t asset = 1; asset < size(); ++asset) {
    if (!is_same_curve(first, require(asset, Quote::rate, "rate")))
      refuse(asset, "a rate",
             fmt::format("differs from that of {:.60}; fill in the row's rate", names_.front()));
  }
  return first;
}

std::vector<double> Underlyings::correlations() const {
  std::vector<double> correlations;
  for (std::size_t one = 0; one < size(); ++one) {
    for (std::size_t other = one + 1; other < size(); ++other) {
      const std::optional<double> quoted =
          quotes_ == nullptr ? std::nullopt : quotes_->correlation(keys_[one], keys_[other]);
      if (!quoted && keys_[one].empty())
        row_.refuse("spot", fmt::format("lists {} assets, so the row needs their correlation", size()));
      if (!quoted)
        refuse_missing("correlation", fmt::format("{:.60} and {:.60}", names_[one], names_[other]));
      correlations.push_back(*quoted);
    }
  }
  return correlations;
}

std::string_view Underlyings::column() const {
  for (const std::string_view column : {"underlying", "product", "maturity", "expiry"}) {
    if (row_.has(column)) return column;
  }
  return "type";
}

void Underlyings::refuse(std::size_t asset, std::string_view what, std::string_view why) const {
  row_.refuse(column(),
              fmt::format("takes {}{}{:.60} from {} that {}", what, keys_[asset].empty() ? "" : " of ",
                          names_[asset], quotes_->file_name(), why));
  std::abort();  // A virtual call does not carry [[noreturn]].
}

void Underlyings::refuse_missing(std::string_view column, std::string_view subject) const {
  if (subject.empty()) {
    row_.refuse(
        column,
        quotes_ == nullptr
            ? "needs a number"
            : fmt::format("needs a number, since the row names no underlying and {} has no {} for all",
                          quotes_->file_name(), column));
  }
  if (quotes_ == nullptr) {
    row_.refuse("underlying",
                fmt::format("has no {0}; fill in the row's, or give --market, --column {0}=HEADER or "
                            "--set {0}=VALUE",
                            column));
  }
  row_.refuse("underlying",
              fmt::format("needs the {} of {:.130}, which {} lacks; add the quote, or fill in the row's {}",
                          column, subject, quotes_->file_name(), column));
  std::abort();
}

}  // namespace furrow::jobs::price
