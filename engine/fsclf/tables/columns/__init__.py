"""What a whole column holds: numbers and their codes, dates or categories."""
