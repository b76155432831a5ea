#pragma once

#include <nlohmann/json.hpp>

#include "furrow/value.hpp"

namespace furrow {

using Json = nlohmann::ordered_json;

inline Json json_of(const Value& value) {
  return std::visit(
      []<class T>(const T& held) -> Json {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return nullptr;
        } else if constexpr (std::is_same_v<T, u64>) {
          return std::to_string(held);
        } else {
          return held;
        }
      },
      value);
}

inline Json json_of(const Fields& fields) {
  Json object = Json::object();
  for (const auto& [name, value] : fields) object[name] = json_of(value);
  return object;
}

/// The inverse of json_of for a u64.
inline u64 count_in(const Json& json) { return std::stoull(json.get<std::string>()); }

/// A string without its quotes, and anything else as JSON.
inline std::string text_in(const Json& json) {
  return json.is_string() ? json.get<std::string>() : json.dump();
}

/// A path need not be UTF-8, which JSON requires.
inline std::string file_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace furrow
