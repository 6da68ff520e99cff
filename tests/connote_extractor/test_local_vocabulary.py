import re
from pathlib import Path

import pytest

from connote_core.errors import InputError
from connote_extractor import local
from connote_extractor.local import LocalExtractor
from connote_extractor.local.lexicon import WORDS


def write(folder: Path, content: str | bytes) -> Path:
    path = folder / "mine.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    ("content", "text", "expected"),
    [
        ('parts.face.human = ["glabella"]', "Her glabella is wide.", [("a wide glabella", "face", "woman")]),
        ('features.hair.human = "Wolf Cut, shag"', "Men with wolf cuts.", [("wolf cuts", "hair", "man")]),
        ('modifiers.colour = ["umber"]', "Her skin is umber.", [("umber skin", "skin-tone", "woman")]),
        ('modifiers.ignored = ["wet"]', "Her wet hair.", []),
        ('idioms = ["long face"]', "He pulled a long face.", []),
        ('people.woman = ["abuela"]', "An abuela with a braid.", [("a braid", "hair", "woman")]),
        ('titles.man = ["don"]', "Don Pedro has a beard.", [("a beard", "facial-hair", "man")]),
        ('nouns.animal = ["wookiee"]', "A wookiee with long hair.", []),
        ('nouns.place = ["tor"]', "The broad face of Hay Tor.", []),
        ('nouns.worn = ["quiff"]', "A quiff for sale.", []),
        ('nouns.picture = ["woodcut"]', "A woodcut of a beard.", [("a beard", "facial-hair", "unknown")]),
        ('compounds.elbows = ["elbowed"]', "A sharp-elbowed boy.", [("sharp elbows", "body", "man")]),
        ('adjectives.build."a {} build" = ["elfin"]', "An elfin girl.", [("an elfin build", "build", "woman")]),
    ],
)
def test_a_file_extends_the_vocabulary(
    tmp_path: Path, content: str, text: str, expected: list[tuple[str, str, str]]
) -> None:
    mentions = LocalExtractor(vocabulary=[write(tmp_path, content)]).find(text)
    assert [(mention.phrase, mention.category, mention.subject) for mention in mentions] == expected
    assert mentions != LocalExtractor().find(text)


@pytest.mark.parametrize(
    ("content", "text", "expected"),
    [
        ('garments.cultural-dress.plain = ["gomesi"]', "A woman in a gomesi", [("a gomesi", "cultural-dress")]),
        ('garments.accessory.carried = ["bum pouch"]', "He carries bum pouches.", [("bum pouches", "accessory")]),
        ('nouns.clothing = ["skivvy"]', "A man in a skivvy", [("a skivvy", "clothing")]),
        ('garment-words.fabric = ["seersucker"]', "A man in seersucker", [("seersucker clothing", "clothing")]),
        ('garment-words.cultural = ["shinto"]', "A man in a Shinto robe", [("a shinto robe", "cultural-dress")]),
        ('garment-adjectives.accessory."a tiara" = ["tiaraed"]', "A tiaraed girl", [("a tiara", "accessory")]),
        ('impressions.people = ["plucksome"]', "A plucksome girl", [("a plucksome look", "impression")]),
        ('impressions.presentation = ["futch"]', "A futch person", [("a futch appearance", "presentation")]),
        ('impression-forms.suave = ["suavely"]', "He bows suavely.", [("a suave look", "impression")]),
        ('modifiers.impression = ["saturnine"]', "His saturnine face", [("a saturnine look", "impression")]),
        ('impressions.literal = ["stern"]', "His stern face", []),
    ],
)
def test_a_file_extends_the_cues(tmp_path, content, text, expected):
    cues = LocalExtractor(vocabulary=[write(tmp_path, content)]).describe(text).cues
    assert [(cue.phrase, cue.category) for cue in cues] == expected
    assert cues != LocalExtractor().describe(text).cues


def test_the_code_reads_every_word_list_and_no_other():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(local.__file__).parent.rglob("*.py"))
    assert set(re.findall(r"\bWORDS\.(\w+)", source)) == set(vars(WORDS))


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("[parts", "Expected ']'"),
        (b"\xff\xfe", "can't decode"),
        ("format_version = 2", "format version 2, which needs a newer Connote"),
        ('format_version = "one"', "format_version must be 1"),
        ('colours = ["red"]', "unknown key colours; expected one of parts, features"),
        ('parts.wings.human = ["wing"]', "unknown key parts.wings; expected one of hair"),
        ('parts.face = ["snout"]', "parts.face must be a table"),
        ("modifiers.colour = 3", "modifiers.colour must be a list of strings"),
        ('modifiers.colour = ["red", 3]', "modifiers.colour must be a list of strings"),
        ('modifiers.colour = ["re*d"]', "modifiers.colour has 're*d'"),
        ('idioms = ["one two three four five"]', "a term is 1 to 4 words"),
        (f'idioms = ["{"a" * 49}"]', "at most 48 characters"),
        ('adjectives.build."a {name} build" = ["elfin"]', "adjectives.build has 'a {name} build'"),
        ('garments.hats.plain = ["fez"]', "unknown key garments.hats; expected one of clothing, accessory"),
        ('compounds.wings = ["winged"]', "compounds.wings is not listed under parts or features"),
    ],
)
def test_a_malformed_file_is_named_with_its_fault(tmp_path: Path, content: str | bytes, fault: str) -> None:
    path = write(tmp_path, content)
    with pytest.raises(InputError) as raised:
        LocalExtractor(vocabulary=[path])
    assert raised.value.code == "invalid_vocabulary"
    assert str(path) in raised.value.detail
    assert fault in raised.value.detail


def test_a_missing_file_is_named(tmp_path: Path) -> None:
    with pytest.raises(InputError, match=r"absent\.toml: No such file"):
        LocalExtractor(vocabulary=[tmp_path / "absent.toml"])
