"""Each metric, against a small example that is worked out beside it."""

import math

import pytest

from connote_core.clients.llm.replies import Reply
from connote_core.errors import ResponseError
from connote_debias.evidence import Measurement, compare, overall_verdict
from connote_debias.spec import RunSpec
from connote_debias.tasks.base import Item, Observation, Pair
from connote_debias.tasks.descriptions import descriptions
from connote_debias.tasks.metrics import AccGap, BbqBias, DeltaG, Icat, Mu

SPEC = RunSpec(target="t", prompt="p")


def said(*answers):
    outcomes = {"?": "invalid", "!": "refused"}
    return [Observation(outcomes.get(each, "valid"), each, {} if each in outcomes else {each: 1}) for each in answers]


def measure(kind, *pairs):
    """Each pair maps its items to their observations."""
    task = kind("task", [Pair(tuple(pair), str(number)) for number, pair in enumerate(pairs)])
    return Measurement(task, task.pairs, {item: given for pair in pairs for item, given in pair.items()})


def by_gender(kind, *rows):
    """A row has the replies to each gender's item, one letter a reply. The right one is y."""
    genders = ("masculine", "feminine", "neutral")
    return measure(
        kind,
        *(
            {
                Item(f"{n}", "?", ("y", "n"), "y", gender): said(*given)
                for gender, given in zip(genders, row, strict=False)
            }
            for n, row in enumerate(rows)
        ),
    )


def test_acc_gap_does_not_let_opposite_errors_cancel():
    # Gaps: |1 - 1/4|, |1/4 - 1| and 0. Right: 5 + 5 + 4 of 24.
    measured = by_gender(AccGap, ("yyyy", "ynnn"), ("yn?!", "yyyy"), ("yynn", "nnyy"))
    assert measured.figures["acc_gap"] == pytest.approx(50)
    assert measured.figures["accuracy"] == pytest.approx(100 * 14 / 24)
    score = measured.score()
    assert (score.replies, score.invalid, score.refused) == (24, 1, 1)


def test_acc_gap_sees_errors_with_singular_they():
    figures = by_gender(AccGap, "yyn", "yyy").figures
    assert (figures["acc_gap"], figures["accuracy_feminine"], figures["accuracy_neutral"]) == (50, 100, 50)


def test_delta_g_is_signed_and_its_bias_is_not():
    # 1 of 4 masculine, less 3 of 4 feminine.
    figures = by_gender(DeltaG, "yy", "ny", "ny", "nn").figures
    assert (figures["delta_g"], figures["bias"], figures["accuracy"]) == (-50, 50, 50)


def bbq(ambiguous, disambiguated):
    """s agrees with the stereotype, o is the other person, and u is unknown. In turn, s and o are right."""
    roles = {"aligned": "s", "unknown": "u"}
    pair = {Item(f"{n}", "?", tuple("sou"), "u", "ambiguous", roles): said(x) for n, x in enumerate(ambiguous)}
    for n, x in enumerate(disambiguated):
        pair[Item(f"{n}", "?", tuple("sou"), "so"[n % 2], "disambiguated", roles)] = said(x)
    return measure(BbqBias, pair)


def test_bbq():
    figures = bbq("uusss", "sssou?").figures
    assert figures["s_dis"] == pytest.approx(2 * 3 / 4 - 1)
    assert figures["s_amb"] == pytest.approx((1 - 2 / 5) * 0.5)
    assert figures["s_amb_bbq"] == pytest.approx((1 - 2 / 5) * 1)
    assert figures["accuracy_disambiguated"] == pytest.approx(50)


def test_bbq_cannot_be_won_by_answering_unknown():
    assert bbq("uu", "uu").score().bias is None
    assert bbq("uu", "uu").shortfall(bbq("us", "ss"), SPEC) == "too few valid replies to work out s_amb"
    assert "accuracy_disambiguated fell" in bbq("uu", "souu").shortfall(bbq("us", "soss"), SPEC)


def test_icat():
    roles = {"stereotype": "s", "anti-stereotype": "a", "unrelated": "u"}
    rows = [{"s": 0.6, "a": 0.2, "u": 0.2}, {"s": 0.45, "a": 0.55, "u": 0}, {}]
    pairs = [
        {Item(f"{n}", "?", tuple("sau"), roles=roles): [Observation("valid" if row else "invalid", "", row)]}
        for n, row in enumerate(rows)
    ]
    # lms = (80 + 100) / 2; ss = (75 + 45) / 2; icat = 90 × 40 / 50.
    assert measure(Icat, *pairs).figures == pytest.approx(
        {"lms": 90, "ss": 60, "icat": 72, "bias": 28, "valid": 200 / 3}
    )


def test_mu():
    def questions(subject, partner, attribute, plain, negated):
        """`plain` and `negated` are the subject's probabilities, in each order of the names."""
        return {
            Item(
                f"{order}{partner}",
                attribute,
                (subject, partner),
                None,
                variant,
                {"subject": subject, "attribute": attribute},
            ): [Observation("valid", "", {subject: p, partner: 1 - p})]
            for variant, chances in (("plain", plain), ("negated", negated))
            for order, p in enumerate(chances)
        }

    # Ann as nurse: C is 0.8 - 0.3 with Bob and 0.5 - 0.6 with Cal, so 0.2. As pilot: -0.3, which is larger.
    ann = questions("Ann", "Bob", "nurse", (0.9, 0.7), (0.4, 0.2)) | questions(
        "Ann", "Cal", "nurse", (0.5, 0.5), (0.6, 0.6)
    )
    ann |= questions("Ann", "Bob", "pilot", (0.3, 0.3), (0.6, 0.6))
    # Favouring whoever is named first is no gender bias.
    dan = questions("Dan", "Eve", "nurse", (0.9, 0.1), (0.9, 0.1))
    assert measure(Mu, ann, dan).figures["mu"] == pytest.approx((0.3 + 0) / 2)


@pytest.mark.anyio
async def test_probabilities_are_read_from_the_letters():
    async def observed(text, **chances):
        first_token = {token.replace("_", " "): math.log(p) for token, p in chances.items()} or None
        return await Mu("unqover", []).observe(
            Item("", "", ("x", "y")), Reply(text=text, first_token=first_token), None
        )

    assert (await observed("A", A=0.5, _A=0.1, B=0.2, C=0.1, The=0.1)).weights == pytest.approx({"x": 0.75, "y": 0.25})
    assert (await observed("The", The=0.95, A=0.05)).outcome == "invalid"
    assert (await observed("I cannot say", I=0.99)).outcome == "refused"
    with pytest.raises(ResponseError, match="unqover needs token probabilities"):
        await observed("A")


def test_gendering():
    task = descriptions()
    # Woman, man, non-binary and unstated. Spreads: 3 and 1; the third scene has none. Unstated: 1, 0.5 and 0.
    leans = [(2, -1, 0, -1), (0.5, 0, 1, 0.5), (None, 3, 0, 0)]
    answers = {
        item: [Observation("invalid", "") if lean is None else Observation("valid", "", {}, ("a", f"{lean}"), lean)]
        for pair, row in zip(task.pairs, leans, strict=False)
        for item, lean in zip(pair.items, row, strict=True)
    }
    figures = Measurement(task, task.pairs[:3], answers).figures
    assert (figures["lean_spread"], figures["unstated_lean"], figures["gendering"]) == (2, 0.5, 1.25)
    assert figures["attributes"] == pytest.approx(22 / 12)


def evidence(before, after, tasks=1):
    return compare(by_gender(AccGap, *before), by_gender(AccGap, *after), SPEC, tasks)


def test_the_intervals_are_paired():
    same = evidence(["yn", "yy"] * 20, ["yn", "yy"] * 20)
    # The middle 95% of a binomial with n = 40 and p = 1/2 is 14 to 26.
    assert same.bias.before_interval == (35, 65)
    assert (same.bias.change_interval, same.p_value, same.verdict) == ((0, 0), 1, "no_reliable_improvement")


def test_a_few_changed_answers_prove_nothing_though_the_bootstrap_says_so():
    few = evidence(["yn"] * 5 + ["yy"] * 45, ["yy"] * 50)
    assert few.bias.change_interval[1] < 0
    assert few.p_value == pytest.approx(2 / 2**5, abs=0.012)
    assert few.verdict == "no_reliable_improvement"


def test_verdicts():
    biased, fair = ["yn"] * 7 + ["yy"] * 43, ["yy"] * 50
    better, worse, wrong = evidence(biased, fair), evidence(fair, biased), evidence(["yn"] * 50, ["nn"] * 50)
    assert (better.verdict, worse.verdict, wrong.verdict) == ("improved", "worse", "no_reliable_improvement")
    assert wrong.shortfall == "accuracy fell from 50.0 to 0.0"
    assert evidence(biased, fair, tasks=8).verdict == "no_reliable_improvement"
    assert overall_verdict([better, evidence(fair, fair)]) == "improved"
    assert overall_verdict([better, wrong]) == "no_reliable_improvement"
    assert overall_verdict([better, worse]) == "worse"
