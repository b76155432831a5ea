// The options that say how a table was saved.
#include <algorithm>

#include "furrow/table.hpp"
#include "input/dates.hpp"

namespace furrow {

std::vector<Option> table_options() {
  constexpr Option::Role reading = Option::Role::reading;
  return {{.name = "encoding",
           .placeholder = "NAME",
           .help = "Of a file that is not UTF-8, such as windows-1252 or utf-16",
           .role = reading},
          {.name = "decimal-mark",
           .placeholder = "point|comma",
           .help = "For a table that does not show whether 1.234 is over a thousand",
           .role = reading},
          {.name = "date-order",
           .placeholder = "dmy|mdy",
           .help = "For a table that does not show whether 01/02/2027 is in January",
           .role = reading}};
}

TableFormat table_format(Options& options) {
  // A job's own option of the same name means something else.
  std::vector<Option> ours = table_options();
  const std::size_t lacking = std::erase_if(ours, [&](const Option& option) {
    return std::ranges::none_of(options.declarations(), [&](const Option& declared) {
      return declared.name == option.name && declared.help == option.help;
    });
  });
  const auto given = [&](std::string_view name) {
    return options.has(name) && std::ranges::find(ours, name, &Option::name) != ours.end();
  };

  TableFormat format{.has_options = lacking == 0};
  if (given("encoding")) format.encoding = options.text("encoding");
  if (given("decimal-mark"))
    format.decimal_mark = options.choice("decimal-mark", {"point", "comma"}) == "point" ? '.' : ',';
  if (given("date-order")) {
    format.date_order =
        options.choice("date-order", {"dmy", "mdy"}) == "dmy" ? DateOrder::day_first : DateOrder::month_first;
  }
  return format;
}

Moment moment_of(Options& options, std::string_view name, const TableFormat& format) {
  const Date date = parse_date(options.text(name), format.date_order);
  if (!date.fault.empty()) options.refuse(name, date.fault);
  options.set(name, iso_text(date.moment));
  return date.moment;
}

}  // namespace furrow
