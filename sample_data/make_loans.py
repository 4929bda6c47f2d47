"""Generate loans.csv: a synthetic retail loan book, as a lender's system would export it. No borrower in it exists.

Each borrower has a hidden credit quality, of which the bureau's figures are noisy views. The file has the warts of a
real export: percent signs, months as `Dec-2014`, a code among the scores, blanks that mean something, free text, loans
that are still running, and columns that were filled in only after the outcome.
"""

from pathlib import Path

import numpy as np
import pandas as pd

LOANS = 4_000
FIRST_MONTH, MONTHS, EXPORTED = pd.Period("2012-01"), 48, pd.Period("2019-06")
PURPOSES = {  # each with its share of the loans, and what it adds to the log-odds of default
    "debt_consolidation": (0.48, 0.0),
    "credit_card": (0.22, -0.3),
    "home_improvement": (0.10, -0.1),
    "car": (0.07, -0.5),
    "medical": (0.05, 0.4),
    "small_business": (0.08, 0.9),
}
HOMES = {"MORTGAGE": (0.48, -0.2), "RENT": (0.42, 0.25), "OWN": (0.10, 0.0)}
EMPLOYMENT = ["< 1 year", "1 year", *(f"{years} years" for years in range(2, 10)), "10+ years"]
JOBS = ["Teacher", "teacher", "Nurse", "Driver", "Manager", "Owner", "Clerk, accounts", "Driver's mate", "Engineer", ""]


def drawn(choices: dict[str, tuple[float, float]], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A choice for each loan, and its effect."""
    shares, effects = np.array(list(choices.values())).T
    chosen = rng.choice(len(choices), LOANS, p=shares)
    return np.array(list(choices))[chosen], effects[chosen]


def as_months(months: np.ndarray) -> list[str]:
    return [(FIRST_MONTH + month).strftime("%b-%Y") for month in months.astype(int)]


def applications(rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """What was known when each loan was granted, and its log-odds of default."""
    quality, issued = rng.normal(size=LOANS), np.sort(rng.integers(MONTHS, size=LOANS))
    income = rng.lognormal(11 + 0.1 * quality, 0.5).round(-2)
    amount = np.clip(income * rng.uniform(0.05, 0.4, LOANS), 1_000, 35_000).round(-2)
    long_term = rng.random(LOANS) < 0.1 + amount / 80_000
    has_no_file = rng.random(LOANS) < 0.04
    score = np.clip(700 + 35 * quality + rng.normal(0, 20, LOANS), 560, 840).round().astype(int)
    debt_to_income = np.clip(rng.normal(18 - 2 * quality, 7), 0, 45).round(2)
    utilisation = np.clip(rng.normal(52 - 10 * quality, 20), 0, 120)
    enquiries = rng.poisson(np.exp(-0.3 - 0.3 * quality))
    was_late = rng.random(LOANS) < 1 / (1 + np.exp(0.4 + 0.8 * quality))
    history_months = rng.gamma(5, 32, LOANS) + 24
    employment = np.where(
        rng.random(LOANS) < 0.05, "n/a", np.array(EMPLOYMENT)[rng.integers(15, size=LOANS).clip(0, 10)]
    )
    (purpose, purpose_risk), (home, home_risk) = drawn(PURPOSES, rng), drawn(HOMES, rng)
    rate = np.clip(12.5 - 1.5 * quality + 2.5 * long_term + rng.normal(0, 2.5, LOANS), 5.3, 26)

    log_odds = -2.4 - 0.7 * quality + purpose_risk + home_risk + 0.6 * long_term + 0.9 * has_no_file
    log_odds += 0.07 * np.maximum(debt_to_income - 18, 0) + 0.2 * enquiries - 0.5 * (np.log(income) - 11)
    log_odds += 0.5 * (employment == "n/a") - 0.6 * np.log(history_months / 170)
    columns = {
        "id": 1_000_000 + np.cumsum(rng.integers(1, 90, LOANS)),
        "member_id": "",
        "issue_d": as_months(issued),
        "loan_amnt": amount.astype(int),
        "term": np.where(long_term, " 60 months", " 36 months"),
        "int_rate": [f"{percent:.2f}%" for percent in rate],
        "purpose": purpose,
        "emp_title": rng.choice(JOBS, LOANS),
        "emp_length": employment,
        "home_ownership": home,
        "annual_inc": income.astype(int),
        "sex": rng.choice(["F", "M"], LOANS),
        "zip_code": [f"{prefix:03}xx" for prefix in rng.integers(10, 400, LOANS)],
        "bureau_score": np.where(has_no_file, "NOHIT", score.astype(str)),
        "earliest_cr_line": as_months(issued - history_months),
        "dti": debt_to_income,
        "revol_util": np.where(has_no_file, "", [f"{percent:.1f}%" for percent in utilisation]),
        "inq_last_6mths": enquiries,
        "mths_since_last_delinq": np.where(was_late, rng.integers(1, 80, LOANS).astype(str), ""),
        "policy_code": 1,
    }
    return pd.DataFrame(columns), log_odds


def with_outcomes(loans: pd.DataFrame, log_odds: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """The loans with their status on the day of the export, and the payments that give it away."""
    issued = np.array([(pd.Period(month, "M") - FIRST_MONTH).n for month in loans.issue_d])
    age, term = (EXPORTED - FIRST_MONTH).n - issued, loans.term.str[:3].astype(int)
    fails = rng.random(LOANS) < 1 / (1 + np.exp(-log_odds))
    months_paid = np.where(fails, rng.integers(3, 30, LOANS), np.minimum(term, rng.integers(12, 70, LOANS)))
    status = np.where(fails, rng.choice(["Charged Off", "Default"], LOANS, p=[0.95, 0.05]), "Fully Paid")
    running = rng.choice(["Current", "Late (31-120 days)"], LOANS, p=[0.9, 0.1])
    is_running = months_paid > age
    months_paid = np.minimum(months_paid, age)
    principal = loans.loan_amnt * np.where(fails | is_running, 0.9 * months_paid / term, 1)
    return loans.assign(
        loan_status=np.where(is_running, running, status),
        total_pymnt=(principal * (1 + 0.005 * months_paid)).round(2),
        total_rec_prncp=principal.round(2),
        recoveries=np.where(status == "Charged Off", 0.2 * rng.random(LOANS) * (loans.loan_amnt - principal), 0).round(
            2
        ),
        last_pymnt_d=as_months(issued + months_paid),
    )


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    with_outcomes(*applications(generator), generator).to_csv(Path(__file__).with_name("loans.csv"), index=False)
