// The market's names that have no spot and that no row uses. They may be misspelt, and so lose a dividend.
#pragma once

#include "price/book/quotes.hpp"

namespace furrow::jobs::price {

/// The names that a book's rows use, by their keys.
using UsedNames = std::map<std::string, std::string>;

/// The first of them. Throws an InputError for those that are nearly a name in use.
std::vector<std::string> unused_names(const Quotes& quotes, const UsedNames& used);

}  // namespace furrow::jobs::price
