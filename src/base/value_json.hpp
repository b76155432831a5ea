// Values back from JSON.
#pragma once

#include "base/json.hpp"

namespace furrow {

/// The inverse of json_of, but that a u64 stays the text of its digits.
inline Fields fields_in(const Json& object) {
  Fields fields;
  if (!object.is_object()) return fields;
  for (const auto& item : object.items()) {
    const Json& json = item.value();
    Value& value = fields.emplace_back(item.key(), Value()).second;
    if (json.is_boolean()) value = json.get<bool>();
    if (json.is_number_integer()) value = json.get<i64>();
    if (json.is_number_float()) value = json.get<double>();
    if (json.is_string()) value = json.get<std::string>();
    if (json.is_array()) value = json.get<std::vector<std::string>>();
  }
  return fields;
}

}  // namespace furrow

/// For messages between ranks: the number of its type, and then the value.
template <>
struct nlohmann::adl_serializer<furrow::Value> {
  static void to_json(json& pair, const furrow::Value& value) {
    pair = json::array({value.index()});
    std::visit(
        [&]<class T>(const T& held) {
          if constexpr (!std::is_same_v<T, std::monostate>) pair.push_back(held);
        },
        value);
  }

  template <std::size_t Index = 1>
  static void from_json(const json& pair, furrow::Value& value) {
    if constexpr (Index < std::variant_size_v<furrow::Value>) {
      if (pair.at(0) != Index) return from_json<Index + 1>(pair, value);
      value.emplace<Index>(pair.at(1).get<std::variant_alternative_t<Index, furrow::Value>>());
    }
  }
};
