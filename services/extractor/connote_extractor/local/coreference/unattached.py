"""Parts that nothing before them ties to an owner: "the dark eyes flashed", "long hair blowing in the wind"."""

from connote_extractor.local.coreference.discourse import THING, Discourse, Referent
from connote_extractor.local.coreference.links import Ownership
from connote_extractor.local.coreference.references import References
from connote_extractor.local.lexicon import WORDS, Body
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, NOUNS, Chunks

_OF_THE_HEAD = ("hair", "facial-hair", "face", "eyes", "makeup")


class UnattachedPart:
    """A part with no stated owner. It may well be a person's, though there is seldom any telling whose."""

    def __init__(self, chunks: Chunks, index: int, body: Body, references: References, discourse: Discourse) -> None:
        self._chunks = chunks
        self._index = index
        self._part = chunks[index]
        self._body = body
        self._references = references
        self._discourse = discourse
        self._about = {referent.kind for referent in discourse.latest()} | references.kinds
        is_set_off = all(chunks.at(index + step).role in ("break", "comma", "and") for step in (-1, 1))
        self._is_a_keyword = is_set_off and self._part.article != "the"

    def ownership(self) -> Ownership:
        if self._is_a_keyword and not self._part.determiner and (person := self._discourse.only_person()):
            return Ownership(person, "loose")
        return Ownership(Referent("person") if self._is_human() else THING, "loose" if self._is_a_keyword else "none")

    def _is_human(self) -> bool:
        if self._describes_nobody():
            return False
        if self._part.is_only_human or self._part.suits_only_people:
            return True
        if "animal" in self._references.kinds and self._part.text not in WORDS.hands:
            return False
        subject = self._references.subject_at(self._index) or self._part
        is_about_a_thing = subject.role == "thing" and not (subject.is_unlisted or subject.head.word.is_a_picture)
        if self._is_characteristic() and not is_about_a_thing:
            return True
        if "person" in self._about:
            follows_a_thing = self._references.of(subject) is THING and subject.role != "body"
            return not follows_a_thing or self._part.article == "the"
        return self._is_what_a_caption_shows()

    def _describes_nobody(self) -> bool:
        before = self._chunks.at(self._index - 1).text
        if before == "for" and not (self._part.is_only_human and self._part.article == "the"):
            return True  # "Shampoo for dry hair."
        if before in WORDS.likening and (self._body.category == "body" or "person" not in self._about):
            return True
        if "person" not in self._about and ("animal" in self._about or self._chunks.qualifies_a_noun(self._index)):
            return True
        if self._chunks.is_in_a_story(self._index):
            return False
        return self._is_unworn() or ("person" not in self._about and self._is_of_a_still_life())

    def _is_unworn(self) -> bool:
        """As in "wigs on a shelf", but not "a person in a wig" or "a wig on a patient"."""
        part = self._part
        if self._is_a_keyword or not any(token.word.is_worn for token in (*part.modifiers, part.head)):
            return False
        if "person" in self._about:
            return self._lies_on_a_thing()
        return all(other.is_part_of_a_thing for other, _ in self._chunks.parts_near(self._index))

    def _is_of_a_still_life(self) -> bool:
        """As in "a pork belly", "a graph of baldness" and "a ponytail on a table"."""
        topic, link = (self._chunks.at(self._index - step) for step in (2, 1))
        shows_it = topic.head.word.is_a_picture or topic.head.word.is_a_detail
        is_a_topic = link.text in WORDS.before_a_topic and topic.role in ("thing", "unknown") and not shows_it
        return self._part.is_part_of_a_thing or is_a_topic or self._lies_on_a_thing()

    def _lies_on_a_thing(self) -> bool:
        link, thing = (self._chunks.at(self._index + step) for step in (1, 2))
        is_a_support = thing.role == "thing" and thing.text not in WORDS.settings and thing.article in WORDS.indefinite
        return link.text == "on" and is_a_support and not self._chunks.parts_near(self._index)

    def _is_characteristic(self) -> bool:
        """A story's parts are mostly its characters', where a picture's are often a thing's."""
        is_in_a_story = self._chunks.is_in_a_story(self._index) and self._body.category != "body"
        return is_in_a_story or self._chunks.is_in_a_portrait(self._index)

    def _is_what_a_caption_shows(self) -> bool:
        """As in "a hand holding a cup"."""
        after = self._chunks.at(self._index + 1)
        acts = self._part.article != "the" and (after.role == "with" or after.text.endswith("ing"))
        comes_first = all(other.role not in NOUNS for _, other in self._chunks.before(self._index))
        return (self._is_a_keyword and "thing" not in self._about) or (acts and comes_first)


def is_of_the_one_shown(chunks: Chunks, index: int) -> bool:
    """As in "A man sits. A beard hides the chin" and "Long hair blowing, a woman runs". A hand may be anyone's."""
    part = chunks[index]
    if part.body is None or part.body.category not in _OF_THE_HEAD:
        return False
    is_someone_new = part.article in WORDS.someone_new and not part.body.stands_alone
    opens_a_clause = chunks.at(index - 1).role in JOINERS | {"break", "with"}
    others = (place for place, other in chunks.after(index) if other.role in BEINGS or other.role == "pronoun")
    stands_apart = all(chunks[place - 1].role == "comma" for place in others)
    return opens_a_clause and stands_apart and not is_someone_new and not chunks.is_in_a_story(index)
