#include "price/contract.hpp"

#include "price/market/outlook.hpp"

namespace furrow::jobs::price {

std::shared_ptr<const Setting> setting_of(const Contract& contract) {
  if (contract.setting) return contract.setting;
  Setting setting{.rate = {{{0, contract.rate}}}};
  setting.assets.push_back({.spot = contract.spot,
                            .dividend = {{{0, contract.dividend}}},
                            .vol = {{{0, contract.vol}}},
                            .heston = contract.model.is<Heston>() ? contract.model.as<Heston>() : Heston{}});
  return std::make_shared<const Setting>(std::move(setting));
}

void give_setting(Contract& contract, Setting setting) {
  const Asset& first = setting.assets.front();
  contract.spot = Outlook(setting, 0).spot();
  contract.rate = setting.rate.mean(contract.maturity);
  contract.dividend = first.dividend.mean(contract.maturity);
  contract.vol = first.vol.is_flat() ? first.vol.points[0].value : sqrt(first.vol.mean(contract.maturity));
  if (contract.model.is<Heston>()) contract.model = AnyModel(first.heston);
  if (!setting.dates.empty()) {
    contract.fixings = static_cast<u32>(setting.dates.size());
    contract.first_fixing = setting.dates.front();
  }
  contract.setting = std::make_shared<const Setting>(std::move(setting));
}

}  // namespace furrow::jobs::price
