"""Every route that takes a body is sent the costliest ones that its schema suggests."""

import json
import random

import httpx

from tests.support.processes import Server, scripted_server
from tests.support.watching import staying_healthy

BODY_LIMIT = 8 * 2**20
VALUE_LIMIT = 300_000
SEPARATOR_LIMIT = 500_000
FIELD_LIMIT = 2_000
WRONG = ["7", "1.5", "null", "[]", "{}", '"Ā"', '{"a":{}}', "[[7]]"]
FILES = [
    ("", "a\n", ""),
    ("", "\n", ""),
    ("", "a, ", ""),
    ("id,text", ",", "\n1,a"),
    ("id,text\n1,a", ",", ""),
    ("id,text\n", "1,a\n", ""),
    ('id,text\n1,"', '""', ""),
    ("[", "[],", "7]"),
    ("[", "{},", "7]"),
    ("[", '"a",', "7]"),
    ("", "[", ""),
    ("", "{}\n", ""),
    ('{"text": "a", "other": [', "[],", "7]}"),
    ('{"text": "a", "other": [', '{"a":{}},', "7]}\n{}"),
    ('{"items": [', '{"text":"a"},', "7]}"),
]
HOLE = "the value under test"
COMPLETION = {"choices": [{"message": {"role": "assistant", "content": "A"}, "finish_reason": "stop"}]}


class Schema:
    def __init__(self, spec):
        self._spec = spec

    def choices(self, schema):
        if "$ref" in schema:
            return self.choices(self._spec["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
        if options := schema.get("anyOf") or schema.get("oneOf"):
            shared = {"examples": schema["examples"]} if "examples" in schema else {}
            return [shared | each for option in options for each in self.choices(option)]
        return [schema]

    def example(self, schema):
        schema = self.choices(schema)[0]
        if given := schema.get("examples") or schema.get("enum"):
            return given[0]
        if schema.get("type") == "object":
            return {name: self.example(schema["properties"][name]) for name in schema.get("required", ())}
        if schema.get("type") == "array":
            return [self.example(schema["items"])] * schema.get("minItems", 0)
        return {"string": "a beard", "boolean": True}.get(schema.get("type"), schema.get("minimum", 1))

    def places(self, schema, put=lambda value: value, path="body"):
        """Each list, mapping and string, with a function that makes a valid body around a value in its place."""
        for choice in self.choices(schema):
            if choice.get("type") in ("array", "object") or (choice.get("type") == "string" and "enum" not in choice):
                yield path, choice, put
            if "items" in choice:
                yield from self.places(choice["items"], lambda value: put([value]), f"{path}[]")
            for name, field in choice.get("properties", {}).items():
                around = self.example(choice)
                yield from self.places(
                    field, lambda value, around=around, name=name: put(around | {name: value}), f"{path}.{name}"
                )

    def fillings(self, schema, wrong):
        """As JSON. Some pass every limit, and the others stop just short of each one."""
        room = BODY_LIMIT - 2_000
        if schema["type"] == "string":
            yield json.dumps("a, " * (min(room, schema.get("maxLength", room)) // 3))
            return
        if schema["type"] == "object":
            known = json.dumps(self.example(schema))[1:-1]
            for count in (room // 14, VALUE_LIMIT - 100, FIELD_LIMIT - 100):
                yield f"{{{known}{',' * bool(known)}{UNKNOWN_FIELDS[: count * 11 - 1]}}}"
            return
        for value in (wrong(), json.dumps(self.example(schema["items"]))):
            fitting, values = room // (len(value.encode()) + 1), 1 + sum(map(value.count, ",[{"))
            for count in {fitting, (VALUE_LIMIT - 100) // values, schema.get("maxItems", 10_000)}:
                yield f"[{','.join([value] * min(count, fitting))}]"


UNKNOWN_FIELDS = "".join(f'"{number:06}":7,' for number in range(BODY_LIMIT // 14))


def bodies(schema, body, seed):
    chance = random.Random(seed)
    if body.get("format") == "binary":
        for start, repeated, end in FILES:
            fitting = (BODY_LIMIT - len(start + end)) // len(repeated)
            separators = sum(map(repeated.count, [*"\n,[{", '""']))
            for count in {fitting, min(fitting, (SEPARATOR_LIMIT - 100) // separators)}:
                yield f"a file of {start + repeated * 3!r}… ({count:,})", (start + repeated * count + end).encode()
        return
    for place, kind, put in schema.places(body):
        for filling in schema.fillings(kind, lambda: chance.choice(WRONG)):
            content = (
                json.dumps(put(HOLE)).replace("small:default", "small").replace(json.dumps(HOLE), filling).encode()
            )
            yield f"{place} = {filling[:40]}… ({len(filling):,})", content


def test_no_body_costs_much_memory_or_holds_up_the_health_check(tmp_path):
    with scripted_server(lambda *_: (200, COMPLETION)) as llm:
        # The endpoints of the schema's examples, so that jobs are really made and chats passed on.
        endpoints = "".join(f'[{name}]\nurl = "{llm}"\nmodel = "m"\n' for name in ("small", "large"))
        (tmp_path / "endpoints.toml").write_text(endpoints)
        env = {"CONNOTE_STATE_DIR": str(tmp_path / "state"), "CONNOTE_ENDPOINTS": str(tmp_path / "endpoints.toml")}
        with Server(env=env) as server, httpx.Client(base_url=server.url, timeout=300) as http:
            spec, accepted = http.get("/openapi.json").json(), set()
            takers = [
                (method, path, media_type, content["schema"])
                for path, operations in spec["paths"].items()
                for method, operation in operations.items()
                for media_type, content in operation.get("requestBody", {}).get("content", {}).items()
            ]
            with staying_healthy(server) as watch:
                for method, path, media_type, body in takers:
                    for what, content in bodies(Schema(spec), body, seed=path):
                        reply = http.request(method, path, content=content, headers={"Content-Type": media_type})
                        assert reply.status_code // 100 in (2, 4), (path, what, reply.text)
                        watch.check(f"{path}: {what}")
                        accepted |= {path} if reply.is_success else set()
                        if job := reply.headers.get("location"):
                            http.delete(job)
    # Or the bodies would be testing only the first check of each route.
    assert accepted >= {path for _, path, *_ in takers}
