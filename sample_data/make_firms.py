"""Generate firms.csv and ratios.csv: a synthetic panel of companies. None of them exists.

Each firm has four hidden traits that wander from year to year. Every ratio is a noisy view of one trait, with the
heavy tails and gaps of real accounts, and weak traits make distress likelier in that year and the next.
"""

from pathlib import Path

import numpy as np
import pandas as pd

FIRMS, YEARS = 400, range(2012, 2021)
INDUSTRIES = ("construction", "manufacturing", "retail", "services")
RATIOS = {  # by group: each ratio's usual value, its response to the group's trait, and its noise
    "profitability": {
        "return_on_assets": (0.05, 0.05, 0.015),
        "return_on_equity": (0.11, 0.12, 0.05),
        "operating_margin": (0.08, 0.06, 0.04),
        "gross_margin": (0.30, 0.03, 0.08),
        "tax_rate": (0.22, 0, 0.04),
    },
    "solvency": {
        "debt_to_assets": (0.55, -0.12, 0.03),
        "equity_to_assets": (0.45, 0.12, 0.03),
        "interest_cover": (5, 2, 1.5),
        "long_term_debt_share": (0.4, 0, 0.1),
    },
    "liquidity": {
        "current_ratio": (1.7, 0.4, 0.12),
        "quick_ratio": (1.1, 0.3, 0.15),
        "cash_to_assets": (0.12, 0.02, 0.03),
        "receivable_days": (55, -2, 12),
    },
    "growth": {
        "sales_growth": (0.05, 0.10, 0.05),
        "asset_growth": (0.04, 0.06, 0.06),
        "staff_growth": (0.02, 0.01, 0.05),
    },
}
RISK = np.array([1.2, 1.0, 0.6, 0.3])  # how much each trait protects


def panel(seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    traits, size = rng.normal(size=(FIRMS, len(RATIOS))), rng.lognormal(4, 1, FIRMS)
    industry, years = rng.choice(INDUSTRIES, FIRMS), []
    for year in YEARS:
        before, traits = traits, 0.8 * traits + 0.6 * rng.normal(size=traits.shape)
        size = size * np.exp(0.04 + 0.05 * traits[:, -1])
        columns = {"company": [f"SYNTHETIC-{number:03}" for number in range(FIRMS)], "year": year, "industry": industry}
        columns["total_assets"] = size.round(1)
        for trait, ratios in zip(traits.T, RATIOS.values()):
            for name, (usual, response, noise) in ratios.items():
                values = usual + response * trait + noise * rng.standard_t(3, FIRMS)
                columns[name] = np.where(rng.random(FIRMS) < 0.01, np.nan, values.round(4))
        odds = np.exp(-3.3 - (before + traits) @ RISK / 2)
        columns["class"] = np.where(rng.random(FIRMS) < odds / (1 + odds), "distressed", "healthy")
        years.append(pd.DataFrame(columns))
    return pd.concat(years).sort_values(["company", "year"])


if __name__ == "__main__":
    here = Path(__file__).parent
    panel().to_csv(here / "firms.csv", index=False)
    groups = [("industry", "profile"), ("total_assets", "profile")]
    groups += [(name, group) for group, ratios in RATIOS.items() for name in ratios]
    pd.DataFrame(groups, columns=["feature", "group"]).to_csv(here / "ratios.csv", index=False)
