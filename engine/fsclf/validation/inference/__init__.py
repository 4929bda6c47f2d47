"""How far a figure could be off by chance: intervals, and tests between contenders."""
