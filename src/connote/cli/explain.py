"""`extract --explain`: extractions with the name of the pattern behind each phrase."""

from functools import partial

from connote.cli.running import Job
from connote.output.base import ExplainedExtraction, ExplainedMention
from connote.settings import Settings
from connote_core.errors import InputError
from connote_core.profiling.engine import Engine, Results
from connote_core.profiling.items import Item, ItemOrError
from connote_core.types import FailedItem


def explaining(settings: Settings, cue_rows: bool) -> Job:
    if settings.url or settings.extractor != "local":
        raise InputError(
            "--explain names the local extractor's patterns, so it cannot go with --url or --extractor llm"
        )
    return Job(ExplainedExtraction, "results", "text", partial(_explain_many, settings), cue_rows)


async def _explain_many(settings: Settings, engine: Engine, inputs: list[ItemOrError]) -> Results[ExplainedExtraction]:
    """The engine applies the limits and gives the labels, so that the results are those of a run without the flag."""
    from connote_extractor.local import LocalExtractor

    extractor = LocalExtractor(vocabulary=settings.vocabulary, narrow=settings.narrow)
    items = iter(inputs)
    async for outcome in engine.extract_many(inputs):
        item = next(items)
        if isinstance(outcome, FailedItem):
            yield outcome
            continue
        assert isinstance(item, Item)
        mentions = [ExplainedMention(**vars(mention), pattern=name) for mention, name in extractor.explain(item.text)]
        count = len(outcome.attributes)
        yield ExplainedExtraction(**vars(outcome) | {"attributes": mentions[:count], "cues": mentions[count:]})
