#include "input/csv.hpp"

#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <boost/spirit/home/x3/binary.hpp>

namespace furrow {
namespace {

namespace x3 = boost::spirit::x3;

void trim(std::string& cell) {
  constexpr std::string_view no_break_space = "\u00a0";
  std::string_view text = cell;
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view space : {std::string_view(" "), std::string_view("\t"), no_break_space}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  if (text.size() != cell.size()) cell = std::string(text);
}

}  // namespace

bool CsvCursor::next() {
  while (!rest_.empty()) {
    read_row();
    if (std::any_of(cells_.begin(), cells_.end(), [](const std::string& cell) { return !cell.empty(); }))
      return true;
  }
  return false;
}

void CsvCursor::read_row() {
  // Bytes, not characters: Spirit's character classes assert on anything outside ASCII.
  const auto any = x3::byte_;
  const auto separator = x3::byte_(static_cast<unsigned char>(separator_));
  const auto quote = x3::byte_('"');
  const auto space = x3::byte_(' ');
  const auto line_end = (x3::byte_('\r') >> -x3::byte_('\n')) | x3::byte_('\n');
  const auto cell_end = separator | line_end | x3::eoi;

  const auto add_plain = [&](auto& context) {
    cells_.emplace_back(x3::_attr(context).begin(), x3::_attr(context).end());
  };
  const auto add_quoted = [&](auto& context) {
    std::string& cell = cells_.emplace_back();
    for (const auto* at = x3::_attr(context).begin(); at != x3::_attr(context).end();
         at += *at == '"' ? 2 : 1) {
      cell += *at;
    }
  };
  const auto inside_quotes = *((quote >> quote) | (any - quote));
  const auto closing = quote >> *(space - separator) >> &cell_end;
  const auto quoted = *(space - separator) >> quote >> &(inside_quotes >> closing) >>
                      x3::raw[inside_quotes][add_quoted] >> closing;
  const auto plain = x3::raw[*(any - cell_end)][add_plain];
  // Between words, any run of spaces is one separator.
  const bool by_spaces = separator_ == ' ';
  const auto padding = *(x3::eps(by_spaces) >> space);

  cells_.clear();
  const char* const start = rest_.data();
  const char* end = start;
  x3::parse(end, start + rest_.size(), (padding >> (quoted | plain)) % separator >> -line_end);
  std::for_each(cells_.begin(), cells_.end(), trim);

  line_ = next_line_;
  next_line_ += static_cast<u64>(std::max<std::ptrdiff_t>(1, std::count(start, end, '\n')));
  rest_.remove_prefix(static_cast<std::size_t>(end - start));
}

}  // namespace furrow
