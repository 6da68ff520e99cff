"""The formats that sites are written in, and the account of what a check did not read."""

import json
import os
import re

import pytest

from connote.documents.formats import format_of, read_document
from connote.documents.found import Description, ParseError
from connote.documents.kinds import FORMAT_BY_SUFFIX
from connote.records.columns import Columns
from connote.records.types import ReadOptions, Split
from tests.support.processes import run_connote

ALT = "A person with long hair"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}, indent=1)


# Each holds the descriptions "the one" and "the two", and "no" wherever a description is not.
FILES = {
    "a.svelte": '<script>\nlet no = "<img alt=no>", pics = [{alt: "the one"}]\n</script>\n'
    '{#if a < b}<enhanced:img on:load={() => a > b} {src} alt={"the two"} />{/if}<img {alt}>',
    "a.astro": '---\nconst heroAlt = "the one"\n---\n{all.map(x => <img src={x} alt="the two">)}{/* <img alt="no"> */}',
    "a.component.html": """<img [alt]="'the one' | translate" [title]="'no'"><img [attr.alt]="a ? b : 'the two'">""",
    "a.component.ts": '@Component({template: `<img alt="the one">`}) class A { b = html`<img alt="the two">` }',
    "alpine.html": """<img x-bind:alt="'the one'" @keyup.alt="no"><Card image-alt="the two" salt="no">""",
    "social.html": '<meta property="og:image:alt" content="the one"><meta name="a" content="no"><img alt="the two">',
    "data.mjs": 'export default [{src: "no", alt: "the one", altKey: "no"}, {"imageAlt": `the two`}]',
    "a.njk": '{% image "./a b.jpg", "the one", "(min-width: 9em) 50vw" %}{% if a < b %}<img alt="the two">{% endif %}',
    "a.jinja": """<img alt="{% trans "the one" %}"><img alt="{{ _('the two') }}"><!-- {{ pic(alt="no") }} -->""",
    "a.html.erb": '<%= image_tag "a.jpg", alt: "the one" %><%= image_tag("b.jpg", :alt => "the two") %>',
    "a.php": """<?php echo '<img alt="the one">'; ?><img alt="<?php esc_attr_e( 'the two', 'theme' ); ?>">""",
    "a.gohtml": '{{ partial "pic" (dict "src" "no" "alt" "the one") }}<img alt="the two">',
    "a.pug": """img(src="no" alt="the one")\n%img{alt: 'the two'}""",
    "hugo.md": '{{< figure\n src="a.jpg" alt="the one" caption="the two" >}}\n\n{{</* figure alt="no" */>}}\n\n'
    '```\n{{< figure alt="no" >}}\n```\n`{{< figure alt="no" >}}` <!-- {{< figure alt="no" >}} -->',
    "jekyll.md": '{% include pic.html src="{{ site.url }}/a.jpg" alt="the one" %}\n\n{% picture a.jpg "the two" %}',
    "tabs.md": '=== "A"\n\n    ???+ note\n\n        ![the one](a.jpg)\n\n!!! tip "B"\n\n    ![the two](b.jpg)\n\n'
    "    ```\n    ![no](c.jpg)\n    ```\n\nText\n\n    ![no](d.jpg)",
    "figure.md": '<figure markdown="span">\n  ![the one](a.jpg)\n  <figcaption>the two</figcaption>\n</figure>',
    "myst.md": "```{figure} a.jpg\n:width: 9em\n:alt: the\n  one\n\nthe *two*\n\nno\n```\n\n"
    "````{code-block} md\n```{image} a.jpg\n:alt: no\n```\n````\n```{toctree}\n:caption: no\n```",
    "myst-colons.md": ":::{image} a.jpg\n:alt: the one\n:::\n\n- a\n\n  ```{note}\n  ![the two](b.jpg)\n  ```",
    "myst-yaml.md": "```{figure} a.jpg\n---\nalt: the one\nwidth: 9em\n---\nthe two\n```",
    "a.qmd": '![](a.jpg){#fig-a fig-alt="the one"}\n\n```{python}\n#| fig-alt: "the two"\nplot(alt="no")\n```',
    "a.Rmd": '```{r, fig.alt="the one", fig.cap="the two"}\nplot("<img alt=no>")\n```',
    "a.rst": ".. note::\n\n   .. figure:: a.jpg\n      :alt: the\n         one\n\n      the *two*\n\n      no\n\n"
    "Like so::\n\n   .. image:: a.jpg\n      :alt: no\n\n.. code-block:: rst\n\n   .. image:: a.jpg\n      :alt: no\n",
    "raw.rst": '.. |a| image:: a.jpg\n   :alt: the one\n.. raw:: html\n\n   <img alt="the two">\n\n..\n   :alt: no',
    "a.adoc": 'image::a.jpg[the one,300]\n\nSee image:b.jpg[alt="the two"].\n\n----\nimage::c.jpg[no]\n----',
    "a.ipynb": notebook(
        ("markdown", ["# A\n", "![the one](a.jpg)"]), ("code", ["'![no](a)'"]), ("markdown", '<img alt="the two">')
    ),
    "yaml.md": "---\ndescription: no\ncover:\n  image: a.jpg\n  alt: >\n    the\n    one\nimageAlt: 'the two'\n---\n",
    "toml.md": '+++\n[cover]\nalt = "the one"\n[[photos]]\ncaption = """\nthe two"""\n+++\n',
    "front.mdx": '---\nimage: {alt: "the one"}\n---\n<A alt="the two" />',
    "team.yml": "- name: no\n  description: no\n  photo_alt: &a the one\n- alt: *a\n  image:\n    description: the two",
    "a.vtt": "WEBVTT\n\nNOTE no\n\nno\n00:01.000 --> 00:02.000 line:0\n<v Sam>the\none\n\n00:03.000 --> 00:04.000\n"
    "<i>the two</i>\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nthe one\n\n2\n00:00:03,000 --> 00:00:04,000\nthe two",
}


def read(name, source):
    columns = Columns(ReadOptions(every_field=True, split=Split.PARAGRAPH), print)
    return list(read_document(source, format_of(name, source, columns), columns))


@pytest.mark.parametrize("name", FILES)
def test_descriptions_and_their_places(name):
    found = read(name, FILES[name])
    assert not [each for each in found if isinstance(each, ParseError)]
    excerpts = [each.excerpt for each in found if isinstance(each, Description) and not each.is_blank]
    assert sorted(each.text for each in excerpts) == ["the one", "the two"]
    for excerpt in excerpts:
        start, end = excerpt.source_span(4, 7)
        assert FILES[name][start:end] == excerpt.text[4:]


@pytest.mark.parametrize("name", ["hugo.md", "myst.md", "raw.rst", "a.ipynb", "yaml.md", "a.vtt"])
def test_a_nameless_file_is_known_by_its_content(name):
    assert read("-", FILES[name]) == read(name, FILES[name])


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_anywhere_keeps_every_position_inside_it(name):
    whole = FILES[name]
    for source in (part for cut in range(0, len(whole), 3) for part in (whole[:cut], whole[:cut] + whole[cut + 4 :])):
        for each in read(name, source):
            if isinstance(each, Description):
                assert len(each.excerpt.starts) == len(each.excerpt.text)
                assert all(0 <= offset <= len(source) for offset in (each.offset, *each.excerpt.ends))


def check(folder, files, *flags):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return run_connote("check", *flags, cwd=folder)


def test_every_file_is_read_or_named_or_cannot_hold_a_description(tmp_path):
    read = {name: re.sub(r"the (two|\*two\*)", ALT, source) for name, source in FILES.items()}
    named = {
        "notes.org": ALT,
        "Makefile": ALT,
        "deck.pptx": b"PK\x03\x04",
        "prices.csv": "item,price\nhat,1\n",
        "blank.csv": "id,caption\n1,\n",
        "settings.json": '{"strict": true}',
        "chart.yaml": "alt: {{ a }} {{ b }}",
        "clip.ts": bytes(range(256)),
        "torn.parquet": b"PAR1\x15",
        "package.json": json.dumps({"description": ALT}),
        "draft1.md": f"![{ALT}](a.png)",
    }
    in_folders = dict.fromkeys(["built/a.html", "node_modules/a.html"], f"<img alt='{ALT}'>")
    others = {"a.png": b"\x89PNG", "a.css": "a {}", ".gitignore": "draft[[:digit:]].md\nbuilt/", ".git/HEAD": ""}
    (tmp_path / "z.md").symlink_to("hugo.md")
    (tmp_path / "up").symlink_to("..")
    os.mkfifo(tmp_path / "pipe.md")

    report = json.loads(check(tmp_path, read | named | in_folders | others, "--format", "json").stdout)
    assert sorted(each["path"] for each in report["findings"]) == sorted(read)
    assert {each["path"] for each in report["skipped"]} == {*named, "built/", "node_modules/", "z.md", "up/", "pipe.md"}
    assert all(list(each) == ["path", "reason"] for each in report["skipped"])
    assert (report["summary"]["files"], report["summary"]["skipped"], report["failures"]) == (len(read), 16, [])


def test_the_summary_counts_what_was_not_read(tmp_path):
    files = {"a.py": "", "b.py": "", "c.json": "[]", "d.jsx": "<><img alt={a} /><img alt='A dog' /></>"}
    done = check(tmp_path, files, "--show-skipped")
    assert done.stdout.endswith(
        "Could not read 1 computed description. "
        "Skipped 3 paths (2 .py, 1 with no descriptions); --show-skipped lists them.\n"
    )
    assert re.findall(r"skipped: (\S+): is ", done.stderr) == ["a.py", "b.py", "c.json"]


def test_yaml_that_cannot_be_parsed_fails_only_a_file_that_was_named(tmp_path):
    done = check(tmp_path, {"a.md": "---\nalt: [\n---\n![A dog](a.png)", "b.yml": "alt: ["}, "a.md", "b.yml")
    assert (done.returncode, done.stderr) == (2, "warning: a.md:2: not valid YAML\nerror: b.yml:1: not valid YAML\n")


def test_the_hook_and_the_manual_list_every_suffix(pytestconfig):
    hook = re.search(r"files: (.*)", (pytestconfig.rootpath / ".pre-commit-hooks.yaml").read_text())[1]
    manual = (pytestconfig.rootpath / "docs" / "files.md").read_text(encoding="utf-8").lower()
    assert [each for each in FORMAT_BY_SUFFIX if not (re.search(hook, f"a{each}") and f"`{each}`" in manual)] == []
