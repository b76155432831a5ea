#include "input/text.hpp"

#include <iconv.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "furrow/error.hpp"
#include "furrow/parallel.hpp"

namespace furrow {
namespace {

constexpr std::size_t longest_character = 4;
constexpr u64 checked_block_bytes = 1 << 18;

/// `good` is the text before the fault.
[[noreturn]] void refuse_bytes(const InputFile& file, const TableFormat& format, std::string_view good) {
  throw InputError(fmt::format(
      "{} line {} is not {} text; {}save it as \"CSV UTF-8\". Unpack a compressed file, and save a workbook "
      "as CSV",
      file.name, std::count(good.begin(), good.end(), '\n') + 1,
      format.encoding.empty() ? "UTF-8" : format.encoding,
      format.has_options ? "name its encoding, as in --encoding windows-1252 or --encoding utf-16, or "
                         : ""));
}

std::string converted(const InputFile& file, const TableFormat& format) {
  // After a slash, iconv takes orders to drop or replace what it cannot read.
  const bool is_name = format.encoding.find('/') == std::string::npos;
  iconv_t none = reinterpret_cast<iconv_t>(-1);
  iconv_t converter = is_name ? iconv_open("UTF-8", format.encoding.c_str()) : none;
  if (converter == none) {
    throw InputError(
        fmt::format("--encoding: \"{}\" is not an encoding that `iconv --list` shows", format.encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);

  std::string text(longest_character * file.bytes.size(), '\0');
  char* from = const_cast<char*>(file.bytes.data());
  char* to = text.data();
  std::size_t unread = file.bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  text.resize(text.size() - room);
  if (unread > 0) refuse_bytes(file, format, text);
  return text;
}

/// Up to the first byte that is zero or no part of a UTF-8 character.
std::string_view valid_start(std::string_view text) {
  namespace utf = boost::locale::utf;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    const char* const start = at;
    const utf::code_point code = utf::utf_traits<char>::decode(at, end);
    if (code == 0 || code == utf::illegal || code == utf::incomplete) return {text.data(), start};
  }
  return text;
}

/// The first place from `at` on that is not inside a character.
std::size_t next_character(std::string_view text, std::size_t at) {
  const std::size_t last = std::min(text.size(), at + longest_character - 1);
  while (at < last && boost::locale::utf::utf_traits<char>::is_trail(text[at])) ++at;
  return at;
}

}  // namespace

std::string_view text_of(const InputFile& file, const TableFormat& format, std::string& storage) {
  const std::string_view text = format.encoding.empty() ? file.bytes : storage = converted(file, format);
  const auto check = [&](u64 begin, u64 end) {
    const std::size_t first = begin == 0 ? 0 : next_character(text, begin);
    const std::string_view block = text.substr(first, next_character(text, end) - first);
    if (const std::string_view good = valid_start(block); good.size() < block.size())
      refuse_bytes(file, format, text.substr(0, first + good.size()));
  };
  for_each_block(text.size(), check, checked_block_bytes);
  constexpr std::string_view byte_order_mark = "\ufeff";
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::string decode_text(const InputFile& file, const TableFormat& format) {
  std::string storage;
  return std::string(text_of(file, format, storage));
}

}  // namespace furrow
