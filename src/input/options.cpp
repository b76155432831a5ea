#include "furrow/options.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>

#include "furrow/error.hpp"
#include "input/numbers.hpp"

namespace furrow {

std::string flag_for(const Option& option) {
  return option.name.size() == 1 && option.name[0] == option.letter ? "-" + option.name : "--" + option.name;
}

Options::Options(std::vector<Option> declared, Given given, const Files& files)
    : declared_(std::move(declared)), given_(std::move(given)), files_(files) {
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

void Options::set(std::string_view name, Value value) {
  if (declaration(name).role != Option::Role::shorthand) resolved_[std::string(name)] = std::move(value);
}

void Options::set_input_hash(std::string_view name, u64 hash) { input_hashes_[std::string(name)] = hash; }

bool Options::flag(std::string_view name) {
  if (!has(name) || typed(name) == "false") return false;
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

double Options::duration(std::string_view name) {
  const std::optional<double> seconds = parse_duration(typed(name));
  if (!seconds || *seconds <= 0)
    refuse(name, "is not a time above zero; write it like 30s, 10m, 4h, 2d or 1:30:00");
  set(name, fmt::format("{:f}s", *seconds));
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
  const auto found = given_.find(name);
  if (found == given_.end()) return {};
  set(name, found->second);
  return found->second;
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
