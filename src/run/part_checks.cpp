#include "run/part_checks.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include "furrow/parallel.hpp"
#include "run/outputs.hpp"

namespace furrow {
namespace {

/// In the job's own columns, if its rows are its records.
std::string describe_record(const Record& record, const Task& task) {
  const std::vector<u64> blank(task.layout.words());
  const auto first_rows = [&](std::span<const Record> records) {
    return first_rows_of(*task.job, task.layout.totals(blank, records), 1);
  };
  std::vector<std::string> cells;
  if (first_rows({}).empty()) {
    const std::vector<std::string> columns = task.job->columns();
    for (const std::vector<Value>& row : first_rows({&record, 1})) {
      for (std::size_t place = 0; place < lesser(row.size(), columns.size()); ++place)
        cells.push_back(fmt::format("{} {}", columns[place], text_of(row[place])));
    }
  }
  return cells.empty() ? fmt::format("the record {}", fmt::join(record.items, " "))
                       : fmt::format("{}", fmt::join(cells, ", "));
}

/// The units that several parts have done.
RangeSet overlap_of(std::span<const RangeSet> done) {
  RangeSet covered;
  RangeSet overlap;
  for (const RangeSet& own : done) {
    overlap = overlap | (covered & own);
    covered = covered | own;
  }
  return overlap;
}

/// A list that is full says nothing of the records after its end.
bool lacks(const StoredWork& work, const Record& record, u64 max_records) {
  const auto place = std::lower_bound(work.records.begin(), work.records.end(), record);
  return static_cast<u64>(place - work.records.begin()) < max_records &&
         (place == work.records.end() || record < *place);
}

void check_records(std::span<const PartWork> parts, std::span<const std::string> names, const Task& task,
                   const RecordCheck& unit_of) {
  const Layout& layout = task.layout;
  std::vector<RangeSet> done;
  for (const PartWork& part : parts) done.push_back(part.work.done(layout));
  const RangeSet overlap = overlap_of(done);

  const auto check_all = [&](const std::function<void(std::size_t part, const Record&)>& check) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const std::vector<Record>& records = parts[part].work.records;
      for_each_block(records.size(), [&](u64 begin, u64 end) {
        for (const Record& record : std::span(records).subspan(begin, end - begin)) check(part, record);
      });
    }
  };
  check_all([&](std::size_t part, const Record& record) {
    if (unit_of(record)) return;
    throw InputError(
        fmt::format("{} lists a false match ({}). Leave it out, and have its share computed again",
                    names[part], describe_record(record, task)));
  });
  if (overlap.empty()) return;
  check_all([&](std::size_t part, const Record& record) {
    const Unit unit = unit_of(record).value();
    const u64 number = layout.units_of(unit.group).begin + unit.index;
    if (!overlap.contains({number, number + 1})) return;
    for (std::size_t other = 0; other < parts.size(); ++other) {
      if (!done[other].contains({number, number + 1}) ||
          !lacks(parts[other].work, record, layout.shape().max_records))
        continue;
      throw InputError(fmt::format(
          "{0} and {1} disagree: {0} lists a true match ({2}), which {1} has missed. Leave {1} out",
          names[part], names[other], describe_record(record, task)));
    }
  });
}

}  // namespace

void check_parts(std::span<const PartWork> parts, std::span<const std::string> names, const Task& task) {
  if (const RecordCheck unit_of = task.job->record_check()) check_records(parts, names, task, unit_of);
  if (const std::optional<Disagreement> found = find_disagreement(parts)) {
    throw InputError(
        fmt::format("{} and {} disagree: they have other tallies for the same units of {} {}. One is wrong; "
                    "leave both out, or the one that you doubt",
                    names[found->first], names[found->second],
                    task.layout.shape().groups_are_rows ? "row" : "group", found->group + 1));
  }
}

}  // namespace furrow
