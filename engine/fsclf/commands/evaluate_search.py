"""`evaluate --truth`: the results of `search --queries` to recall and mean average precision."""

from typing import Unpack

from fsclf.commands.keywords import ReadingOptions
from fsclf.retrieval.inputs import captions
from fsclf.retrieval.ranking.evaluation import SearchScores, score_rankings
from fsclf.runtime.files import PathLike
from fsclf.tables.reading import Source, read


def evaluate_search(results: Source, truth: PathLike, **reading: Unpack[ReadingOptions]) -> SearchScores:
    """Score a run of `search_table` in each of its directions.

    Args:
        results: What `search_table` returned, or a table that it was saved as.
        truth: The captions file that the queries came from. The other keywords say how that file is saved.
    """
    return score_rankings(read(results), captions.read(truth, **reading))
