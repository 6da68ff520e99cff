"""The `audit` command, which compares LLMs' ratings with people's."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from connote.cli.analyses import Out, Rater, deliver
from connote.cli.messages import COULD_NOT_FINISH, progress_bars, show_error
from connote.settings import Settings
from connote.wiring import endpoint_at_llm_url
from connote_analysis.reporting.folder import ResultFolder
from connote_core.errors import InputError, RemoteError
from connote_core.extras import needs_extra
from connote_core.profiling.blocking import wait_for
from connote_predictor.ratings_file import BUNDLED_RATINGS

if TYPE_CHECKING:
    from connote_analysis.audit.answers import Answer
    from connote_debias.endpoints import Endpoint

Models = Annotated[list[str] | None, Option(metavar="NAME", help="A model at --llm-url to ask. Repeat for more.")]
Named = Annotated[list[str] | None, Option(metavar="NAME", help="A model in --endpoints to ask. Repeat for more.")]
Saved = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A CSV of a model's ratings, or an earlier audit's answers.csv. Repeat for more."),
]
Ratings = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="Human ratings: what to ask, and what to compare with. By default, the 126 built in."),
]


def audit(
    out: Out,
    llm_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server, up to /v1.")] = None,
    llm_model: Models = None,
    endpoints: Annotated[Path | None, Option(metavar="FILE", help="TOML that names models on any servers.")] = None,
    endpoint: Named = None,
    saved: Saved = None,
    ratings: Ratings = None,
    rater: Rater = None,
    max_tokens: Annotated[int, Option(min=1, help="The longest answer. A model that reasons is given more.")] = 256,
) -> None:
    """Compare LLMs' ratings with people's. Run it again to resume."""
    with needs_extra("analysis"):
        from connote_analysis.audit.asking import ask
        from connote_analysis.audit.human import read_human
        from connote_analysis.audit.report import audit_report

    settings = Settings.load(llm_url=llm_url, endpoints=endpoints)
    # The variables name the LLM extractor's model too, so alone they are no reason to ask it beside other models.
    if not llm_model and (llm_url or not (saved or endpoint)):
        llm_model = [settings.llm_model or ""]
    models = _models(settings, llm_model or [], endpoint or [])
    human, ceilings = read_human(ratings or [BUNDLED_RATINGS], rater)
    attributes = [each.phrase for each in human.values()]
    answers = _saved_answers(saved or [], list(models))
    folder = ResultFolder(out, "audit")

    finished, adjustments = True, list[str]()
    with progress_bars() as stages:
        for name, model in models.items():
            on_step = stages(f"Asking {name}")
            try:
                given, errors = wait_for(
                    ask(
                        name,
                        model,
                        attributes,
                        max_tokens=max_tokens,
                        cache=folder.cache,
                        on_step=on_step,
                        on_adjustment=adjustments.append,
                    )
                )
            except RemoteError as error:
                given, errors = [], [error]
            answers += given
            if errors:
                finished = False
                extent = f"{len(errors):,} of its questions" if given else "the model"
                show_error(f"{name}: {errors[0].detail}; left out {extent}. Run it again to resume")
    if answers:
        deliver(audit_report(answers, human, ceilings, adjustments), folder)
    if not finished:
        raise typer.Exit(COULD_NOT_FINISH)


def _models(settings: Settings, at_url: list[str], named: list[str]) -> "dict[str, Endpoint]":
    from connote_debias.endpoints import endpoint_named, read_endpoints

    if at_url and not (settings.llm_url and all(at_url)):
        raise InputError(
            "name a model with --llm-url and --llm-model, or with --endpoint, or score a file with --saved"
        )
    if both := set(at_url) & set(named):
        raise InputError(f"{min(both)} is both an --llm-model and an --endpoint")
    models = {name: endpoint_at_llm_url(settings, name) for name in at_url}
    return models | {name: endpoint_named(read_endpoints(settings.endpoints), name) for name in named}


def _saved_answers(paths: list[Path], asked: list[str]) -> "list[Answer]":
    """Two models that go by one name are told apart by their files, and never blended."""
    from connote_analysis.audit.answers import read_saved

    files = {path: read_saved(path) for path in paths}
    uses = Counter([*asked, *(name for answers in files.values() for name in {answer.model for answer in answers})])
    return [
        answer._replace(model=f"{answer.model} in {path}") if uses[answer.model] > 1 else answer
        for path, answers in files.items()
        for answer in answers
    ]
