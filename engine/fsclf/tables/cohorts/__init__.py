"""What a study of patients or borrowers needs before any step sees it: counts, batches and times of follow-up."""
