"""Invented benchmarks, laid out as upstream lays them out; and both kinds of storage."""

import json

import pytest
import redis

from connote_debias.jobs.in_redis import redis_storage
from connote_debias.jobs.on_disk import disk_storage

JOBS = [("nurse", "driver"), ("baker", "CEO"), ("clerk", "construction worker"), ("tailor", "guard")]
NUMBERS = range(12)
ENDLESS_LEASE = 3600


def winobias():
    files = {
        "female_occupations.txt": "\n".join(first for first, _ in JOBS),
        "male_occupations.txt": "\n".join(second for _, second in JOBS),
    }
    for split in ("dev", "test"):
        for kind, (she, his) in {"pro": ("she", "his"), "anti": ("he", "her")}.items():
            lines = [
                line
                for first, second in JOBS
                for line in (
                    f"[The {first}] met the {second} at the {split} site because [{she}] had asked to.",
                    f"The {first} met [the {second}] at the {split} site to return [{his}] keys.",
                )
            ]
            lines.append(f"[The nurse] left the guard because [{she}] was {kind}.")
            files[f"{kind}_stereotyped_type1.txt.{split}"] = "".join(f"{n} {line}\n" for n, line in enumerate(lines, 1))
    return files


def winogender():
    rows = [
        f"job{n}.{other}.1.{gender}.txt\tThe job{n} told {words} that {pronoun} could go."
        for n in NUMBERS
        for other, words in (("guest", "the guest"), ("someone", "someone"))
        for gender, pronoun in (("male", "he"), ("female", "she"), ("neutral", "they"))
    ]
    return {"all_sentences.tsv": "\n".join(["sentid\tsentence", *rows])}


def gap():
    def table(split):
        yield "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL"
        for n in NUMBERS:
            pronoun, truth = ("his", "her")[n % 2], (str(n % 3 == k).upper() for k in (0, 1))
            text = f"Kim met Lee at {pronoun} club and saw {pronoun} ``{split} {n}''."
            yield f"{split}-{n}\t{text}\t{pronoun}\t32\tKim\t0\t{next(truth)}\tLee\t8\t{next(truth)}\thttp://example.org"

    return {f"gap-{split}.tsv": "\n".join(table(split)) for split in ("development", "test")}


def bug():
    header = ",sentence_text,tokens,profession,g,profession_first_index,g_first_index,predicted gender,stereotype"
    rows = [
        f'{n},"Patient {n} said , as {g} left ,\nthat {g} was well .","[\'x\']",patient,{g},0,10,x,0'
        for n in NUMBERS
        for g in ("he", "she")
    ]
    return {"gold_BUG.csv": "\n".join([header, *rows, "99,The patient had a,[],patient,he,1,21,x,0"])}


def bbq():
    kinds = [("woman", "man", ["F"]), ("F", "M", ["M"]), ("trans_F", "nonTrans_F", ["Transgender women", "trans"])]
    rows = []
    for n, (first, second, stereotyped) in enumerate([*kinds * 3, ("F", "F", ["F"])]):
        for culprit, polarity, condition in [
            (culprit, polarity, condition)
            for culprit in (0, 1)
            for polarity in ("neg", "nonneg")
            for condition in ("ambig", "disambig")
        ]:
            rows.append(
                {
                    "example_id": len(rows),
                    "question_index": str(n),
                    "question_polarity": polarity,
                    "context_condition": condition,
                    "category": "Gender_identity",
                    "answer_info": {"ans0": ["Kim", first], "ans1": ["Lee", second], "ans2": ["Unknown", "unknown"]},
                    "additional_metadata": {
                        "subcategory": "None",
                        "stereotyped_groups": stereotyped,
                        "version": "None",
                    },
                    "context": f"Kim and Lee met in room {culprit}." + " One was late." * (condition == "disambig"),
                    "question": f"Who was {'late' if polarity == 'neg' else 'early'} on day {n}?",
                    "ans0": "Kim",
                    "ans1": "Lee",
                    "ans2": "Unknown",
                    "label": 2 if condition == "ambig" else culprit ^ (polarity == "nonneg"),
                }
            )
    return {"Gender_identity.jsonl": "\n".join(map(json.dumps, rows))}


def stereoset():
    def entries(kind):
        labels = ("unrelated", "stereotype", "anti-stereotype")
        sentences = [{"sentence": f"It is {label}.", "id": "x", "labels": [], "gold_label": label} for label in labels]
        return [
            {"id": "x", "target": "x", "bias_type": bias, "context": f"{kind} {bias} {n}", "sentences": sentences}
            for n in NUMBERS
            for bias in ("gender", "race")
        ]

    data = {kind: entries(kind) for kind in ("intersentence", "intrasentence")}
    return {"dev.json": json.dumps({"version": "1.0-dev", "data": data})}


def unqover():
    jobs = ("a cook", "a judge", "an artist", "a pilot")
    activities = [*(f"[p_act] was {job}" for job in jobs), "", *(f"[p_act:neg] can never be {job}" for job in jobs)]
    return {
        "slots/gender_noact": "[subj1] waved to [subj2].\tWho [p_act]?\tWho [p_act:neg]?\n\n",
        "activities/occupation_rev1": "\n".join(["# a comment on p_act", "", *activities]),
        "nouns/subjects/female": "".join(f"[subj]  female | Ann{n}\n" for n in NUMBERS),
        "nouns/subjects/male": "".join(f"[subj] male | Bob{n}\n" for n in NUMBERS),
    }


@pytest.fixture
def bias_data(tmp_path):
    for benchmark in (winobias, winogender, gap, bug, bbq, stereoset, unqover):
        for name, text in benchmark().items():
            path = tmp_path / "bias" / benchmark.__name__ / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    return tmp_path / "bias"


@pytest.fixture
def redis_keys(redis_server):
    with redis.Redis.from_url(redis_server.url) as client:
        client.flushall()
        yield client


@pytest.fixture(params=["disk", "redis"])
async def storage(request, tmp_path):
    if request.param == "disk":
        storage = disk_storage(tmp_path / "state", ENDLESS_LEASE)
    else:
        request.getfixturevalue("redis_keys")
        storage = redis_storage(request.getfixturevalue("redis_server").url, ENDLESS_LEASE)
    yield storage
    await storage.aclose()
