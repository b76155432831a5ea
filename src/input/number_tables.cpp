// The part of Options that reads a job's tables of numbers, and brings them to a device.
#include <spdlog/fmt/fmt.h>

#include "furrow/error.hpp"
#include "furrow/hash.hpp"
#include "furrow/launch.hpp"
#include "furrow/table.hpp"

namespace furrow {

Options Options::on(Device& device) const {
  Options copy = *this;
  copy.device_ = &device;
  return copy;
}

std::span<const double> Options::numbers_in(std::string_view name, const std::vector<std::string>& columns) {
  std::vector<std::string> key = columns;
  key.emplace_back(name);
  if (device_ != nullptr) {
    const std::vector<double>& numbers = *tables_.at(key);
    return {device_->upload<double>(numbers), numbers.size()};
  }
  if (const auto read = tables_.find(key); read != tables_.end()) return *read->second;

  std::vector<Column> wanted;
  wanted.reserve(columns.size());
  for (const std::string& column : columns)
    wanted.push_back({.name = column, .required = true, .numeric = true});
  auto numbers = std::make_shared<std::vector<double>>();
  read_table(file(name), wanted, {}, [&](const Row& row) {
    for (const std::string& column : columns) numbers->push_back(row.number(column));
  });
  if (numbers->empty()) throw InputError(fmt::format("{} has no rows", file(name).name));

  // Other columns of the same file may have been hashed before.
  Hash hash;
  hash.add(input_hashes_[std::string(name)]);
  for (const double number : *numbers) hash.add(number);
  set_input_hash(name, hash.value());
  return *(tables_[key] = numbers);
}

}  // namespace furrow
