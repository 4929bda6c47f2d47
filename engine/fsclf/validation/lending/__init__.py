"""What a lender asks of a score: its cut-offs, its fairness and its calibration. The positive class is declined."""
