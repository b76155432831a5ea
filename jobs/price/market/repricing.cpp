#include "price/market/repricing.hpp"

#include "price/market/black.hpp"
#include "price/market/quote_names.hpp"

namespace furrow::jobs::price {
namespace {

/// Two quotes that are rounded to a tenth of a vol point may contradict each other by two thirds of this.
constexpr double most_vol_missed = 0.0015;
/// On top of that, as a share of the forward for each unit of deviation. At the forward it is 0.05% of the
/// vol.
constexpr double most_value_missed = 2e-4;
constexpr std::size_t most_misses_named = 3;

/// Dupire's forward equation for the puts of every strike, on a forward of 1.
class ForwardPuts {
 public:
  explicit ForwardPuts(const SmileMesh& mesh)
      : mesh_(mesh), down_(mesh.size()), up_(mesh.size()), rows_(mesh.size()) {
    for (const double node : mesh.nodes()) strikes_.push_back(exp(node));
    for (const double strike : strikes_) puts_.push_back(greater(strike - 1, 0.0));
    for (std::size_t node = 1; node + 1 < mesh.size(); ++node) {
      const double below = 1 - strikes_[node - 1] / strikes_[node];
      const double above = strikes_[node + 1] / strikes_[node] - 1;
      down_[node] = 1 / (below * (below + above));
      up_[node] = 1 / (above * (below + above));
    }
  }

  /// Two implicit stages with one matrix: of second order, and it damps the payoff's kink (Alexander, 1977).
  void advance(const VolRow& vols, double time) {
    constexpr double stage = 0.2928932188134524;  // 1 - 1/√2
    for (std::size_t node = 1; node + 1 < rows_.size(); ++node) {
      const double vol = vols.vol(mesh_.nodes()[node]);
      const double down = stage * time * vol * vol * down_[node];
      const double up = stage * time * vol * vol * up_[node];
      const double inverse = 1 / (1 + down + up - down * rows_[node - 1].up);
      rows_[node] = {down * inverse, inverse, up * inverse};
    }
    staged_ = puts_;
    solve(staged_);
    for (std::size_t node = 0; node < puts_.size(); ++node)
      puts_[node] += (1 / stage - 1) * (staged_[node] - puts_[node]);
    solve(puts_);
  }

  [[nodiscard]] double time_value_at(double moneyness) const {
    const SmileMesh::Stencil<4> cubic = mesh_.cubic_at(moneyness);
    double value = 0;
    for (std::size_t at = 0, node = cubic.first; at < 4; ++at, ++node)
      value += cubic.weights[at] * (puts_[node] - (moneyness < 0 ? 0 : strikes_[node] - 1));
    return value;
  }

 private:
  struct Eliminated {
    double down;
    double own;
    double up;
  };

  void solve(std::vector<double>& values) const {
    for (std::size_t node = 1; node + 1 < values.size(); ++node)
      values[node] = rows_[node].own * values[node] + rows_[node].down * values[node - 1];
    for (std::size_t node = values.size() - 1; node-- > 1;) values[node] += rows_[node].up * values[node + 1];
  }

  const SmileMesh& mesh_;
  std::vector<double> strikes_;
  std::vector<double> puts_;
  std::vector<double> staged_;
  std::vector<double> down_;
  std::vector<double> up_;
  std::vector<Eliminated> rows_;
};

}  // namespace

std::string missed_quotes(const Outlook& outlook, const LocalVols& table, const SmileMesh& mesh) {
  const std::vector<VolQuote> quotes = outlook.asset().surface->quotes(outlook.bump());
  ForwardPuts options(mesh);
  std::vector<std::pair<double, std::size_t>> misses;
  std::size_t place = 0;
  for (const LocalVols::Sheet& sheet : table.sheets) {
    if (place == quotes.size()) break;
    for (u32 row = 0; row < LocalVols::rows; ++row)
      options.advance(table.row_at(sheet.start_of(row)), sheet.start_of(row + 1) - sheet.start_of(row));
    const CashVols cash(outlook, sheet.end);
    for (; place < quotes.size() && quotes[place].maturity == sheet.end; ++place) {
      const double strike = quotes[place].strike / cash.forward();
      const double deviation = cash.black_deviation(strike, quotes[place].vol);
      const double doubt = deviation * lesser(most_vol_missed / quotes[place].vol, 0.5);
      const double value = mesh.covers(log(strike)) ? options.time_value_at(log(strike)) : 0;
      const double miss = greater(time_value(strike, deviation - doubt) - value,
                                  value - time_value(strike, deviation + doubt));
      if (!(miss <= most_value_missed * deviation)) misses.emplace_back(miss > 0 ? miss : HUGE_VAL, place);
    }
  }
  if (misses.empty()) return {};
  std::ranges::sort(misses, std::greater{});
  std::vector<std::size_t> worst;
  for (std::size_t at = 0; at < lesser(misses.size(), most_misses_named); ++at)
    worst.push_back(misses[at].second);
  std::ranges::sort(worst);
  const std::size_t others = misses.size() - worst.size();
  return fmt::format("no local vol reprices {}{} together with the quotes nearby",
                     named_quotes(quotes, worst), others == 0 ? "" : fmt::format(" or {} more", others));
}

}  // namespace furrow::jobs::price
