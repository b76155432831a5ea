// The part of Options that keeps a job's tables and arrays, and brings them to a device.
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "furrow/error.hpp"
#include "furrow/hash.hpp"
#include "furrow/launch.hpp"
#include "furrow/table.hpp"

namespace furrow {
namespace {

/// Among the job's inputs, where no option can have this name.
constexpr std::string_view arrays_name = "options.array";

double unrounded_number(const Row& row, const std::string& column) {
  const double number = row.number(column);
  if (std::fabs(number) < 0x1p53 || row.text(column).find_first_of("eE%") != std::string_view::npos)
    return number;
  std::string digits(row.text(column));
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  const std::string held = fmt::format("{:.0f}", std::fabs(number));
  if (!digits.substr(digits.find_first_not_of('0')).starts_with(held)) {
    row.refuse(column,
               fmt::format("would be rounded to {:.0f}; read the column with options.integer_table, or "
                           "write it as {:e} if its last digits do not matter",
                           number, number));
  }
  return number;
}

}  // namespace

Options Options::on(Device& device) const {
  Options copy = *this;
  copy.device_ = &device;
  return copy;
}

u64 Options::whole_rows(u64 values, u64 columns) {
  if (columns == 0 || values % columns != 0)
    throw std::logic_error(fmt::format("options.matrix: {} values do not fill rows of {}", values, columns));
  set_input_hash(arrays_name, Hash().add(input_hashes_[std::string(arrays_name)]).add(columns).value());
  return values / columns;
}

Options::Kept Options::keep(std::span<const std::byte> bytes) {
  const auto blocks = std::make_shared<std::vector<Block>>(blocks_for(bytes.size(), sizeof(Block)));
  auto* const first = reinterpret_cast<std::byte*>(blocks->data());
  std::copy(bytes.begin(), bytes.end(), first);
  return {blocks, {first, bytes.size()}};
}

std::span<const std::byte> Options::for_kernels(const Kept& kept) const {
  if (device_ == nullptr || kept.bytes.empty()) return kept.bytes;
  return {device_->upload(kept.bytes), kept.bytes.size()};
}

std::span<const std::byte> Options::table_bytes(std::string_view name,
                                                const std::vector<std::string>& columns, Cells cells) {
  std::pair key(columns, cells);
  key.first.emplace_back(name);
  if (device_ != nullptr || tables_.contains(key)) return for_kernels(tables_.at(key));

  std::vector<Column> wanted;
  wanted.reserve(columns.size());
  for (const std::string& column : columns)
    wanted.push_back({.name = column, .required = true, .numeric = true});
  // Other columns of the same file may have been hashed before.
  Hash hash;
  hash.add(input_hashes_[std::string(name)]);
  std::vector<u64> words;
  const auto read = [&](const Row& row) {
    for (const std::string& column : columns) {
      if (cells == Cells::integers) {
        hash.add(words.emplace_back(static_cast<u64>(row.integer(column))));
      } else {
        hash.add(bits_as<double>(words.emplace_back(bits_as<u64>(unrounded_number(row, column)))));
      }
    }
  };
  read_table(file(name), wanted, {}, read, {.format = table_format(*this)});
  set_input_hash(name, hash.value());
  return (tables_[key] = keep(std::as_bytes(std::span(words)))).bytes;
}

std::span<const std::byte> Options::array_bytes(const Kept& copy) {
  const u64 content =
      Hash()
          .add(std::string_view(reinterpret_cast<const char*>(copy.bytes.data()), copy.bytes.size()))
          .value();
  if (device_ == nullptr) {
    set_input_hash(arrays_name, Hash().add(input_hashes_[std::string(arrays_name)]).add(content).value());
    arrays_.emplace(content, copy);
  } else if (!arrays_.contains(content)) {
    throw std::logic_error(
        "options.array got other values for a device than when the job was made; give it the same ones each "
        "time, and leave no padding between the members of a struct");
  }
  return for_kernels(arrays_.at(content));
}

}  // namespace furrow
