#include "forms/sweep.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/format.hpp"
#include "furrow/kernels/form_launch.hpp"
#include "report/results_csv.hpp"

namespace furrow::forms {
namespace {

[[noreturn]] void refuse_sweep(const std::string& why) { throw InputError("--sweep: " + printable(why)); }

Sweep::Axis axis_in(const std::string& word, const std::vector<std::string>& sweepable) {
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos)
    refuse_sweep(fmt::format("\"{:.80}\" has no values; write it like NAME=0.5,1,2", word));
  const auto dashed = [](const std::string& name) { return boost::replace_all_copy(name, "_", "-"); };
  const auto name = std::ranges::find(sweepable, dashed(word.substr(0, equals)), dashed);
  if (name == sweepable.end()) {
    refuse_sweep(
        fmt::format("\"{:.80}\" is not an option that can be swept; {}", word.substr(0, equals),
                    sweepable.empty() ? "this job has none" : "those are " + boost::join(sweepable, ", ")));
  }
  Sweep::Axis axis{*name, {}};
  boost::split(axis.texts, word.substr(equals + 1), boost::is_any_of(","));
  if (std::ranges::count(axis.texts, "") != 0)
    refuse_sweep(fmt::format("\"{:.80}\" has an empty value; write it like {}=0.5,1,2", word, *name));
  return axis;
}

}  // namespace

Sweep::Sweep(Options& options, const std::vector<std::string>& sweepable) {
  for (const std::string& word : options.list("sweep")) {
    Axis axis = axis_in(word, sweepable);
    if (options.has(axis.name) || std::ranges::count(axes_, axis.name, &Axis::name) != 0)
      refuse_sweep(fmt::format("{} is given twice; give it once, as an option or in the sweep", axis.name));
    if ((points_ *= axis.texts.size()) > detail::FaultCause::most_groups)
      refuse_sweep(
          fmt::format("it has over {} points; split it into several runs", detail::FaultCause::most_groups));
    axes_.push_back(std::move(axis));
  }
}

std::size_t Sweep::place_of(u64 point, std::size_t axis) const {
  for (std::size_t later = axis + 1; later < axes_.size(); ++later) point /= axes_[later].texts.size();
  return point % axes_[axis].texts.size();
}

void Sweep::for_each_point(Options& options, const std::function<void()>& read) const {
  for (u64 point = 0; point < points_; ++point) {
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      options.give(axes_[axis].name, axes_[axis].texts[place_of(point, axis)]);
    read();
  }
  for (const Axis& axis : axes_) options.forget(axis.name);
}

void Sweep::read_points(Options& options, const std::function<void()>& read) {
  for (Axis& axis : axes_) axis.values.assign(axis.texts.begin(), axis.texts.end());
  u64 point = 0;
  for_each_point(options, [&] {
    read();
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const auto found = options.resolved().find(axes_[axis].name);
      if (found == options.resolved().end()) continue;
      // A list's items would be taken for the sweep's own.
      const auto* list = std::get_if<std::vector<std::string>>(&found->second);
      axes_[axis].values[place_of(point, axis)] =
          list != nullptr ? Value(boost::join(*list, " ")) : found->second;
    }
    ++point;
  });
  std::vector<std::string> words;
  for (const Axis& axis : axes_) {
    std::vector<std::string> texts;
    texts.reserve(axis.values.size());
    for (const Value& value : axis.values) texts.push_back(text_of(value));
    words.push_back(axis.name + "=" + boost::join(texts, ","));
  }
  if (!words.empty()) options.set("sweep", words);
}

std::vector<std::string> Sweep::columns(const std::vector<std::string>& rest) const {
  std::vector<std::string> names;
  names.reserve(axes_.size() + rest.size());
  for (const Axis& axis : axes_)
    names.push_back(std::ranges::count(rest, axis.name) != 0 ? "swept_" + axis.name : axis.name);
  names.insert(names.end(), rest.begin(), rest.end());
  return names;
}

std::vector<Value> Sweep::row(u64 point, std::initializer_list<Value> rest) const {
  std::vector<Value> cells;
  cells.reserve(axes_.size() + rest.size());
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    cells.push_back(axes_[axis].values[place_of(point, axis)]);
  cells.insert(cells.end(), rest);
  return cells;
}

std::string Sweep::describe(u64 point, std::size_t left_out) const {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (axis != left_out)
      parts.push_back(
          fmt::format("{} = {}", axes_[axis].name, text_of(axes_[axis].values[place_of(point, axis)])));
  }
  return boost::join(parts, ", ");
}

}  // namespace furrow::forms
