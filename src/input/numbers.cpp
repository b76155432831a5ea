#include "input/numbers.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <vector>

namespace furrow {
namespace {

template <class Number, class... Format>
std::optional<Number> parse_all(std::string_view text, Format... format) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, format...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<u64> times_power(u64 number, u64 base, u64 exponent) {
  if (exponent == 0 || base == 1) return number;
  for (; exponent > 0 && number != 0; --exponent) {
    if (__builtin_mul_overflow(number, base, &number)) return std::nullopt;
  }
  return number;
}

std::optional<int> parse_exponent(std::string_view text) {
  return parse_all<short>(text.starts_with('+') ? text.substr(1) : text);
}

std::optional<u64> parse_scientific(const std::string& text) {
  const std::size_t e = text.find('e');
  std::optional<int> exponent = e == std::string::npos ? 0 : parse_exponent(text.substr(e + 1));
  if (!exponent) return std::nullopt;
  std::string digits = text.substr(0, e);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    *exponent -= static_cast<int>(digits.size() - point);
  }
  for (; *exponent < 0 && digits.size() > 1 && digits.back() == '0'; ++*exponent) digits.pop_back();
  const std::optional<u64> mantissa = parse_all<u64>(digits);
  if (!mantissa || (*exponent < 0 && *mantissa != 0)) return std::nullopt;
  return times_power(*mantissa, 10, static_cast<u64>(std::max(*exponent, 0)));
}

std::optional<u64> parse_unsigned(const std::string& text) {
  if (text.starts_with("0x")) return parse_all<u64>(text.substr(2), 16);
  const std::size_t caret = text.find('^');
  if (caret == std::string::npos) return parse_scientific(text);
  const std::optional<u64> base = parse_all<u64>(text.substr(0, caret));
  const std::optional<u64> exponent = parse_all<u64>(text.substr(caret + 1));
  return base && exponent ? times_power(1, *base, *exponent) : std::nullopt;
}

constexpr double minute = 60;
constexpr double hour = 60 * minute;
constexpr double day = 24 * hour;

std::optional<double> parse_slurm_time(std::string_view text) {
  const std::size_t dash = text.find('-');
  const auto colons = std::count(text.begin(), text.end(), ':');
  if (colons > 2) return std::nullopt;
  double seconds = 0;
  double unit = colons == 1 ? minute : hour;
  if (dash != std::string_view::npos) {
    const std::optional<u32> days = parse_all<u32>(text.substr(0, dash));
    if (!days) return std::nullopt;
    seconds = *days * day;
    unit = hour;
    text.remove_prefix(dash + 1);
  }
  for (auto fields = colons + 1; fields > 0; --fields, unit /= 60) {
    const std::string_view field = text.substr(0, text.find(':'));
    const std::optional<u32> count = parse_all<u32>(field);
    if (!count) return std::nullopt;
    seconds += *count * unit;
    text.remove_prefix(std::min(text.size(), field.size() + 1));
  }
  return seconds;
}

std::optional<double> parse_time_with_units(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 7> units = {
      {{"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"m", minute}, {"min", minute}, {"h", hour}, {"d", day}}};
  constexpr std::string_view number_characters = "0123456789.";
  double seconds = 0;
  do {
    const std::string_view number = text.substr(0, text.find_first_not_of(number_characters));
    text.remove_prefix(number.size());
    const std::string_view name = text.substr(0, text.find_first_of(number_characters));
    text.remove_prefix(name.size());
    const std::optional<double> count = parse_all<double>(number);
    const auto* unit =
        std::find_if(units.begin(), units.end(), [&](const auto& known) { return known.first == name; });
    if (!count || unit == units.end()) return std::nullopt;
    seconds += *count * unit->second;
  } while (!text.empty());
  return seconds;
}

bool remove_prefix(std::string& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.erase(0, prefix.size());
  return true;
}

bool remove_suffix(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.erase(text.size() - suffix.size());
  return true;
}

/// Whether any separators in a number's whole part stand where thousands would have them.
bool is_grouped_well(std::string_view whole, std::string_view separators) {
  const std::size_t first = whole.find_first_of(separators);
  if (first == std::string_view::npos) return true;
  if (first == 0 || first > 3 || whole[0] == '0' || (whole.size() - first) % 4 != 0) return false;
  for (std::size_t at = first; at < whole.size(); ++at) {
    if (((at - first) % 4 == 0) != (separators.find(whole[at]) != std::string_view::npos)) return false;
  }
  return true;
}

}  // namespace

std::optional<WholeNumber> parse_whole(std::string_view text) {
  std::string plain = boost::to_lower_copy(boost::trim_copy(std::string(text)));
  std::erase(plain, '_');
  const bool negative = remove_prefix(plain, "-");
  if (!negative) remove_prefix(plain, "+");
  const std::optional<u64> size = parse_unsigned(plain);
  if (!size) return std::nullopt;
  return WholeNumber{negative && *size != 0, *size};
}

std::optional<i64> parse_integer(std::string_view text) {
  const std::optional<WholeNumber> number = parse_whole(text);
  if (!number) return std::nullopt;
  const auto value = static_cast<i64>(number->negative ? -number->size : number->size);
  if ((value < 0) != number->negative) return std::nullopt;
  return value;
}

std::optional<double> parse_duration(std::string_view text) {
  std::string plain = boost::to_lower_copy(std::string(text));
  std::erase(plain, ' ');
  return plain.find_first_of(":-") == std::string::npos ? parse_time_with_units(plain)
                                                        : parse_slurm_time(plain);
}

std::optional<SimpleNumber> parse_simple_number(std::string_view text) {
  const bool is_percentage = text.ends_with('%');
  if (is_percentage) text.remove_suffix(1);
  const std::string_view size = text.substr(text.starts_with('-') ? 1 : 0);
  std::size_t point = 0;
  for (std::size_t at = 0; at < size.size(); ++at) {
    if (size[at] == '.') {
      point = at;
    } else if (size[at] < '0' || size[at] > '9') {
      return std::nullopt;
    }
  }
  const std::optional<double> value =
      is_percentage ? parse_all<double>(std::string(text).append("e-2")) : parse_all<double>(text);
  if (!value) return std::nullopt;
  return SimpleNumber{*value, point >= 1 && point <= 3 && size.size() - point == 4 && size[0] != '0'};
}

CellNumber::CellNumber(std::string_view text) : digits_(text) {
  if (digits_.find_first_not_of("0123456789.,") == std::string::npos) return;
  for (const char* separator : {"\u00a0", "\u202f", "\u2009", "'", "\u2019"}) {
    boost::replace_all(digits_, separator, " ");
  }
  for (const char* currency : {"$", "€", "£", "¥"}) boost::replace_first(digits_, currency, "");
  boost::trim(digits_);
  percent_ = remove_suffix(digits_, "%");
  if (digits_.starts_with('(') && remove_suffix(digits_, ")")) {
    negative_ = remove_prefix(digits_, "(");
    percent_ = percent_ || remove_suffix(digits_, "%");
  } else {
    negative_ = remove_prefix(digits_, "-") || remove_prefix(digits_, "\u2212");
    if (!negative_) remove_prefix(digits_, "+");
  }
  boost::trim(digits_);
}

std::optional<std::string> CellNumber::plain_text(char decimal_mark) const {
  const std::string_view separators = decimal_mark == '.' ? ", " : ". ";
  const std::size_t e = std::min(digits_.find_first_of("eE"), digits_.size());
  const std::size_t mark = std::min(digits_.find(decimal_mark), e);
  std::string plain = digits_.substr(0, mark);
  if (!is_grouped_well(plain, separators)) return std::nullopt;
  std::erase_if(plain, [&](char c) { return separators.find(c) != std::string_view::npos; });
  if (mark < e) plain.append(1, '.').append(digits_, mark + 1, e - mark - 1);
  if (plain.find_first_not_of("0123456789.") != std::string::npos) return std::nullopt;

  // A percentage moves the exponent, since dividing by 100 would round a second time: 7% must equal 0.07.
  const std::optional<int> exponent = e == digits_.size() ? 0 : parse_exponent(digits_.substr(e + 1));
  if (!exponent) return std::nullopt;
  const int shift = *exponent - (percent_ ? 2 : 0);
  if (shift != 0) plain.append(1, 'e').append(std::to_string(shift));
  return plain;
}

std::optional<double> CellNumber::read(char decimal_mark) const {
  const std::optional<std::string> plain = plain_text(decimal_mark);
  const std::optional<double> size = plain ? parse_all<double>(*plain) : std::nullopt;
  if (!size) return std::nullopt;
  return negative_ ? -*size : *size;
}

std::optional<WholeNumber> CellNumber::read_whole(char decimal_mark) const {
  const std::optional<std::string> plain = plain_text(decimal_mark);
  const std::optional<u64> size = plain ? parse_scientific(*plain) : std::nullopt;
  if (!size) return std::nullopt;
  return WholeNumber{negative_ && *size != 0, *size};
}

}  // namespace furrow
