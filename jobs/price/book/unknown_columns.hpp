// Finds the columns that furrow does not read, but that may hold a term of the options.
#pragma once

#include <optional>
#include <set>

#include "furrow/table.hpp"

namespace furrow::jobs::price {

class UnknownColumns {
 public:
  /// Takes the columns that `row`'s book has.
  explicit UnknownColumns(const Row& row);

  void look_at(const Row& row);
  /// Takes in what was seen in later rows of the same book.
  void absorb(const UnknownColumns& later);

  /// A line for each column that had a cell which may be a term. Empty if none had.
  [[nodiscard]] std::string faults(std::string_view file_name) const;

 private:
  struct Watched {
    OtherColumn column;
    /// Set if the header may name a term: that term's column, or nothing if furrow has none for it.
    std::optional<std::string_view> named;
    bool is_of_asians_only;
    std::string fault{};
    std::set<std::string, std::less<>>
        cleared{};  ///< Words that are no term in any row, and that often repeat.
  };
  static constexpr std::size_t most_cleared = 64;

  std::vector<Watched> watched_;
};

}  // namespace furrow::jobs::price
