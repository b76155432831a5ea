#include "price/implicit/mesh.hpp"

namespace furrow::jobs::price::implicit {
namespace {

/// A price that has fallen by this logarithm is worth 1e-8 of the spot, and it rises so far with that chance.
constexpr double farthest_moneyness = 18;
/// In deviations. The edges matter only to paths that reach them and could still come back.
constexpr double reach = 5.5;
/// A narrower grid would leave its differences too few digits.
constexpr double least_deviation = 2e-4;

double inverse_sine(double x) { return log_of_moderate(x + sqrt(x * x + 1)); }

int cells_for(double way, double pace) { return static_cast<int>(way / pace) + 1; }

/// Over a row's life.
struct Vols {
  double usual;
  double high;     ///< Of the paths that go farthest.
  double top = 0;  ///< No path is likely ever to pass it. 0: the variance never moves.
};

Vols heston_vols(const Terms& terms, const Heston& model) {
  const double fall = model.kappa * terms.maturity;
  const double left = fall < 1e-4 ? 1 - fall / 2 : (1 - exp(-fall)) / fall;
  const double first = terms.vol * terms.vol;
  const double usual = sqrt(first * left + model.theta * (1 - left));
  if (model.xi + model.kappa == 0 || usual * terms.maturity == 0) return {usual, usual};

  // The variance's tail is exponential, with this scale, and it has a new try in each time of reversion.
  constexpr double rarity = 13;
  const double scale = model.xi * model.xi * terms.maturity * left / 2;
  const double tail = sqrt(scale * (rarity + log_of_moderate(1 + fall)));
  // The top line must lie above theta, so that the drift there is inwards.
  constexpr double margin = 1.15;
  const double base = sqrt(greater(first, fall > 0 ? model.theta : 0));
  constexpr double lasting = 0.4;  // A path keeps about this share of its highest vol over its life.
  return {usual, usual + lasting * tail / sqrt(sqrt(1 + fall)), margin * base + tail};
}

Vols table_vols(const Terms& terms, const LocalVols& table) {
  std::vector<double> times = table.changes_until(terms.maturity);
  times.push_back(terms.maturity);
  double usual = 0;
  double high = 0;
  double start = 0;
  for (const double end : times) {
    const VolRow row = table.row_at((start + end) / 2);
    const double middle = row.vol(0.0);
    const double highest = *std::max_element(row.vols, row.vols + VolRow::columns);
    usual += middle * middle * (end - start);
    high += highest * highest * (end - start);
    start = end;
  }
  return {sqrt(usual / greater(terms.maturity, tiny)), sqrt(high / greater(terms.maturity, tiny))};
}

/// By how much cash dividends magnify a move of the price over its forward. Infinite if they take nearly all.
double leverage_of(const Terms& terms, const Outlook& outlook) {
  constexpr double least_left = 0.06;
  double left = 1;
  for (const Point& dividend : outlook.asset().cash) {
    if (dividend.time > 0) left -= dividend.value * exp(-outlook.carried(dividend.time)) / terms.spot;
  }
  return left > least_left ? 1 / left : HUGE_VAL;
}

void place_columns(Mesh& mesh, const Terms& terms, const Outlook& outlook, Vols vols, double leverage) {
  const double root_years = sqrt(terms.maturity);
  const double deviation = greater(vols.usual * root_years, least_deviation);
  const double far_deviation = greater(vols.high * root_years, least_deviation);
  const double drift = std::fabs(outlook.asset().fx_covariance) * vols.high * terms.maturity;
  const double far = lesser(far_deviation * (reach + far_deviation / 2) + drift, farthest_moneyness);
  const double least = exp(-farthest_moneyness);
  const double below = -log_of_moderate(greater(1 - leverage * (1 - exp(-far)), least));
  const double above =
      lesser(log_of_moderate(1 + lesser(leverage, 1e3) * (exp(far) - 1)), farthest_moneyness);

  const double forward = greater(outlook.forward(terms.maturity), tiny);
  const double to_strike = std::fabs(log_of_moderate(greater(terms.strike, tiny) / forward));
  const double distance = lesser(to_strike, 3 * deviation);
  double width = 0.4 * sqrt(deviation * deviation + distance * distance);
  if (terms.exercises == Terms::american) {
    // Where the carry outruns the vol, an American's time value lies in a thin layer.
    const double layer = vols.usual * vols.usual / (std::fabs(outlook.carry_at(0)) + tiny);
    width = lesser(width, greater(layer / 2, width / 8));
  }
  mesh.column_width = lesser(leverage == HUGE_VAL ? greater(width, 0.05) : width, 0.5);

  const auto way_to = [&](double moneyness) {
    return Mesh::bend * inverse_sine(inverse_sine(moneyness / mesh.column_width) / Mesh::bend);
  };
  constexpr double usual_pace = 0.36;
  constexpr double most_cells = 22;
  mesh.column_pace = greater(usual_pace, (way_to(below) + way_to(above)) / most_cells);
  // Whole cells would overshoot far, so they end at the farther edge.
  const double longer = way_to(greater(below, above));
  const int cells = cells_for(longer, mesh.column_pace);
  mesh.column_pace = longer / cells;
  mesh.cells_below = lesser(cells, cells_for(way_to(below), mesh.column_pace));
  mesh.cells_above = lesser(cells, cells_for(way_to(above), mesh.column_pace));
}

void place_lines(Mesh& mesh, const Terms& terms, Vols vols) {
  if (vols.top == 0) return;
  constexpr double usual_cells = 6;
  mesh.line_width = greater(vols.usual / 2, vols.top / 100);
  const double way = inverse_sine(vols.top / mesh.line_width);
  const double to_first = inverse_sine(terms.vol / mesh.line_width);
  mesh.line_pace = way / usual_cells;
  // Near a boundary of exercise, a value between two lines is rough.
  if (const auto cells = static_cast<int>(to_first / mesh.line_pace + 0.4); cells > 0)
    mesh.line_pace = to_first / cells;
  mesh.variance_cells = cells_for(way, mesh.line_pace);
}

void place_steps(Mesh& mesh, const Terms& terms, const Outlook& outlook) {
  constexpr double usual_steps = 5.9;
  mesh.steps_per_root_year = usual_steps / sqrt(greater(terms.maturity, tiny));
  if (terms.exercises != Terms::american) return;
  // Each step leaves ripples at the boundary of exercise, and today's have no time to fade.
  mesh.haste = 0.9;
  // An American needs more steps, and up to twice as many again where its life is long beside the variance's
  // reversion, or beside the time in which the carry outruns the vol.
  const double outrun = outlook.carry_at(0) / (mesh.usual_vol + tiny);
  const double pace = outlook.asset().heston.kappa / 40 + outrun * outrun / 8;
  mesh.steps_per_root_year *= 1.1 + lesser(pace * terms.maturity, 1.1);
}

/// 1 up to `start`, and 0 from twice that.
double fade(double figure, double start) { return std::clamp(2 - figure / start, 0.0, 1.0); }

/// The price moves by rho / xi for each move of the variance. Where that often falls to 0 and stays, the
/// paths gather on a ridge of this slope, which upright columns would cut across. But a strong reversion
/// would carry the paths across leaning ones.
double lean_of(const Terms& terms, const Heston& model, Vols vols) {
  constexpr double near_ridge = 0.8;
  constexpr double weak_reversion = 3;
  if (model.xi == 0) return 0;
  const double fall = model.kappa * terms.maturity;
  const double deviations_to_ridge =
      (terms.vol * terms.vol + model.theta * fall) / (model.xi * vols.usual * sqrt(terms.maturity));
  return model.rho / model.xi * fade(deviations_to_ridge, near_ridge) * fade(fall, weak_reversion);
}

}  // namespace

Mesh mesh_of(const Terms& terms, const Outlook& outlook, const LocalVols* table) {
  const Vols vols = table != nullptr ? table_vols(terms, *table) : heston_vols(terms, outlook.asset().heston);
  Mesh mesh{.usual_vol = vols.usual};
  place_steps(mesh, terms, outlook);
  place_columns(mesh, terms, outlook, vols,
                table != nullptr || terms.spot <= 0 ? 1 : leverage_of(terms, outlook));
  place_lines(mesh, terms, vols);
  if (mesh.variance_cells > 0) mesh.first_lean = lean_of(terms, outlook.asset().heston, vols);
  return mesh;
}

}  // namespace furrow::jobs::price::implicit
