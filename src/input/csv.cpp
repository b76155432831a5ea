#include "input/csv.hpp"

#include <algorithm>

namespace furrow {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.front() == no_break_space.front() && text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.back() == no_break_space.back() && text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

bool CsvCursor::next() {
  while (rest_.size() > beyond_reach_) {
    read_row();
    if (filled_width() > 0) return true;
  }
  return false;
}

void CsvCursor::drop_mark() {
  cells_.front() = trimmed(cells_.front().substr(1));
  if (cells_.front().empty()) cells_.erase(cells_.begin());
}

std::size_t CsvCursor::filled_width() const {
  std::size_t width = cells_.size();
  while (width > 0 && cells_[width - 1].empty()) --width;
  return width;
}

void CsvCursor::read_row() {
  cells_.clear();
  unescaped_.clear();
  line_ = next_line_++;
  for (char end = separator_; end == separator_;) {
    // This also makes any run of spaces one separator, where spaces separate.
    while (!rest_.empty() && rest_.front() == ' ') rest_.remove_prefix(1);
    const std::optional<std::string_view> quoted =
        !rest_.empty() && rest_.front() == '"' ? take_quoted_cell() : std::nullopt;
    cells_.push_back(trimmed(quoted ? *quoted : take_plain_cell()));
    has_line_end_ = !rest_.empty();
    if (rest_.empty()) return;
    end = rest_.front();
    rest_.remove_prefix(end == '\r' && rest_.starts_with("\r\n") ? 2 : 1);
  }
}

std::string_view CsvCursor::take_plain_cell() {
  std::size_t size = 0;
  while (size < rest_.size() && !ends_cell(rest_[size])) ++size;
  const std::string_view cell(rest_.data(), size);
  rest_.remove_prefix(size);
  return cell;
}

/// Nothing unless the quote closes where a cell ends: it is then part of the text.
std::optional<std::string_view> CsvCursor::take_quoted_cell() {
  std::size_t close = rest_.find('"', 1);
  bool has_doubled_quotes = false;
  while (close != std::string_view::npos && close + 1 < rest_.size() && rest_[close + 1] == '"') {
    has_doubled_quotes = true;
    close = rest_.find('"', close + 2);
  }
  if (close == std::string_view::npos) return std::nullopt;
  std::size_t end = close + 1;
  while (end < rest_.size() && rest_[end] == ' ' && separator_ != ' ') ++end;
  if (end < rest_.size() && !ends_cell(rest_[end])) return std::nullopt;

  const std::string_view inside = rest_.substr(1, close - 1);
  rest_.remove_prefix(end);
  next_line_ += static_cast<u64>(std::count(inside.begin(), inside.end(), '\n'));
  if (!has_doubled_quotes) return inside;
  std::string cell;
  for (std::size_t at = 0; at < inside.size(); at += inside[at] == '"' ? 2 : 1) cell += inside[at];
  return *unescaped_.emplace_back(std::make_shared<const std::string>(std::move(cell)));
}

}  // namespace furrow
