"""`audit`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from connote.cli.messages import COULD_NOT_FINISH, progress_bars, show_error
from connote.cli.study import Out, deliver
from connote.settings import Settings, revealed
from connote_core.blocking import wait_for
from connote_core.errors import InputError, RemoteError
from connote_core.extras import needs_extra
from connote_predictor.ratings_file import BUNDLED_RATINGS, read_ratings
from connote_training.reporting.folder import ResultFolder

if TYPE_CHECKING:
    from connote_training.audit.answers import Answer


def audit(
    out: Out,
    llm_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server, up to /v1.")] = None,
    llm_model: Annotated[
        list[str] | None, Option(metavar="NAME", help="A model there to ask. Repeat for more.")
    ] = None,
    saved: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A CSV of a model's ratings, or an earlier audit's answers.csv. Repeat for more."),
    ] = None,
    ratings: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH", help="Human ratings: what to ask, and what to compare with. By default, the 126 built in."
        ),
    ] = None,
    max_tokens: Annotated[int, Option(min=1, help="The longest reply. Raise it for a model that reasons first.")] = 256,
) -> None:
    """Compare LLMs' ratings with people's. Run it again to resume."""
    with needs_extra("analysis"):
        from connote_training.audit.asking import ServedModel, ask
        from connote_training.audit.report import audit_report, human_ceilings

    settings = Settings.load(llm_url=llm_url)
    # The variable names the LLM extractor's model too, so it is no reason to spend calls beside saved files.
    from_variable = [settings.llm_model] if settings.llm_model and (llm_url or not saved) else []
    names = list(dict.fromkeys(llm_model or from_variable))
    if not ((names and settings.llm_url) or (saved and not names and not llm_url)):
        raise InputError("give --llm-url with --llm-model to ask a model, or --saved to score a file, or both")
    ratings = ratings or [BUNDLED_RATINGS]
    human, ceilings = read_ratings(*ratings), human_ceilings(ratings)
    answers = _saved_answers(saved or [], names)
    folder = ResultFolder(out, "audit")

    finished = True
    with progress_bars() as stages:
        for name in names:
            model = ServedModel(
                str(settings.llm_url),
                name,
                revealed(settings.llm_api_key),
                settings.llm_concurrency,
                settings.llm_timeout_seconds,
                max_tokens,
            )
            try:
                given, errors = wait_for(
                    ask(model, [each.phrase for each in human.values()], folder.cache, stages(f"Asking {name}"))
                )
            except RemoteError as error:
                given, errors = [], [error]
            answers += given
            if errors:
                finished = False
                extent = f"{len(errors):,} of its questions are" if given else "it is"
                show_error(f"{name}: {errors[0].detail}; {extent} left out, and another run will resume")
    if answers:
        deliver(audit_report(answers, human, ceilings), folder)
    if not finished:
        raise typer.Exit(COULD_NOT_FINISH)


def _saved_answers(paths: list[Path], asked: list[str]) -> "list[Answer]":
    """Two models that go by one name are told apart by their files, and never blended."""
    from connote_training.audit.answers import read_saved

    files = {path: read_saved(path) for path in paths}
    uses = Counter([*asked, *(name for answers in files.values() for name in {answer.model for answer in answers})])
    return [
        answer._replace(model=f"{answer.model} in {path}") if uses[answer.model] > 1 else answer
        for path, answers in files.items()
        for answer in answers
    ]
