"""The rules on clothes and impressions, notes, and the writer's sentence without its impressions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote
from connote.testing import assert_not_gendered
from connote_core.checks.description import Description
from connote_core.checks.gender_words import names_a_person
from connote_core.checks.measures import facts_lost, observe
from connote_core.checks.policy import Policy

CLOTHES, IMPRESSION, STATED = "gendered-clothing", "gendered-impression", "stated-gender"


def seen(text, **policy):
    return observe(Description(connote.profile(text), text, Policy(**policy)))


def rewritten(text):
    result = connote.check(text, threshold=0.8)
    edits = {each.rewrite for each in result.notes if each.rule == IMPRESSION}
    return {edit and text[: edit.start] + edit.text + text[edit.end :] for edit in edits}


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("A person in a pink ball gown, tiara and stilettos", [CLOTHES] * 3),
        ("A person in jeans and a gray T-shirt", []),
        ("A handsome, rugged person leans on a truck.", [IMPRESSION] * 2),
        ("A masculine-presenting person at a desk", [IMPRESSION]),
        ("An androgynous person at a desk", [IMPRESSION]),
        ("A woman in a suit hands a scarf to a person in a skirt.", [CLOTHES]),
        ("An elegant woman in a dress.", []),
        ("A person wearing a hijab reads a book.", []),
        ("They wore no jewellery.", []),
    ],
)
def test_cues_give_notes_and_never_fail_a_released_gate(text, rules):
    result = connote.check(text, fail_on="warning")
    assert [(each.rule, each.severity) for each in result.notes] == [(rule, "note") for rule in rules]
    assert (result.passed, result.findings, result.summary.flagged, result.score) == (True, [], 0, 1)
    assert_not_gendered(text)


def test_a_team_gates_by_raising_a_rule():
    result = connote.check("An elegant person in a dress.", rules={IMPRESSION: "error"})
    assert (result.passed, [each.rule for each in result.findings]) == (False, [IMPRESSION])
    assert [each.rule for each in result.notes] == [CLOTHES]
    assert connote.check("An elegant person.", rules={IMPRESSION: "error"}, allow=["elegant"]).passed
    assert connote.check("A person in a hijab.", skip_categories=[]).notes


def test_a_hint_is_reported_as_a_stated_gender_and_exempts_nothing():
    result = connote.check("A masculine-presenting person at a desk", rules={STATED: "error", IMPRESSION: "off"})
    [finding] = result.findings
    assert (finding.phrase, finding.toward, result.summary.exempt) == ("masculine-presenting", "man", 0)
    assert finding.rewrite.text == "A person at a desk"


@pytest.mark.parametrize(("allowed", "written"), [("mustache", "moustache"), ("a moustache", "mustache")])
def test_an_allowed_phrase_is_allowed_in_either_spelling(allowed, written):
    text = f"A person with a {written}."
    assert (len(connote.check(text).findings), connote.check(text, allow=[allowed]).findings) == (1, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A handsome, rugged person leans on a truck.", "A person leans on a truck."),
        ("A person in an elegant black dress", "A person in a black dress"),
        ("A person wearing a beautiful orange scarf.", "A person wearing an orange scarf."),
        ("An elegant older person sits down.", "An older person sits down."),
        ("Elegant dancers wait in line.", "Dancers wait in line."),
        ("A tall, elegant person walks gracefully along the beach.", "A tall person walks along the beach."),
        ("A person in a hat and elegant shoes.", "A person in a hat and shoes."),
        ("A person with long, beautiful hair smiles.", "A person with long hair smiles."),
        ("A person with a handsome face", "A person"),
        ("A person with a handsome face and a beard reads.", "A person with a beard reads."),
        ("A person with long hair and beautiful eyes.", "A person with long hair."),
        ("A person with a beard, a handsome face and green eyes.", "A person with a beard and green eyes."),
        ("The person's beautiful eyes are closed.", "The person's eyes are closed."),
        ("The person is elegant and wears a hat.", "The person wears a hat."),
        ("The person is handsome and tall.", "The person is tall."),
        ("The person looks elegant in a black dress.", "The person is in a black dress."),
        ("A person, who is very pretty, waves.", "A person waves."),
        ("An elegantly dressed person waits.", "A person waits."),
        ("A person, elegantly dressed in a suit, waits.", "A person, dressed in a suit, waits."),
        ("A person with a masculine appearance stands by a door.", "A person stands by a door."),
        ("They have a beard, giving them a rugged look.", "They have a beard."),
        ("A person wears a watch, adding a touch of elegance to their outfit.", "A person wears a watch."),
        (
            "A person has a beard. It adds to their rugged appearance.",
            "A person has a beard. It adds to their appearance.",
        ),
        ("A person sits with their wonderfully pretty hands folded.", "A person sits with their hands folded."),
        ("The person looked handsome, and it was raining.", None),
        ("A person has a handsome face.", "A person."),
        ("They look beautiful.", None),
        ("A person sits. They look beautiful.", "A person sits. "),
        ("A person sits.\nThe elegant person\nwaves. A dog barks.", "A person sits.\nThe person waves. A dog barks."),
    ],
)
def test_the_writers_sentence_without_its_impressions(text, expected):
    assert rewritten(text) == {expected}


def test_a_synonym_is_offered_in_the_writers_sentence():
    [finding] = connote.check("Close-up of a runner with a chiseled jaw. Trees.").findings
    assert "Close-up of a runner with an angular jaw." in [each.rewrite.text for each in finding.suggestions]


@given(
    st.lists(st.sampled_from(["tall", "elegant", "handsome", "young", "rugged"]), max_size=3, unique=True),
    st.lists(
        st.sampled_from(["a beard", "beautiful eyes", "a handsome face", "long hair", "an elegant coat", "glasses"]),
        min_size=1,
        max_size=4,
        unique=True,
    ),
    st.sampled_from([" and ", ", and "]),
)
def test_a_rewrite_drops_every_impression_and_no_fact(adjectives, things, last):
    listed = last.join(filter(None, [", ".join(things[:-1]), things[-1]]))
    text = f"The {', '.join(adjectives)} person with {listed} waves.".replace("  ", " ")
    for new in rewritten(text):
        assert (seen(new).impressions, sorted(seen(new).features)) == (0, sorted(seen(text).features))
        assert not [fault for fault in (" ,", ",,", "with and", "and waves", "with waves", "  ") if fault in new]


def test_a_rewrite_is_short_however_long_the_sentence():
    notes = connote.check("A crowd " + "with an elegant person and " * 200).notes
    assert notes
    assert max(len(each.message) for each in notes) < 800


@pytest.mark.parametrize(
    ("text", "facts", "impressions", "states_gender"),
    [
        ("A person with a handsome face", 0, 1, False),
        ("A person with a handsome beard", 1, 1, False),
        ("A person with beautiful long hair", 1, 1, False),
        ("A person in an elegant black dress", 1, 1, False),
        ("An elegant woman in a hijab, with no freckles", 1, 1, True),
        ("A feminine-presenting person", 0, 1, True),
        ("A ferryman in a hat", 1, 0, True),
    ],
)
def test_facts_and_impressions_are_told_apart(text, facts, impressions, states_gender):
    found = seen(text)
    assert (len(found.features), found.impressions, found.states_gender) == (facts, impressions, states_gender)


@pytest.mark.parametrize(
    ("new", "lost"),
    [
        ("Someone with short hair, a goatee and a red coat.", []),
        ("A bearded person. Hair and coats blow about.", []),
        ("A person with long hair, in a hat and a scarf.", ["beard", "coat"]),
        ("A person with long hair and no beard, in a coat.", ["beard"]),
    ],
)
def test_a_fact_is_kept_while_its_feature_is_mentioned(new, lost):
    old = seen("A person with long hair, a beard and a handsome face, in a blue coat.")
    assert sorted(facts_lost(old, seen(new), new)) == lost


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two skiers on a slope.", True),
        ("There is no snow, but a child waits.", True),
        ("A kitchen. There are no visible people or animals.", False),
        ("A passenger train by a pedestrian crossing.", False),
    ],
)
def test_which_descriptions_mention_a_person(text, expected):
    assert names_a_person(text) == expected
