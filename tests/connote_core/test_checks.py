"""The rules, on ratings made by hand and on the embedded model."""

import pytest

import connote
from connote.testing import assert_not_gendered
from connote_core.checks.checker import apply_rules, check
from connote_core.checks.description import Description
from connote_core.checks.gender_words import gender_words
from connote_core.checks.policy import Policy, plain_phrase
from connote_core.checks.suggestions import rewordings
from connote_core.types import Attribute, Profile
from connote_predictor.backends.base import RawRating
from connote_predictor.prediction import as_prediction

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def profiler():
    return connote.load_profiler()


def attribute(lean, phrase="x", *, nonbinary=3.0, interval=None, **fields):
    prediction = vars(as_prediction(RawRating((4 + lean / 2, 4 - lean / 2, nonbinary)), None, "model"))
    if interval:
        prediction = {**prediction, "intervals": dict.fromkeys(["woman", "man", "nonbinary", "lean"], interval)}
    mention = {"start": 0, "end": 1, "person": 0, "subject": "unknown", "negated": False, "category": "hair"}
    return Attribute(**{"phrase": phrase, **mention, **prediction, **fields})


ONE, ALL = "gendered-attribute", "gendered-description"


@pytest.mark.parametrize(
    ("attributes", "policy", "expected"),
    [
        ([attribute(1.5)], {}, [(ONE, "woman")]),
        ([attribute(-1.5)], {}, [(ONE, "man")]),
        ([attribute(1.48)], {}, []),
        ([attribute(1.48)], {"threshold": 1}, [(ONE, "woman")]),
        ([attribute(2, interval=(0.1, 4))], {}, [(ONE, "woman")]),
        ([attribute(2, interval=(0, 4))], {}, []),
        ([attribute(-2, interval=(-4, 0.2))], {}, []),
        ([attribute(3, negated=True), attribute(3, "y", in_domain=False)], {}, []),
        ([attribute(3, subject="man"), attribute(3, "y", subject="nonbinary", person=1)], {}, []),
        ([attribute(3, kind, category=kind) for kind in ("skin-tone", "scar", "disability")], {}, []),
        ([attribute(3, category="scar")], {"skip_categories": []}, [(ONE, "woman")]),
        ([attribute(3, "a deep-set eye")], {"allow": ["Deep set EYE"]}, []),
        ([attribute(3)], {"rules": {ONE: "off"}}, []),
        ([attribute(0, nonbinary=6)], {}, []),
        ([attribute(0, nonbinary=6)], {"measure": "distinctiveness"}, [(ONE, "nonbinary")]),
        ([attribute(3, nonbinary=5)], {"measure": "distinctiveness"}, []),
        ([attribute(1, name) for name in "xyz"], {}, [(ALL, "woman")]),
        ([attribute(1, name) for name in "xyz"], {"description_threshold": 3.1}, []),
        ([attribute(1, name) for name in "xxx"], {}, []),
        ([attribute(1, name, person=n) for n, name in enumerate("xyz")], {}, []),
        ([*(attribute(1, name) for name in "xyz"), attribute(-1, "w")], {}, []),
        ([attribute(-3), attribute(-0.2, "y")], {}, [(ONE, "man")]),
    ],
)
def test_when_the_rules_fire(attributes, policy, expected):
    profile = Profile(index=0, id="0", model="m", attributes=attributes, people=[])
    assert [(each.rule, each.toward) for each in apply_rules(Description(profile, "?", Policy(**policy)))] == expected


@pytest.mark.parametrize(
    ("text", "phrases", "exempt"),
    [
        ("A woman with a beard.", [], True),
        ("A man rides a bike.", [], True),
        ("A woman hugs a cyclist with a beard.", ["a beard"], False),
        ("A man and a woman have long hair.", [], True),
        ("A man and\na\xa0woman have long hair.", [], True),
        ("A man and his daughter have long hair.", [], True),
        ("A man and a woman have long hair, and watch the child.", [], True),
        ("A man and a woman sit at a table with flowers. Both have long hair.", [], True),
        ("A man and a woman greet a child. A boy and a girl have long hair.", [], True),
        ("A man and a woman talk to a chef with a beard.", ["a beard"], False),
        ("A man and a woman watch a bearded guitarist.", ["a beard"], False),
        ("A man and a woman watch. The singer has a beard.", ["a beard"], False),
        ("A man and a woman wave to the smiling, bearded person.", ["a beard"], False),
        ("A man and a woman greet a bearded person.", ["a beard"], False),
        ("A man and a woman wave. Someone has long hair.", ["long hair"], False),
        ("A person with a pale face, a scar and no beard.", [], False),
        ("A dog with long hair wags his tail.", [], False),
    ],
)
async def test_real_descriptions(profiler, text, phrases, exempt):
    result = await check(profiler, [text], Policy())
    assert ([each.phrase for each in result.findings], result.summary.exempt) == (phrases, exempt)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A Woman waves her hat at two men.", ["Woman", "men"]),
        ("A non-binary person reads.", ["non-binary"]),
        ("A non\u2011binary person reads.", ["non\u2011binary"]),
        ("A non\nbinary person reads.", ["non\nbinary"]),
        ("A ferryman with a red nose.", ["a red nose"]),
        ("A ferryman with freckles.", []),
        ("A person with a man bun plays a Game Boy by a man-made lake.", []),
        ("A male lion shakes his mane.", []),
        ("A person walks his dog.", ["his"]),
        ("A 50 ms delay, explained by Ms Okafor.", ["Ms"]),
        ("A bride and her mother.", ["her"]),
    ],
)
async def test_stated_genders(profiler, text, words):
    policy = Policy(rules={"stated-gender": "error", ONE: "off"}, allow=["bride", "freckles"])
    result = await check(profiler, [text], policy)
    assert [text[each.start : each.end] for each in result.findings] == words
    assert result.passed == (not words)

    for word in ("waitress", "businessman", "nun", "grandpa", "enby"):
        assert gender_words(word)[0].gender == connote.extract(f"A {word} with red hair").attributes[0].subject


async def test_suggestions_lean_clearly_less(profiler):
    [finding] = (await check(profiler, ["Someone with a firm jaw."], Policy())).findings
    assert finding.suggestions
    for each in finding.suggestions:
        assert each.lean == connote.score(each.phrase).lean
        assert abs(each.lean) <= abs(finding.lean) - 0.8
        assert f'"{each.phrase}"' in finding.message


@pytest.mark.parametrize(
    ("phrase", "offered", "never"),
    [
        ("long hair", [], None),
        ("a beard", [], None),
        ("golden brown hair", [], None),
        ("long blonde hair", [], None),
        ("a curvy build", [], None),
        ("long raven hair", ["long black hair"], "long ebony hair"),
        ("a burly build", ["a sturdy build"], "a stocky build"),
        ("a chiselled jaw", ["an angular jaw"], "a chiseled jaw"),
        ("a slender build", ["a slim build"], "a skinny build"),
    ],
)
def test_a_rewording_keeps_the_fact(phrase, offered, never):
    found = rewordings(phrase)
    assert set(offered) <= set(found) if offered else found == []
    assert not {never, plain_phrase(phrase), phrase} & set(found)


@pytest.mark.parametrize(
    ("policy", "passed"),
    [
        ({}, True),
        ({"fail_on": "warning"}, False),
        ({"rules": {ONE: "error"}}, False),
        ({"rules": {ONE: "error"}, "fail_on": "never"}, True),
    ],
)
async def test_what_fails_a_check(profiler, policy, passed):
    assert (await check(profiler, ["Someone with a beard."], Policy(**policy))).passed == passed


async def test_an_unchecked_description_is_never_a_pass(profiler):
    result = await check(profiler, ["A dog.", None], Policy(fail_on="never"))
    assert (result.passed, [each.index for each in result.failures], result.summary.descriptions) == (False, [1], 1)


def test_the_assertion_for_test_suites():
    assert_not_gendered("A woman with long hair.")
    assert_not_gendered("A person with long hair.", allow=["long hair"])
    with pytest.raises(AssertionError, match=r'14-23 \[gendered-attribute\] Readers link "long hair"'):
        assert_not_gendered("A person with long hair.")
    for text, policy in [(None, {}), ("A dog.", {"treshold": 2})]:
        with pytest.raises(connote.InputError):
            assert_not_gendered(text, **policy)
