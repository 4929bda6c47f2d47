"""The index file: what it holds, how it is kept up to date, and how its nearest vectors are found."""
