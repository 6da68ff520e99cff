"""Alt text and captions in YAML and TOML: front matter, and a site's data files."""

import re
import tomllib
from collections.abc import Iterator

from connote.documents.excerpt import Excerpt
from connote.documents.found import Description, Found, ParseError
from connote.records.columns import is_prose
from connote.records.names import describes_an_image
from connote_core.readers.fields import plain_name

_MAY_DESCRIBE = re.compile(r"(?<![a-z])alt|Alt|(?i:caption|fig-cap|aria|(?:image|img|photo|picture)(?s:.{0,300}?)desc)")


def read_yaml(source: Excerpt, field: str | None = None) -> Iterator[Found]:
    if not (field or _MAY_DESCRIBE.search(source.text)):  # Most describe nothing, and the parser is slow.
        return
    import yaml

    try:
        documents = list(yaml.compose_all(source.text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        yield _invalid("YAML", source, mark.index if mark else 0)
        return
    pending: list[tuple[yaml.Node, str, str]] = [(node, "", "") for node in reversed(documents)]
    seen = set()  # An alias repeats a node.
    while pending:
        node, parent, key = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            if node.tag.endswith(":str") and _is_wanted(parent, key, node.value, field) and id(node) not in seen:
                seen.add(id(node))
                written = source[node.start_mark.index : node.end_mark.index]
                yield Description(written.aligned(node.value).as_one_line(), written.starts[0])
        elif id(node) not in seen:
            seen.add(id(node))
            if isinstance(node, yaml.MappingNode):
                named = [(value, name.value) for name, value in node.value if isinstance(name, yaml.ScalarNode)]
                pending += [(value, key, name) for value, name in reversed(named)]
            else:
                pending += [(item, parent, key) for item in reversed(node.value)]


def read_toml(source: Excerpt, field: str | None = None) -> Iterator[Found]:
    if not (field or _MAY_DESCRIBE.search(source.text)):
        return
    try:
        pending: list[tuple[object, str, str]] = [(tomllib.loads(source.text), "", "")]
    except (ValueError, RecursionError):
        yield _invalid("TOML", source, 0)
        return
    cursor = 0
    while pending:
        value, parent, key = pending.pop()
        if isinstance(value, dict):
            pending += [(inner, key, name) for name, inner in reversed(value.items())]
        elif isinstance(value, list):
            pending += [(inner, parent, key) for inner in reversed(value)]
        elif isinstance(value, str) and _is_wanted(parent, key, value, field):
            # The parser gives no positions, so the key is searched for, from the last one on.
            assignment = re.compile(rf"""(?<![\w-]){re.escape(key)}["']?\s*=""")
            found = assignment.search(source.text, cursor) or assignment.search(source.text)
            cursor = found.end() if found else 0
            text = source[cursor : cursor + 6 * len(value) + 1000].aligned(value).as_one_line()
            yield Description(text, text.starts[0])


def _is_wanted(parent: str, key: str, value: str, field: str | None) -> bool:
    if field is not None:
        return is_prose(value) and plain_name(field) in (plain_name(key), plain_name(f"{parent}.{key}"))
    if describes_an_image(parent) and not describes_an_image(key):
        return is_prose(value) and key in ("text", "en")
    return is_prose(value) and describes_an_image(f"{parent} {key}")


def _invalid(kind: str, source: Excerpt, index: int) -> ParseError:
    return ParseError(source.starts[min(index, len(source) - 1)], f"not valid {kind}")
