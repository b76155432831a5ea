#include "furrow/options.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>

#include "furrow/error.hpp"
#include "input/dates.hpp"
#include "input/numbers.hpp"

namespace furrow {

std::string flag_for(const Option& option) {
  return option.name.size() == 1 && option.name[0] == option.letter ? "-" + option.name : "--" + option.name;
}

Options::Options(std::vector<Option> declared, Given given, const Files& files)
    : declared_(std::move(declared)), given_(std::move(given)), files_(files) {
  for (const Option& option : declared_) {
    const bool is_flag = option.kind == Option::Kind::flag;
    if (!option.fallback.empty() && (is_flag || option.kind == Option::Kind::file))
      throw std::logic_error(fmt::format("{} is a flag or a file, and takes no fallback", flag_for(option)));
    if (is_flag && typed(option.name) == "false") given_.erase(option.name);
  }
  for (const Option& option : declared_) {
    for (const std::string& other : option.excludes) {
      if (has(option.name) && has(other)) {
        throw InputError(
            fmt::format("give {} or {}, not both", flag_for(declaration(other)), flag_for(option)));
      }
    }
  }
}

const Option& Options::declaration(std::string_view name) const {
  const auto found = std::find_if(declared_.begin(), declared_.end(),
                                  [&](const Option& option) { return option.name == name; });
  if (found == declared_.end()) throw std::logic_error(fmt::format("the option {} is not declared", name));
  return *found;
}

const std::string& Options::typed(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? declaration(name).fallback : found->second.back();
}

void Options::refuse(std::string_view name, std::string_view why) const {
  const auto found = given_.find(name);
  const std::string value = found == given_.end() ? typed(name) : boost::join(found->second, " ");
  throw InputError(fmt::format("{}: \"{}\" {}", flag_for(declaration(name)), value, why));
}

void Options::give(std::string_view name, std::string text) {
  forget(name);
  given_[std::string(name)] = {std::move(text)};
}

void Options::forget(std::string_view name) {
  given_.erase(std::string(name));
  resolved_.erase(std::string(name));
}

void Options::set(std::string_view name, Value value) {
  if (declaration(name).role != Option::Role::shorthand) resolved_[std::string(name)] = std::move(value);
}

void Options::set_input_hash(std::string_view name, u64 hash) { input_hashes_[std::string(name)] = hash; }

bool Options::flag(std::string_view name) {
  if (!has(name)) return false;
  if (typed(name) != "true") refuse(name, "is neither true nor false");
  set(name, true);
  return true;
}

u64 Options::count(std::string_view name, u64 least, u64 most) {
  const std::optional<WholeNumber> number = parse_whole(typed(name));
  if (!number || number->negative || number->size < least || number->size > most) {
    refuse(name, fmt::format("is not a whole number from {} to {}{}", least, most,
                             number ? "" : "; write it like 1000000, 1e6, 2^32 or 0x100"));
  }
  set(name, number->size);
  return number->size;
}

i64 Options::integer(std::string_view name, i64 least, i64 most) {
  const std::optional<i64> number = parse_integer(typed(name));
  if (!number || *number < least || *number > most) {
    refuse(name, fmt::format("is not a whole number from {} to {}", least, most));
  }
  set(name, *number);
  return *number;
}

u64 Options::seed(std::string_view name) {
  const std::optional<WholeNumber> number = parse_whole(typed(name));
  if (!number || (number->negative && number->size > u64{1} << 63))
    refuse(name, "is not a 64-bit whole number");
  const u64 bits = number->negative ? -number->size : number->size;
  set(name, bits);
  return bits;
}

std::vector<std::string> Options::words(std::string_view name) const {
  const auto found = given_.find(name);
  const std::string joined = found == given_.end() ? typed(name) : boost::join(found->second, " ");
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(joined), boost::is_any_of(", "), boost::token_compress_on);
  return words;
}

std::vector<i64> Options::integers(std::string_view name) {
  std::vector<i64> numbers;
  std::vector<std::string> texts;
  for (const std::string& word : words(name)) {
    const std::optional<i64> number = parse_integer(word);
    if (!number) refuse(name, fmt::format("has \"{}\" where a whole number belongs", word));
    numbers.push_back(*number);
    texts.push_back(std::to_string(*number));
  }
  set(name, texts);
  return numbers;
}

double Options::real(std::string_view name, double least, double most) {
  const std::optional<double> number = CellNumber(typed(name)).read('.');
  if (!number || *number < least || *number > most)
    refuse(name, fmt::format("is not a number from {:g} to {:g}", least, most));
  set(name, *number);
  return *number;
}

std::vector<double> Options::reals(std::string_view name, double least, double most) {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  for (const std::string& word : words(name)) {
    const std::optional<double> number = CellNumber(word).read('.');
    if (!number || *number < least || *number > most)
      refuse(name, fmt::format("is not a list of numbers from {:g} to {:g}", least, most));
    numbers.push_back(*number);
    texts.push_back(fmt::format("{}", *number));
  }
  set(name, texts);
  return numbers;
}

i64 Options::date(std::string_view name) {
  const Date date = parse_date(typed(name));
  if (!date.fault.empty()) refuse(name, date.fault);
  set(name, iso_text({date.moment.days}));
  return date.moment.days;
}

std::vector<std::string> Options::some_of(std::string_view name, const std::vector<std::string>& choices) {
  const std::vector<std::string> asked = words(name);
  const auto is_in = [](const std::vector<std::string>& list, const std::string& word) {
    return std::find(list.begin(), list.end(), word) != list.end();
  };
  for (const std::string& word : asked) {
    if (word != "all" && !is_in(choices, word))
      refuse(name, fmt::format("names {}, which is not one of: all, {}", word, boost::join(choices, ", ")));
  }
  std::vector<std::string> chosen = choices;
  std::erase_if(chosen,
                [&](const std::string& choice) { return !is_in(asked, choice) && !is_in(asked, "all"); });
  set(name, chosen);
  return chosen;
}

double Options::duration(std::string_view name) {
  const std::optional<double> seconds = parse_duration(typed(name));
  if (!seconds || *seconds <= 0)
    refuse(name, "is not a time above zero with its unit; write it like 30s, 10m, 4h, 2d or 1:30:00");
  // The shortest digits that read back the same, without the exponent that a time cannot have.
  std::array<char, 512> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), *seconds, std::chars_format::fixed).ptr;
  set(name, std::string(digits.data(), end) + "s");
  return *seconds;
}

std::string Options::choice(std::string_view name, const std::vector<std::string>& choices) {
  std::string word = boost::to_lower_copy(typed(name));
  if (std::find(choices.begin(), choices.end(), word) == choices.end()) {
    refuse(name, fmt::format("is not one of: {}", boost::join(choices, ", ")));
  }
  set(name, word);
  return word;
}

std::string Options::text(std::string_view name) {
  set(name, typed(name));
  return typed(name);
}

std::vector<std::string> Options::list(std::string_view name) {
  std::vector<std::string> values;
  if (const auto found = given_.find(name); found != given_.end()) {
    values = found->second;
  } else if (!typed(name).empty()) {
    boost::split(values, typed(name), boost::is_any_of(" "), boost::token_compress_on);
  }
  if (!values.empty()) set(name, values);
  return values;
}

const InputFile& Options::file(std::string_view name) const {
  const auto found = files_.find(name);
  if (found == files_.end()) throw InputError(fmt::format("{} is required", flag_for(declaration(name))));
  return found->second;
}

u64 Options::count_or_product(std::string_view total, std::string_view left, std::string_view right,
                              u64 least, u64 most) {
  if (has(total)) return count(total, least, most);
  u64 product = 0;
  if (__builtin_mul_overflow(count(left, 1, most), count(right, 1, most), &product) || product < least ||
      product > most) {
    throw InputError(fmt::format("{} times {} must be from {} to {}", flag_for(declaration(left)),
                                 flag_for(declaration(right)), least, most));
  }
  set(total, product);
  return product;
}

}  // namespace furrow
