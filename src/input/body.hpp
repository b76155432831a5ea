// The rows under a table's header, and what only all of them together show.
#pragma once

#include "furrow/parallel.hpp"
#include "input/header.hpp"
#include "input/lazy.hpp"
#include "input/parts.hpp"

namespace furrow {

/// Each question costs one pass over the rows, on all cores, when it is first asked. Any thread may ask.
class Body {
 public:
  static constexpr char no_mark = 0;
  static constexpr char both_marks = 1;

  /// With more than `most_rows` rows, it may not hold them all.
  Body(const std::vector<Column>& columns, const Header& header, u64 most_rows);

  [[nodiscard]] u64 rows() const { return cut_.rows; }
  [[nodiscard]] const std::vector<TablePart>& parts() const { return cut_.parts; }

  /// Moves a copy of the header's cursor, or of a part's, to the next row of data, past comments and repeats
  /// of the header.
  bool next(CsvCursor& row) const;

  /// What `ask` gives for each part's cursor.
  template <class Ask>
  auto ask_parts(const Ask& ask) const {
    std::vector<decltype(ask(header_.cursor))> answers(parts().size());
    for_each_block(
        answers.size(), [&](u64 part, u64 /*end*/) { answers[part] = ask(parts()[part].cursor); }, 1);
    return answers;
  }

  /// The mark of the unambiguous numbers in the numeric columns and the lists.
  [[nodiscard]] char decimal_mark() const;
  /// The same, in the columns that the job has not asked for.
  [[nodiscard]] char decimal_mark_elsewhere() const;
  /// That of the unambiguous dates at `place`, or if it has none, of those in any column.
  [[nodiscard]] DateOrder date_order(std::size_t place) const;

  /// Why the row's cells may not be under their headers. Empty if they are.
  [[nodiscard]] std::string misfit(const CsvCursor& row) const;

 private:
  [[nodiscard]] bool holds_lists(std::size_t place) const;
  [[nodiscard]] char find_decimal_mark(const std::vector<std::size_t>& places) const;
  [[nodiscard]] std::optional<DateOrder> find_date_order(std::size_t first, std::size_t end) const;
  [[nodiscard]] std::size_t find_habitual_width() const;

  const Header& header_;
  std::vector<std::size_t> numeric_places_;
  std::vector<std::size_t> list_places_;
  std::size_t widest_comment_;
  Parts cut_;
  Lazy<char> decimal_mark_;
  Lazy<char> decimal_mark_elsewhere_;
  std::vector<Lazy<DateOrder>> date_orders_;
  Lazy<std::size_t> habitual_width_;
};

}  // namespace furrow
