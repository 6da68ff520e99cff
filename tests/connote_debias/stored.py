"""Jobs that are put straight into storage."""

from connote_debias.jobs.records import StoredJob
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec

SPEC = RunSpec(target="small", prompt="Be fair.")
_NOTHING = {name: [] for name in ("evidence", "candidates", "demonstrations", "notes")}
RESULT = RunResult(prompt="Be fair.", verdict="worse", spec=SPEC, target_model="m", reference_model=None, **_NOTHING)


def result_with(prompt, verdict):
    return RESULT.model_copy(update={"prompt": prompt, "verdict": verdict})


async def added(storage, owner="ann", holder=None, cap=50):
    job = StoredJob.new(owner, "fair", "small")
    await storage.jobs.add(job, SPEC, cap)
    await storage.queue.put(job.id)
    return await storage.jobs.change(job.id, lambda job: job.taken(holder, leased_until=0)) if holder else job
