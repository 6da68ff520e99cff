"""The human means that a model is compared with, and their noise ceilings."""

from collections.abc import Sequence
from pathlib import Path

from pandas import DataFrame

from connote_analysis.study.ceilings import noise_ceilings, published_ceilings
from connote_analysis.study.means import attribute_means, cell_means
from connote_analysis.study.ratings import NO_RATERS, read_study
from connote_core.errors import InputError
from connote_predictor.normalise import normalise
from connote_predictor.ratings_file import RatedPhrase, read_ratings


def read_human(paths: Sequence[Path], rater_column: str | None = None) -> tuple[dict[str, RatedPhrase], DataFrame]:
    """The means and their ceilings. Ratings that do not name their raters get the paper's ceilings."""
    try:
        ratings = read_study(paths, rater_column)
    except InputError as error:
        if error.code != NO_RATERS or rater_column:
            raise
        return read_ratings(*paths), published_ceilings().assign(raters="the GAPA paper")
    means = {
        normalise(row.attribute): RatedPhrase(
            row.attribute, (row.woman, row.man, row.nonbinary), (row.raters_woman, row.raters_man, row.raters_nonbinary)
        )
        for row in attribute_means(cell_means(ratings)).itertuples()
    }
    return means, noise_ceilings(ratings).assign(raters="these ratings")
