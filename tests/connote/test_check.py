"""`connote check`, as a user runs it."""

import json
import os
import random
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import httpx
import pytest
from pydantic_sarif.model import StaticAnalysisResultsFormatSarifVersion210JsonSchema as Sarif

from connote.linting.config import Config, Projects
from connote.linting.ignoring import Ignoring
from connote.linting.walking import Source, sources
from connote_core.checks.rules import RULES
from tests.support.processes import CONNOTE, refusing_url, run_connote, running_server, scripted_server

ALT = "A person with long hair"
IMAGE = f"![{ALT}](a.png)\n"
TAG = f'<img alt="{ALT}">\n'


class Site:
    def __init__(self, folder):
        self.folder = folder

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def run(self, *arguments, **options):
        return run_connote("check", *arguments, cwd=self.folder, **options)

    def check(self, *arguments, status=0, **options):
        done = self.run(*arguments, "--format", "json", **options)
        assert done.returncode == status, done.stderr
        return {**json.loads(done.stdout), "stderr": done.stderr}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def spans(report):
    return [tuple(each[key] for key in ("line", "column", "end_line", "end_column")) for each in report["findings"]]


def places(report):
    return [f"{each['path']}:{each['line']}" for each in report["findings"]]


FILES = {
    "fence.md": (f"```\n{IMAGE}```\n<!-- {IMAGE} {TAG} -->", []),
    "comment.html": (f"<!-- {TAG} -->", []),
    "twice.md": (f"![{ALT} greets a person with long hair](a.png)", [(1, 17, 1, 26), (1, 48, 1, 57)]),
    "entities.html": ('<img alt="It&rsquo;s someone with long&nbsp;hair">', [(1, 35, 1, 49)]),
    "windows.html": (f'\ufeff<p>\r\n😀<img alt="😀 {ALT}">\r\n', [(2, 28, 2, 37)]),
    "first-line.md": (f"\ufeff😀 {IMAGE}", [(1, 19, 1, 28)]),
    "braces.jsx": ('<>\n<img alt={longHair} />\n<img alt={"someone with long hair"} />\n</>', [(3, 25, 3, 34)]),
    "around-code.md": (
        f"{IMAGE}\n<!-- connote-disable -->\n{IMAGE}\n```\n<!-- connote-enable -->\n```\n{IMAGE}\n"
        f"<!-- connote-enable -->\n```\n<!-- connote-disable -->\n```\n{IMAGE}",
        [(1, 17, 1, 26), (15, 17, 15, 26)],
    ),
    "long.html": (f'<img alt="{"The sky is very blue. " * 1000}{ALT}">', [(1, 22025, 1, 22034)]),
    "wrapped.html": ("<IMG\rALT='A person with long\r  hair'>", [(2, 20, 3, 7)]),
    "wide.HTML": (TAG.encode("utf-16"), [(1, 25, 1, 34)]),
    "legacy.csv": (f'id;alt\r\n1;"Café\r\n\r\n{ALT}"\r\n'.encode("cp1252"), [(4, 15, 4, 24)]),
    "prose.txt": (f"Sam has long hair, and\nshe smiles.\n\n{ALT}.", [(4, 15, 4, 24)]),
    "next-line.tsx": (
        f"<>\n{{/* connote-disable-next-line -- a portrait */}}\n<img\n alt='{ALT}' />\n<img alt='{ALT}' /></>",
        [(5, 25, 5, 34)],
    ),
    "next-line.mdx": (f"{{/* connote-disable-next-line gendered-attribute */}}\n\n{IMAGE}{IMAGE}", [(4, 17, 4, 26)]),
    "next-line.txt": (f"<!-- connote-disable-next-line -->\n{ALT}.\nThen {ALT}.", [(3, 20, 3, 29)]),
    "this-line.html": (f"{TAG.strip()} <!-- connote-disable-line -->\n{TAG}", [(2, 25, 2, 34)]),
    "other-rule.html": (f"<!--connote-disable stated-gender, gendered-description-->\n{TAG}", [(2, 25, 2, 34)]),
    "mistyped.html": (f"<!-- connote-disable gendered -->\n{TAG}", [(2, 25, 2, 34)]),
    "other-tool.html": (f"<!-- connote-ignore -->\n{TAG}", [(2, 25, 2, 34)]),
    "shop.csv": (f"Handle,Image Src,Image Alt Text\nhat,a.png,{ALT}", [(2, 25, 2, 34)]),
    "titled.csv": (f"Export\nid,alt\n1,{ALT}", [(3, 17, 3, 26)]),
    "pipeline.jsonl": (f'{{"image": "a", "generated_text": "{ALT}"}}', [(1, 49, 1, 58)]),
    "whole.vue": (f"<template>{TAG}</template><!-- connote-disable-file -->", []),
}


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("varied")).write({name: content for name, (content, _) in FILES.items()})
    return site, site.check(".")


@pytest.mark.parametrize("name", FILES)
def test_findings_are_where_an_editor_shows_them(varied, name):
    _, report = varied
    assert spans({"findings": [each for each in report["findings"] if each["path"] == name]}) == FILES[name][1]


def test_a_finding_and_the_warnings(varied):
    _, report = varied
    expected = {"rule": "gendered-attribute", "severity": "warning", "phrase": "long hair", "lean": 2.4}
    assert all(each.items() >= expected.items() and each["ratings"]["woman"] == 6.67 for each in report["findings"])
    assert "mistyped.html:1: 'gendered' is not a rule" in report["stderr"]
    assert "other-tool.html:1: connote-ignore is not a known comment" in report["stderr"]
    assert "titled.csv: the header is on line 2" in report["stderr"]
    assert "legacy.csv: line 2 is not UTF-8" in report["stderr"]
    assert (report["summary"]["exempt"], report["summary"]["disabled"]) == (1, 7)


@pytest.mark.parametrize("name", ["around-code.md", "windows.html", "braces.jsx", "legacy.csv", "prose.txt"])
def test_standard_input_gives_the_same_findings(varied, name):
    site, _ = varied
    assert spans(site.check("-", stdin=(site.folder / name).read_bytes())) == FILES[name][1]


def test_bad_files_are_named_and_the_rest_are_checked(site):
    site.write({"a.md": IMAGE, "bad.html": bytes(range(256)), "c.jsonl": f'{{"alt": "\\ud800"}}\n{{\n"{ALT}"\n'})
    (site.folder / "link.md").symlink_to("nowhere")
    report = site.check(".", "missing", "--fail-on", "warning", status=2)
    assert (places(report), report["passed"]) == (["a.md:1", "c.jsonl:3"], False)
    for cause in ("bad.html: is a binary", "c.jsonl:1: ", "c.jsonl:2: not valid JSON", "link.md: ", "missing: "):
        assert f"error: {cause}" in report["stderr"]


def test_a_missing_path_is_never_a_pass(site):
    assert site.run("missing.md").returncode == 2


def test_what_a_walk_reads(site):
    read = ["a.md", "docs/keep.gen.md", "docs/top.md", "lib/build/a.md"]
    skipped = ["a.gen.md", "build/keep.gen.md", "docs/draft.md", "node_modules/a.md", "top.md", "old/a.md", "x.md"]
    site.write(dict.fromkeys(read + skipped, IMAGE)).write(
        {
            ".gitignore": "*.gen.md\r\n/build/\r\n/top.md\r\n\\\r\n!\r\n[z-a]\r\n",
            "docs/.gitignore": "draft.md\n!keep.gen.md\n",
            "build/.gitignore": "!*.md\n",
            "connote.toml": 'exclude = ["old"]',
            "package.json": json.dumps({"description": ALT}),
            "tsconfig.json": '{\n// a comment\n"strict": true,\n}',
            "prices.csv": "item,price\nlong hair,1,2\n",
            "photo.png": b"\x89PNG\0",
        }
    )
    (site.folder / "docs" / "loop").symlink_to("..")
    (site.folder / "same.md").symlink_to("a.md")
    os.mkfifo(site.folder / "pipe.md")
    assert places(site.check(".", "a.md", "--exclude", "x.*")) == [f"{name}:1" for name in read]

    named = site.check("build/keep.gen.md", "docs/draft.md", "old/a.md", "--fail-on", "warning")
    assert (named["findings"], named["stderr"].count("was skipped")) == ([], 3)
    assert "warning: no descriptions were found" in named["stderr"]
    assert places(site.check("build")) == ["build/keep.gen.md:1"]
    assert places(site.check("top.md", "--no-gitignore")) == ["top.md:1"]


def test_a_repository_is_not_ignored_by_the_one_around_it(site):
    site.write({".gitignore": "*", "inner/.git/info/exclude": "b.md", "inner/a.md": IMAGE, "inner/b.md": IMAGE})
    assert places(site.check("inner/a.md", "inner/b.md")) == ["inner/a.md:1"]


def test_a_walk_ignores_what_git_does(site, monkeypatch):
    globs = r"a b a/ b/ /a /b *.md /x.md a/* a/** ** **/b a/b a/**/x.md * */ y* a/b/ [^x].md ?.md \x.md #a"
    folders = ["", "a/", "a/b/", "b/", "a/a/", "b/a/", "a/b/a/"]
    site.write({f"{folder}{name}.md": "" for folder in folders for name in "xy"})
    monkeypatch.chdir(site.folder)
    subprocess.run(["git", "init", "--quiet"], check=True)
    chance = random.Random(0)
    for _ in range(100):
        for folder in folders[:3]:
            lines = (chance.choice(["{}", "{} ", "!{}"]).format(glob) for glob in chance.sample(globs.split(), 2))
            site.write({f"{folder}.gitignore": "\n".join(lines)})
        listed = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard", "*.md"], text=True)
        walked = sources(["."], Ignoring(Projects()), print)
        assert {source.name for source in walked if isinstance(source, Source)} == set(listed.split())


def test_each_file_follows_its_nearest_settings(site):
    site.write(
        {
            "pyproject.toml": '[tool.connote]\nallow = ["long hair"]',
            "a.md": IMAGE,
            "strict/connote.toml": '[rules]\ngendered-attribute = "error"',
            "strict/pyproject.toml": "[project]",
            "strict/b.md": IMAGE,
        }
    )
    assert places(site.check(status=1)) == ["strict/b.md:1"]
    assert places(site.check("--rule", "gendered-attribute=warning")) == ["strict/b.md:1"]
    assert places(site.check("--config", "pyproject.toml")) == []


def test_settings_in_a_folder_above_exclude_from_there(site):
    site.write({"ci.toml": 'exclude = ["docs/old"]', "docs/a.md": IMAGE, "docs/old/a.md": IMAGE})
    assert places(Site(site.folder / "docs").check("--config", "../ci.toml")) == ["a.md:1"]


def test_a_report_to_standard_output_is_added_to_a_log(site):
    log = site.write({"log": "before\n"}).folder / "log"
    with log.open("a") as appending:
        subprocess.run([*CONNOTE, "check", "--output", "/dev/stdout"], cwd=site.folder, stdout=appending, check=True)
    assert log.read_text().startswith("before\nNo findings.")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("treshold = 2", "unknown key 'treshold'"),
        ('rules.gendered = "off"', "unknown rule 'gendered'"),
        ('threshold = "2"', "threshold: Input should be a valid number"),
        ('url = "http://127.0.0.1:1"', "url cannot be set in a file"),
        ("allow = [", "is not valid TOML"),
    ],
)
def test_bad_settings_are_errors(site, settings, cause):
    done = site.write({"connote.toml": settings, "a.md": IMAGE}).run()
    assert (done.returncode, f"connote.toml: {cause}" in done.stderr) == (2, True)


def test_a_baseline_survives_moves_and_counts_copies(site):
    site.write({"docs/a.md": IMAGE * 2, "b.md": IMAGE})
    assert site.run("--write-baseline", "accepted.json", "--fail-on", "warning").returncode == 0
    site.write({"connote.toml": 'baseline = "accepted.json"', "docs/a.md": f"# New\n\n> {IMAGE}\n\n{TAG}"})
    report = Site(site.folder / "docs").check("..", "--fail-on", "warning")
    assert (report["findings"], report["summary"]["baselined"]) == ([], 3)

    site.write({"docs/a.md": IMAGE * 3, "c.md": IMAGE})
    assert places(site.check("--fail-on", "warning", status=1)) == ["c.md:1", "docs/a.md:3"]
    assert site.run("docs", "--write-baseline", "accepted.json").returncode == 0
    assert places(site.check()) == ["c.md:1"]


def test_a_baseline_is_never_missed_or_written_over_another_file(site):
    site.write({"a.json": '{"alt": "A dog"}'})
    assert [site.run(*flags).returncode for flags in (["--baseline", "b"], ["--write-baseline", "a.json"])] == [2, 2]
    assert (site.folder / "a.json").read_text() == '{"alt": "A dog"}'


def test_the_text_report(site):
    assert site.write({"a.html": f"\t漢 {TAG}<img alt='A man'>"}).run().stdout == (
        "| A person with long hair\n"
        "|               ^^^^^^^^^\n"
        'a.html:1:28: warning [gendered-attribute] Readers link "long hair" more with women than with men '
        "(lean +2.4; woman 6.7, man 4.3, non-binary 4.6), and no gender is stated.\n\n"
        "1 warning. Read 2 descriptions in 1 file; 1 exempt for stating a gender.\n"
    )


def test_the_manual_shows_real_output_and_the_real_defaults(site):
    manual = (Path(__file__).parents[2] / "docs" / "checks.md").read_text(encoding="utf-8")
    text, flags, shown = re.search(r"\$ echo '(.*?)' \| connote check (.*?)\n(.*?)```", manual, re.DOTALL).groups()
    site.write({"connote.toml": re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]})
    assert site.run(*flags.split(), stdin=text.encode()).stdout == shown
    documented = Projects(site.folder / "connote.toml").default.config
    assert documented.model_dump() == {**Config().model_dump(), "rules": {name: RULES[name].default for name in RULES}}


def test_sixty_advisory_findings_pass_with_capped_annotations(site):
    done = site.write({"a.md": IMAGE * 60}).run("--format", "github")
    assert (done.returncode, done.stdout.count("::warning file=a.md,")) == (0, 10)
    assert "::notice title=connote::50 more findings" in done.stdout


HOSTILE = '::error x,y=%0A\n::stop-commands::##[error]\x1b[31m<&"]]>\uffff#?.html'


def test_hostile_text_stays_text(site):
    site.write({HOSTILE: f'<img alt="\x1b[2J ##[error] {ALT}">', "bad.json": "{", os.fsdecode(b"\xff.md"): IMAGE})
    reports = {name: site.run("--format", name).stdout for name in ("text", "github", "junit", "sarif")}
    for name in ("text", "github", "junit"):
        assert "\x1b" not in reports[name]
        assert "##[" not in reports[name]
    assert not any(line.lstrip().startswith("::") for line in reports["text"].splitlines())
    commands = [line.split("::")[1] for line in reports["github"].splitlines() if line.startswith("::")]
    assert [command.split()[0] for command in commands] == ["error", "warning", "warning"]
    assert commands[1].startswith("warning file=%3A%3Aerror x%2Cy=%250A%0A%3A%3A")

    suite = ElementTree.fromstring(reports["junit"])[0]
    assert (suite.get("tests"), len(suite.findall("*/failure")), len(suite.findall("*/error"))) == ("3", 2, 1)

    Sarif.model_validate_json(reports["sarif"])
    [run] = json.loads(reports["sarif"])["runs"]
    location = run["results"][0]["locations"][0]["physicalLocation"]
    assert unquote(location["artifactLocation"]["uri"]) == HOSTILE
    assert (location["region"]["startColumn"], run["invocations"][0]["executionSuccessful"]) == (40, False)


def test_it_needs_no_network_and_no_home(site, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    home.chmod(0o555)
    # Python runs this at start-up, and it stops the program at any attempt to reach a host.
    guard = (
        "import os, sys\nsys.addaudithook(lambda e, _: e in ('socket.connect', 'socket.getaddrinfo') and os._exit(9))"
    )
    site.write({"guard/sitecustomize.py": guard, "a.md": IMAGE})
    report = site.check(env={"HOME": str(home), "XDG_CACHE_HOME": "", "PYTHONPATH": str(site.folder / "guard")})
    assert (places(report), list(home.iterdir())) == (["a.md:1"], [])


def test_a_server_with_small_limits_gives_the_same_findings(varied):
    site, report = varied
    with running_server(env={"CONNOTE_MAX_ITEMS": "4"}) as url:
        assert site.check(".", "--url", url) == report
        strict = site.check("twice.md", "--url", url, "--rule", "gendered-attribute=error", status=1)
    assert strict["summary"]["errors"] == 2


def test_a_server_that_does_not_check_is_never_a_pass(site):
    site.write({"a.md": IMAGE})
    keys = []

    def reply(_path, _body, headers):
        keys.append(headers["Authorization"])
        return 200, {"passed": True, "findings": [], "summary": {}, "failures": []}

    with scripted_server(reply) as idle, refusing_url() as closed:
        for url in (idle, closed):
            assert site.run("--url", url, env={"CONNOTE_API_KEY": "secret"}).returncode == 2
    assert keys == ["Bearer secret"]


def test_the_route(server_url):
    def post(**body):
        return httpx.post(f"{server_url}/v1/checks", json=body, timeout=60)

    reply = post(descriptions=["A dog", {"id": "x", "text": "Someone has a firm jaw"}], policy={"fail_on": "warning"})
    [finding] = reply.json()["findings"]
    assert [finding[key] for key in ("index", "id", "start", "end")] == [1, "x", 12, 22]
    assert (reply.json()["passed"], bool(finding["suggestions"])) == (False, True)
    assert [post(descriptions=each).json()["passed"] for each in ([ALT], [7])] == [True, False]
    for policy in ({"baseline": "a.json"}, {"threshold": -1}, {"rules": {"x": "off"}}):
        assert post(descriptions=[], policy=policy).status_code == 422
