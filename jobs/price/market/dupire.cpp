#include "price/market/dupire.hpp"

#include "price/market/repair.hpp"
#include "price/market/repricing.hpp"
#include "price/market/sheets.hpp"
#include "price/market/slices.hpp"

namespace furrow::jobs::price {
namespace {

template <class Item>
using ByColumn = std::array<Item, LocalVols::columns>;

ByColumn<SmileShape> shapes_at(const ByColumn<SmileMesh::Stencil<4>>& cubics, const SmileMesh& mesh,
                               const std::vector<double>& variances) {
  std::vector<double> slopes(mesh.size());
  std::vector<double> bends(mesh.size());
  for (std::size_t node = 1; node + 1 < mesh.size(); ++node) {
    slopes[node] = mesh.slope(node).of(variances);
    bends[node] = mesh.bend(node).of(variances);
  }
  ByColumn<SmileShape> shapes;
  for (u32 column = 0; column < LocalVols::columns; ++column)
    shapes[column] = {cubics[column].of(variances), cubics[column].of(slopes), cubics[column].of(bends)};
  return shapes;
}

/// Prices depend on the mean of 1 / vol² over a short way. This gives the straight lines on either side of a
/// column the mean that Simpson's rule finds for the curve.
void add_vol_row(const ByColumn<double>& inverse_vols, std::vector<double>& vols) {
  const std::size_t first = vols.size();
  vols.resize(first + LocalVols::columns);
  vols[first] = 1 / inverse_vols.front();
  vols.back() = 1 / inverse_vols.back();
  for (std::size_t column = 1; column + 1 < LocalVols::columns; ++column) {
    const double below = inverse_vols[column - 1];
    const double own = inverse_vols[column];
    const double above = inverse_vols[column + 1];
    vols[first + column] =
        sqrt(3 * (below + above) / (own * (below * below + 4 * own * own + above * above)));
  }
}

void add_sheet(const LocalVols::Sheet& sheet, const SmileMesh& mesh, const std::vector<double>& at_start,
               const std::vector<double>& at_end, std::vector<double>& vols) {
  // The slices keep within their bounds, and these catch the little that slips between nodes and maturities.
  constexpr double slack = 0.5;
  const double time = sheet.end - sheet.start;
  const double least_growth = slack * least_forward_share * at_end[mesh.at_forward()] / sheet.end;
  ByColumn<double> moneyness;
  ByColumn<SmileMesh::Stencil<4>> cubics;
  for (u32 column = 0; column < LocalVols::columns; ++column) {
    moneyness[column] = sheet.moneyness_of(column);
    cubics[column] = mesh.cubic_at(moneyness[column]);
  }
  const ByColumn<SmileShape> starts = shapes_at(cubics, mesh, at_start);
  const ByColumn<SmileShape> ends = shapes_at(cubics, mesh, at_end);
  ByColumn<double> inverse_growths;
  for (std::size_t column = 0; column < LocalVols::columns; ++column)
    inverse_growths[column] =
        1 / greater((ends[column].variance - starts[column].variance) / time, least_growth);
  for (u32 row = 0; row < LocalVols::rows; ++row) {
    const double share = (row + 0.5) / LocalVols::rows;
    const auto between = [share](double start, double end) { return start + share * (end - start); };
    ByColumn<double> inverse_vols;
    for (std::size_t column = 0; column < LocalVols::columns; ++column) {
      const SmileShape& start = starts[column];
      const SmileShape& end = ends[column];
      const SmileShape shape{between(start.variance, end.variance), between(start.slope, end.slope),
                             between(start.bend, end.bend)};
      inverse_vols[column] =
          sqrt(greater(slack * least_density, shape.density(moneyness[column])) * inverse_growths[column]);
    }
    add_vol_row(inverse_vols, vols);
  }
}

}  // namespace

std::size_t LocalVols::row_number(double time) const {
  const auto sheet = std::ranges::upper_bound(sheets.begin(), sheets.end() - 1, time, {}, &Sheet::end);
  u32 row = 0;
  while (row + 1 < rows && sheet->start_of(row + 1) <= time) ++row;
  return static_cast<std::size_t>(sheet - sheets.begin()) * rows + row;
}

VolRow LocalVols::row_at(double time, const double* copy) const {
  const std::size_t row = row_number(time);
  const Sheet& sheet = sheets[row / rows];
  return {(copy != nullptr ? copy : vols.data()) + row * columns, sheet.least_moneyness,
          sheet.columns_per_unit};
}

std::vector<double> LocalVols::changes_until(double maturity) const {
  std::vector<double> times;
  for (const Sheet& sheet : sheets) {
    for (u32 row = 0; row < rows; ++row) {
      if (sheet.start_of(row) > 0 && sheet.start_of(row) < maturity) times.push_back(sheet.start_of(row));
    }
  }
  return times;
}

LocalVols local_vols(const Outlook& outlook, std::span<const LocalVols::Sheet> sheets) {
  LocalVols table;
  table.sheets = sheets.empty() ? sheets_for(outlook) : std::vector(sheets.begin(), sheets.end());
  const SmileMesh mesh(table.sheets);
  const std::vector<std::vector<double>> slices = slices_of(outlook, table.sheets, mesh);
  const std::vector<double> today(mesh.size());
  table.vols.reserve(slices.size() * LocalVols::rows * LocalVols::columns);
  for (std::size_t sheet = 0; sheet < slices.size(); ++sheet)
    add_sheet(table.sheets[sheet], mesh, sheet == 0 ? today : slices[sheet - 1], slices[sheet], table.vols);
  if (sheets.empty()) table.fault = missed_quotes(outlook, table, mesh);
  return table;
}

}  // namespace furrow::jobs::price
