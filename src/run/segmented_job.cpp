#include "run/segmented_job.hpp"

#include "work/tally_list.hpp"

namespace furrow {
namespace {

class SegmentedJob final : public Job {
 public:
  SegmentedJob(std::shared_ptr<const Job> whole, std::vector<std::shared_ptr<const Job>> segments)
      : whole_(std::move(whole)), segments_(std::move(segments)), layout_(whole_->shape()) {}

  [[nodiscard]] Shape shape() const override {
    Shape shape = layout_.shape();
    shape.groups_are_rows = false;
    shape.unit_cost = {};
    shape.items_before = {};
    for (const auto& segment : segments_) {
      const Layout own(segment->shape());
      if (shape.staged || own.groups() != layout_.groups() || own.words() != layout_.words())
        throw std::logic_error(
            "Growth::additions must have the whole job's groups and tallies, and no stages");
      for (u64 group = 0; group < own.groups(); ++group) {
        shape.group_units.push_back(own.units_of(group).size());
        shape.group_words.push_back(static_cast<u32>(own.words_of(group)));
      }
    }
    return shape;
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    std::vector<Kernel> kernels;
    kernels.reserve(segments_.size());
    for (const auto& segment : segments_) kernels.push_back(segment->load(device));
    return [kernels, groups = layout_.groups()](const Launch& launch) {
      for (const Piece& piece : launch.pieces()) {
        kernels[piece.first.group / groups](launch.over({piece.first.group % groups, piece.first.index},
                                                        piece.units, launch.tallies + piece.words_before));
      }
    };
  }

  [[nodiscard]] RecordCheck record_check() const override {
    const RecordCheck whole = whole_->record_check();
    if (!whole) return {};
    std::vector<RecordCheck> checks;
    checks.reserve(segments_.size());
    for (const auto& segment : segments_) checks.push_back(segment->record_check());
    return [whole, checks, groups = layout_.groups()](const Record& record) -> std::optional<Unit> {
      // The segments of a stranger's part may be of any job.
      if (!whole(record)) return std::nullopt;
      for (std::size_t segment = 0; segment < checks.size(); ++segment) {
        if (const std::optional<Unit> unit = checks[segment](record))
          return Unit{segment * groups + unit->group, unit->index};
      }
      return std::nullopt;
    };
  }

  [[nodiscard]] std::vector<double> basis() const override { return whole_->basis(); }
  [[nodiscard]] std::vector<std::string> columns() const override { return whole_->columns(); }
  [[nodiscard]] Fields notes() const override { return whole_->notes(); }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    return whole_->summarise(Sum(*this, totals).totals);
  }
  void tabulate(const Totals& totals, const RowWriter& write) const override {
    whole_->tabulate(Sum(*this, totals).totals, write);
  }
  void write_file(std::string_view name, const Totals& totals, const TextWriter& write) const override {
    whole_->write_file(name, Sum(*this, totals).totals, write);
  }
  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    return whole_->exhibits(Sum(*this, totals).totals);
  }
  [[nodiscard]] std::optional<Display> display(const Totals& totals) const override {
    return whole_->display(Sum(*this, totals).totals);
  }
  [[nodiscard]] bool passed(const Totals& totals) const override {
    return whole_->passed(Sum(*this, totals).totals);
  }

 private:
  /// Over the segments.
  struct Sum {
    Sum(const SegmentedJob& job, const Totals& apart)
        : words(job.layout_.words()), totals(job.layout_.totals(words, apart.records)) {
      for (std::size_t segment = 0; segment < job.segments_.size(); ++segment)
        add_words(apart.tallies.subspan(segment * words.size(), words.size()), words.data());
    }

    std::vector<u64> words;
    Totals totals;
  };

  std::shared_ptr<const Job> whole_;
  std::vector<std::shared_ptr<const Job>> segments_;
  Layout layout_;  // The whole job's.
};

}  // namespace

std::shared_ptr<const Job> segmented_job(std::shared_ptr<const Job> whole,
                                         std::vector<std::shared_ptr<const Job>> segments) {
  return std::make_shared<SegmentedJob>(std::move(whole), std::move(segments));
}

}  // namespace furrow
