"""No term of a book is dropped: a filled cell is used, or it is refused."""

import itertools
import re

import pytest
from books import CLEAN, HEADER, computed, priced, refused
from harness import DATA, read_csv, refusal, write_csv
from pricing import PLAIN, black_scholes, price

FIXINGS = {"fixings": 4, "first_fixing": 0.1}
PRODUCTS = {
    "european": {},
    "cash-digital": {"cash": 10},
    "asset-digital": {},
    "asian": {"average": "geometric"} | FIXINGS,
    "barrier": {"barrier_type": "up-out", "barrier": 120, "rebate": 1} | FIXINGS,
    "lookback": {"extreme": 110} | FIXINGS,
}
MODELS = {
    "black-scholes": {"vol": 0.3},
    "heston": {
        "heston_v0": 0.04,
        "heston_kappa": 2,
        "heston_theta": 0.05,
        "heston_xi": 0.5,
        "heston_rho": -0.5,
    },
    "merton": {"vol": 0.3, "jump_rate": 1, "jump_mean": -0.1, "jump_vol": 0.15},
}
TERMS = {name: value for terms in (PRODUCTS | MODELS).values() for name, value in terms.items()}
KINDS = [
    PLAIN | {"vol": "", "product": product, "model": model} | PRODUCTS[product] | MODELS[model]
    for product, model in itertools.product(PRODUCTS, MODELS)
]


def with_columns(headers, cells):
    return f"{HEADER[:-1]},{headers}\na,call,100,100,1,0.04,0.25,{cells}\n"


BARE = HEADER + "a,call,100,100,1,0.04,0.25\n"


@pytest.mark.parametrize("term", TERMS)
def test_a_term_is_refused_in_every_product_and_model_that_does_not_read_it(term):
    rows = [kind | {term: TERMS[term]} for kind in KINDS if not kind.get(term)]
    message = refusal("price --cpu --paths 100 --book", write_csv("book.csv", rows))
    assert re.findall(rf"line (\d+), {term}: .* is for the", message) == [
        str(2 + row) for row in range(len(rows))
    ]


def test_every_term_that_is_read_moves_the_price():
    others = {"average": "arithmetic", "barrier_type": "up-in", "fixings": 5}
    before = [kind | {"id": place} for place, kind in enumerate(KINDS)]
    prices = price(before, "--cpu --paths 500")
    for term, value in TERMS.items():
        changed = [row | {term: others.get(term) or value * 1.5} for row in before if row.get(term)]
        for row in price(changed, "--cpu --paths 500"):
            assert row["price"] != prices[int(row["id"])]["price"], (term, row)


@pytest.mark.parametrize("filler", [0, "0.00%", "N/A", "-", "none"])
def test_a_wide_export_may_fill_the_cells_that_a_row_does_not_need(filler):
    wide = [kind | {term: filler for term in TERMS if not kind.get(term)} for kind in KINDS]
    assert price(wide, "--cpu --paths 100") == price(KINDS, "--cpu --paths 100")


def test_a_term_that_changes_nothing_passes():
    heston = PLAIN | MODELS["heston"] | {"model": "heston", "vol": ""}
    rows = [
        PLAIN | MODELS["merton"] | {"jump_rate": 0, "vol": 0.2},
        PLAIN | {"fixings": 1},
        heston | {"vol": "20%"},
    ]
    assert price(rows, "--cpu --paths 100") == price([PLAIN, PLAIN, heston], "--cpu --paths 100")


def test_a_row_with_no_product_is_not_taken_for_a_european():
    book = with_columns("product,fixings,average", ",12,arithmetic")
    assert "is for the product asian or basket, but the row names no product" in refused(book)
    assert priced(with_columns("cash", "5e6"), "--ignore-column cash") == priced(BARE)


@pytest.mark.parametrize(
    ("headers", "cells", "cause"),
    [
        ("dividend", "$0.82", "an amount of money"),
        ("dividend", "0.82 €", "an amount of money"),
        ("dividends", "0.26", "looks like cash"),
        ("dividend", "0.26", "looks like cash"),
        ("div_yield", "0.83", "looks like cash"),
        ("Put/Call", "P", "are the column type"),
        ("Day Count", "ACT/360", "counts ACT/365"),
        ("Compounding", "Annual", "continuous compounding"),
        ("Underlying Type", "Future", "option on a future"),
        ("Start Date", "2027-01-01", "needs --valuation-date"),
        ("product,average,Avg Price", "asian,geometric,95", "line 2, Avg Price"),
        ("dividends,ex_date", "0.05,2027-02-09", "line 2, ex_date"),
    ],
)
def test_a_term_that_furrow_lacks_is_not_read_as_one_that_it_has(headers, cells, cause):
    assert cause in refused(with_columns(headers, cells))


def test_a_common_name_for_the_dividend_is_read():
    [row] = read_csv(computed(with_columns("div_yield", "3%")) / "results.csv")
    assert float(row["reference"]) == pytest.approx(10.096, abs=5e-4)


SUSPECT = (
    "q,K,sigma,yld,T,r,S0,spot2,vol2,corr12,payoff,weight2,Fwd Vol (%),divYld,Dividende,divdend,"
    "barrierprice,KOLevel,kappa,v0,lambda,borrow_cost,ExDate,next_dividend,ois_curve,fixing_lag,"
    "past_mean,knocked,exercise_dates,funding_rate,fx_spot,coupon_pa,ki_level,days_to_exp,tenor,Lower,Upper"
)
HARMLESS = (
    "trader,ccy,bid,ask,volume,Open Interest,trade_id,trade_date,notional,"
    "expected,source,tolerance,std_error,european_price,note,Delta,Gamma,Theta,Vega,Rho,lastPrice,"
    "% Change,inTheMoney,exchange,market_cap,product_id,trade_type,price,date,"
    "strategy,portfolio,counterparty,mid,premium,PnL,Strike Ccy,Spot Date,Avg Price,Average Cost,"
    "Commission Rate"
)


def filled(headers):
    return with_columns(headers, re.sub("[^,]+", "0.5", headers))


def test_each_column_whose_header_may_name_a_term_is_refused_until_it_is_set_aside():
    book = filled(SUSPECT)
    message = refused(book)
    assert re.findall(r'--ignore-column "(.*)"', message) == SUSPECT.split(",")
    assert '--column "dividend=q"' in message
    assert priced(book, "--ignore-column", SUSPECT.split(",")) == priced(BARE)
    assert priced(book.replace("0.5", "")) == priced(book.replace("0.5", "0")) == priced(BARE)


def test_columns_that_hold_no_term_pass():
    assert priced(filled(HARMLESS)) == priced(BARE)
    words = with_columns(
        "desk,name,instrument,product_type", "Asian,American Express,European Call,Vanilla option"
    )
    assert priced(words) == priced(BARE)


def with_texts(cells):
    return with_columns(",".join(f"text{place}" for place in range(len(cells))), ",".join(cells))


def test_a_terms_word_in_an_unknown_column_is_refused():
    cells = [
        "American",
        "bermudan call",
        "Up-and-Out",
        "worst-of",
        "Put",
        "Heston",
        "Amerikanisch",
        "RKO",
        "Straddle",
        "AAPL American Call",
        "Call KO 120",
        "Call Spread 100/110",
        "UOC 120",
        "KO 120",
        "Put on SPX",
        "AAPL Jan27 100 C Amer",
        "AAPL 100 Put",
        "SPX knock-out at 120",
    ]
    assert re.findall(r'line 2, text\d+: "(.*?)" may be a term', refused(with_texts(cells))) == cells


def test_names_and_remarks_are_not_taken_for_terms():
    cells = [
        "American Express Call",
        "Call American Airlines 15",
        "Anglo American Call",
        "Western Digital Call",
        "KO",
        "KO Call 60",
        "Call on KO",
        "bought the dip",
        "put on by Ann",
        "double check",
        "Pacific Gas & Electric",
    ]
    assert priced(with_texts(cells)) == priced(BARE)


def test_furrows_own_conventions_may_be_stated():
    book = with_columns(
        "Product,A/E,Day Count,Compounding,Underlying Type,Start Date,Valuation Date",
        "Vanilla,E,Act/365 Fixed,Continuous,Equity,2026-06-01,2026-12-01",
    )
    assert priced(book) == priced(book, "--valuation-date 2026-12-01") == priced(BARE)
    assert "differs from --valuation-date" in refused(book, "--valuation-date 2026-12-02")
    assert "no forward start" in refused(book.replace("2026-06", "2027-06"))
    assert "the path since then" in refused(book.replace("Vanilla", "asian"), "--set average=geometric")


@pytest.mark.parametrize(
    "symbol",
    [
        "AAPL271217P00100000",
        "AAPL  271217P00100000",
        ".AAPL271217P100",
        "BTC-17DEC27-100-P",
        "SPX US 12/17/27 P100 Index",
    ],
)
def test_a_type_that_contradicts_the_contracts_symbol_is_refused(symbol):
    book = with_columns("Ticker", symbol)
    assert 'type: "call" contradicts the symbol' in refused(book)
    assert 'type: "call" contradicts the symbol' in refused(BARE.replace("\na,", f"\n{symbol},"))
    assert priced(book.replace("call", "put")) == priced(BARE.replace("call", "put"))


def test_a_strike_or_expiry_that_contradicts_the_contracts_symbol_is_refused():
    book = with_columns("Ticker", "AAPL271217C00100000")
    assert priced(book, "--valuation-date 2026-12-17") == priced(BARE)
    assert 'maturity: "1" contradicts the symbol' in refused(book, "--valuation-date 2027-06-17")
    assert 'strike: "100" contradicts the symbol' in refused(book.replace("C001", "C002"))
    assert '"2022-03-18" contradicts the symbol' in refused(YFINANCE, MARKET, "type=call expiry=2022-03-18")


def test_a_lookbacks_strike_under_another_header_does_not_leave_it_floating():
    book = "type,spot,K,maturity,rate,vol,product\ncall,100,130,1,0.04,0.25,lookback\n"
    assert '--column "strike=K"' in refused(book)
    [row] = read_csv(computed(book, "--column strike=K") / "results.csv")
    assert float(row["reference"]) == pytest.approx(5.608, abs=5e-4)


def test_set_gives_only_a_column_that_the_book_lacks():
    lacking = "id,spot,strike,maturity,vol\na,100,100,1,0.25\n"
    assert "--set type=VALUE" in refused(lacking)
    assert priced(lacking, "--set type=call rate=4%") == priced(BARE)
    assert '--set rate: "4" is 400%' in refused(lacking, "--set type=call rate=4")
    assert "is for the product barrier" in refused(BARE, "--set barrier=120")
    assert '--ignore-column "rate"' in refused(BARE, "--set rate=1%")
    assert priced(BARE.replace("0.04", "9%"), "--set rate=4% --ignore-column rate") == priced(BARE)
    assert "NAME one of" in refused(BARE, "--set colour=red")
    assert 'no header is "colour"' in refused(BARE, "--ignore-column colour")


def test_a_large_bare_vol_needs_its_unit():
    book = BARE.replace("0.25", "6.4919")
    assert "write 0.064919 or 6.4919%, or 649.19%" in refused(book)
    assert priced(book, "--set vol_unit=fraction") == priced(BARE.replace("0.25", "649.19%"))
    assert priced(CLEAN.replace("0.2\n", "20\n").replace("0.07", "7"), "--set vol_unit=percent") == priced(
        CLEAN
    )
    assert "line 3, IV" in refused(CLEAN.replace("vol", "IV").replace("0.07", "7"))


CBOE = (DATA / "chain_two_sides.csv").read_text()
YFINANCE = (DATA / "chain_one_side.csv").read_text()
MARKET = "--valuation-date 2022-02-04 --set spot=4500.53 rate=0.2%"


@pytest.mark.parametrize(
    ("chain", "options", "kind", "terms"),
    [
        (CBOE, "--column id=Calls vol=IV#1", "call", [(1000, 3, 6.4919), (4500, 5, 0.2)]),
        (CBOE, "--column vol=IV#2", "put", [(1000, 3, 5.1234), (4500, 5, 0.21)]),
        (YFINANCE, "--set expiry=2022-02-07", "call", [(1000, 3, 6.50000187), (4500, 3, 0.200008)]),
    ],
    ids=["calls of two sides", "puts of two sides", "one side"],
)
def test_an_exchanges_chain_prices_as_it_comes(chain, options, kind, terms):
    rows = read_csv(computed(chain, MARKET, f"type={kind}", options) / "results.csv")
    market = PLAIN | {"type": kind, "spot": 4500.53, "rate": 0.002}
    assert [float(row["reference"]) for row in rows] == pytest.approx(
        [
            black_scholes(market | {"strike": strike, "maturity": days / 365, "vol": vol})
            for strike, days, vol in terms
        ]
    )


def test_the_side_of_a_chain_is_never_guessed():
    assert '"vol=IV#1" or "vol=IV#2"' in refused(CBOE, MARKET, "type=put")
    assert '"vol=IV#1" or "vol=IV#2"' in refused(CBOE, MARKET, "type=put --column vol=IV")
    assert "contradicts the symbol" in refused(CBOE, MARKET, "type=put --column id=Calls vol=IV#2")
    assert "contradicts the symbol" in refused(YFINANCE, MARKET, "type=put expiry=2022-02-07")
