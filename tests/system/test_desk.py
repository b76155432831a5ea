"""Positions, risk.csv and the ladder, and a mixed book's bytes."""

import math
import signal
from pathlib import Path

import pytest
from desk import BERMUDAN, SHORT, THREE, mixed_job
from harness import (
    answer,
    compute,
    kill,
    read_csv,
    refusal,
    run,
    start,
    summary,
    units_done,
    wait_until,
    write_csv,
)
from pricing import ASIAN, DOWN_OUT, PLAIN, black_scholes, is_within, price

CURVES = {"rate": "", "dividend": "", "vol": ""} | {
    "rate_curve": "0.25:0.02 1:0.04 3:0.05",
    "dividend_curve": "0.5:0.03 2:0.01",
    "vol_curve": "0.25:0.3 0.5:0.27 2:0.22",
}


def priced(options, *arguments):
    return compute("price --book", write_csv("book.csv", options), *arguments)


def test_a_positions_value_is_its_price_times_its_size_and_the_total_is_their_sum():
    sizes = [
        {"quantity": 3, "multiplier": 100, "side": "long"},
        {"quantity": 2, "side": "short"},
        {"quantity": -5},
    ]
    directory = priced([PLAIN | size for size in sizes], "--paths 1e4 --greeks")
    rows, factors = read_csv(directory / "results.csv"), [300, -2, -5]
    assert list(rows[0])[-2:] == ["method", "value"]
    values = [factor * float(row["price"]) for factor, row in zip(factors, rows, strict=True)]
    assert [float(row["value"]) for row in rows] == pytest.approx(values)
    result = summary(directory)["result"]
    errors = [factor * float(row["std_error"]) for factor, row in zip(factors, rows, strict=True)]
    assert (result["total"], result["total_std_error"]) == pytest.approx((sum(values), math.hypot(*errors)))
    deltas = [float(line["value"]) for line in read_csv(directory / "risk.csv") if line["greek"] == "delta"]
    assert deltas == pytest.approx(
        [factor * float(row["delta"]) for factor, row in zip(factors, rows, strict=True)]
    )


def test_a_book_with_no_positions_has_no_total():
    assert "total" not in summary(priced([PLAIN], "--paths 1e3"))["result"]


def moved_point(curve, place, size):
    points = [point.split(":") for point in curve.split()]
    points[place][1] = str(float(points[place][1]) + size)
    return " ".join(map(":".join, points))


@pytest.mark.parametrize(
    "terms",
    [
        {},
        {"type": "put", "exercise": "american"},
        ASIAN | {"average": "geometric"},
        {"product": "basket", "average": "arithmetic", "spot": "100 90", "correlation": 0.3},
    ],
    ids=["european", "american", "asian", "basket"],
)
def test_the_risk_of_each_curve_point_is_what_moving_it_does(terms):
    option, size = PLAIN | CURVES | {"id": "same numbers", "maturity": 0.8} | terms, 0.004
    options = "--paths 2^16 --sampler sobol" + (" --target-error 2e-5" if "exercise" in terms else "")
    risk = read_csv(priced([option], options, "--greeks") / "risk.csv")
    for greek, column in (("rho", "rate_curve"), ("dividend", "dividend_curve"), ("vega", "vol_curve")):
        for place, point in enumerate(option[column].split()):
            lines = [
                line for line in risk if (line["greek"], line["maturity"]) == (greek, point.split(":")[0])
            ]
            up, down = (
                float(
                    price([option | {column: moved_point(option[column], place, move)}], options)[0]["price"]
                )
                for move in (size, -size)
            )
            allowed = 4.5 * sum(float(line["std_error"]) for line in lines) + 0.05
            assert abs(sum(float(line["value"]) for line in lines) - (up - down) / (2 * size)) <= allowed, (
                greek,
                point,
            )


def test_theta_on_curves_is_what_a_shorter_first_stretch_does():
    """Before its first point each curve is flat, so this option is a plain one."""
    [row] = price([PLAIN | CURVES | {"maturity": 0.2}], "--paths 1e6 --greeks")
    plain = PLAIN | {"rate": 0.02, "dividend": 0.03, "vol": 0.3}
    shorter, longer = (black_scholes(plain | {"maturity": 0.2 + move}) for move in (-1e-5, 1e-5))
    assert is_within(row, (shorter - longer) / 2e-5, name="theta")
    european, basket = price(
        [PLAIN | CURVES, PLAIN | CURVES | {"product": "basket", "average": "arithmetic"}],
        "--paths 1e6 --greeks",
    )
    assert is_within(european, float(basket["theta"]), 4.5 * float(basket["theta_std_error"]), name="theta")


@pytest.mark.parametrize("terms", [{}, ASIAN, DOWN_OUT, DOWN_OUT | {"rebate": 5}], ids=str)
def test_the_dividends_risk_is_what_moving_the_yield_does(terms):
    directory = priced([PLAIN | terms], "--paths 2e5 --greeks --shock dividend=-0.005,0.005")
    [line] = (line for line in read_csv(directory / "risk.csv") if line["greek"] == "dividend")
    down, up = (float(line["price"]) for line in read_csv(directory / "scenarios.csv"))
    assert abs(float(line["value"]) - (up - down) / 0.01) <= 4.5 * float(line["std_error"]) + 0.1


def test_each_scenario_is_the_moved_book_on_the_same_random_numbers():
    kinds = [{}, ASIAN, {"type": "put", "exercise": "american"}, {"product": "worst-of", "correlation": 0.2}]
    spots = ["100", "100", "100", "100 96"]

    def book(factor=1, vol=0.25):
        return [
            PLAIN
            | kind
            | {"vol": vol, "quantity": -2, "spot": " ".join(str(factor * int(one)) for one in spot.split())}
            for kind, spot in zip(kinds, spots, strict=True)
        ]

    lines = read_csv(priced(book(), "--paths 1e4 --shock spot=-25%,0,+50% VOL=0,0.125") / "scenarios.csv")
    assert list(lines[0]) == ["id", "spot", "vol", "price", "std_error", "value"]
    moves = [(spot, vol) for spot in ("-25%", "0", "50%") for vol in ("0", "0.125")]
    assert [(line["id"], line["spot"], line["vol"]) for line in lines] == [
        (id, *move) for id in "1234" for move in moves
    ]
    for place, (spot, vol) in enumerate(moves):
        alone = price(book(1 + float(spot.rstrip("%")) / 100, 0.25 + float(vol)), "--paths 1e4")
        for line, row in zip(lines[place :: len(moves)], alone, strict=True):
            assert all(line[column] == row[column] for column in ("price", "std_error", "value"))


@pytest.mark.parametrize(
    ("shocks", "cause"),
    [
        ("spot", "such as spot=-10%,0,10%"),
        ("strike=1", "spot, vol, rate or dividend"),
        ("spot=ten", "no number"),
        ("spot=1,,2", "no number"),
        ("spot=-100%", "above -100%"),
        ("spot=-150", "row 1 from 100 to -50"),
        ("vol=5", "write 0.05"),
        ("spot=1 spot=2", "twice"),
        (
            " ".join(f"{name}={','.join(22 * ['1%'])}" for name in ("spot", "vol", "rate")),
            "more than 10000 scenarios",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_shock_is_refused_with_its_cause(shocks, cause):
    assert cause in refusal("price --book", write_csv("book.csv", [PLAIN]), "--shock", shocks)


def test_the_report_has_the_ladder_and_the_risk_by_underlying():
    book = [PLAIN | {"underlying": name, "quantity": 10} for name in ("<b>ACME", "<b>ACME", "BOLT")]
    directory = priced(book, "--paths 1e4 --greeks --shock spot=-10%,0,10%")
    page = (directory / "report.html").read_text()
    ladder, risk = (
        page.split(title)[1].split("</table>")[0] for title in ("Scenario ladder", "Risk by underlying")
    )
    low = sum(
        float(line["value"]) for line in read_csv(directory / "scenarios.csv") if line["spot"] == "-10%"
    )
    assert f"{low - summary(directory)['result']['total']:+.6g}" in ladder
    deltas = [float(line["value"]) for line in read_csv(directory / "risk.csv") if line["greek"] == "delta"]
    assert f"{deltas[0] + deltas[1]:.3f} ±" in risk and "&lt;b&gt;ACME" in risk


def test_a_mixed_books_shards_merge_to_its_bytes():
    job = mixed_job()
    for shard in range(3):
        run(*job, f"--cpu --shard {shard}/3 --out run")
    run("merge run --out whole")
    assert answer("whole") == answer(compute(*job, "--cpu"))


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_regression_that_is_killed_in_each_stage_ends_in_the_same_bytes(ranks):
    """Named steps make its stages long enough to be met: two of the fit, and one for each bound."""
    stochastic = {"model": "heston", "vol": "", "heston_v0": 0.04, "heston_kappa": 2, "heston_theta": 0.04}
    terms = THREE | BERMUDAN | stochastic | {"product": "best-of", "heston_xi": 0.3, "heston_rho": -0.5}
    job = ["price --cpu --paths 2e5 --steps-per-year 1000 --book", write_csv("book.csv", [SHORT | terms])]
    starts, stages = [0, 512, 1024, 2048], set()
    for first in starts:
        running = start(*job, "--cpu-threads 1 --checkpoint-every 20ms --out run", ranks=ranks)
        wait_until(lambda first=first: units_done("run") > first)
        kill([*running.ranks(), running.process.pid])
        running.wait(-signal.SIGKILL)
        assert not Path("run/results.csv").exists()
        stages.add(sum(units_done("run") > one for one in starts))
    assert len(stages) > 1
    run("resume run --cpu", ranks=4 - ranks)
    assert answer("run") == answer(compute(*job))


@pytest.mark.parametrize("model", ["black-scholes", "local-vol"])
@pytest.mark.parametrize("ex_dates", [(0.6, 0.9), (0.9,)], ids=["cash_on_both_sides", "cash_after_maturity"])
def test_between_a_surfaces_maturities_the_risk_and_the_ladder_are_those_of_a_moved_market(model, ex_dates):
    smiles = {0.5: (0.313, 0.245, 0.2), 1: (0.295, 0.246, 0.204)}
    fixed = [{"underlying": "X", "quote": "spot", "value": 100}] + [
        {"underlying": "X", "quote": "vol", "maturity": years, "strike": strike, "value": vol}
        for years, vols in smiles.items()
        for strike, vol in zip((80, 100, 130), vols, strict=True)
    ]
    quotes = {("rate", 0.5): 0.04, ("rate", 0.8): 0.04, ("rate", 1): 0.04}
    quotes |= {("cash_dividend", years): 2 for years in ex_dates}
    option = {
        "underlying": "X",
        "model": model,
        "type": "put",
        "exercise": "american",
        "strike": 90,
        "maturity": 0.75,
    }

    def in_market(values, *arguments):
        moving = [
            {"underlying": "X", "quote": quote, "maturity": years, "value": value}
            for (quote, years), value in values.items()
        ]
        return priced(
            [option], "--target-error 5e-5 --market", write_csv("market.csv", fixed + moving), *arguments
        )

    def value(values):
        return float(read_csv(in_market(values) / "results.csv")[0]["price"])

    directory = in_market(quotes, "--greeks --shock dividend=25%")
    risk = {(line["greek"], line["maturity"]): line for line in read_csv(directory / "risk.csv")}
    for (quote, years), level in quotes.items():
        move = level / 10
        up, down = (value(quotes | {(quote, years): level + own}) for own in (move, -move))
        line = risk["rho" if quote == "rate" else "dividend", str(years)]
        assert (
            abs(float(line["value"]) - (up - down) / (2 * move))
            <= 4.5 * float(line["std_error"]) + 5e-5 / move
        ), line
    richer = quotes | {("cash_dividend", years): 2.5 for years in ex_dates}
    assert float(read_csv(directory / "scenarios.csv")[0]["price"]) == value(richer)


def test_an_american_that_expires_today_has_no_theta_and_at_its_strike_no_gamma():
    american = PLAIN | {"exercise": "american", "maturity": 0}
    pinned, above = price([american, american | {"spot": 101}], "--greeks")
    assert [pinned[greek] for greek in ("delta", "gamma", "theta")] == ["", "", ""]
    assert (float(above["delta"]), above["theta"]) == (pytest.approx(1), "")
