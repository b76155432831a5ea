// Text between Python and the runner. A path, or a cell that a message quotes, need not be UTF-8.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/vector.h>

#include "furrow/options.hpp"

namespace furrow::binding {

namespace nb = nanobind;

/// Of a str or a bytes.
inline std::string text_from(nb::handle value) {
  const auto bytes = nb::cast<nb::bytes>(
      nb::isinstance<nb::str>(value) ? value.attr("encode")("utf-8", "surrogateescape") : nb::borrow(value));
  return {bytes.c_str(), bytes.size()};
}

inline std::vector<std::string> texts_from(nb::handle values) {
  std::vector<std::string> texts;
  for (const nb::handle value : values) texts.push_back(text_from(value));
  return texts;
}

inline Options::Given given_from(const nb::dict& options) {
  Options::Given given;
  for (const auto [name, values] : options) given[text_from(name)] = texts_from(values);
  return given;
}

inline nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

inline nb::object str_of(std::string_view text) {
  return bytes_of(text).attr("decode")("utf-8", "surrogateescape");
}

inline nb::list strs_of(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(str_of(text));
  return list;
}

}  // namespace furrow::binding
