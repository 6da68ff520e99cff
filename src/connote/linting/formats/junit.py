"""A check's findings as JUnit XML, which GitLab and most other CI servers show."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from connote.linting.formats.text import failure_line, for_a_log, place_of, summary_line
from connote.linting.records import FileCheckResult


def as_junit(result: FileCheckResult) -> str:
    """A finding is a failed case, and an input that could not be checked is one in error. A note is only output."""
    suite = Element("testsuite", name="connote")
    for each in result.findings:
        case = _child(suite, "testcase", name=f"{each.rule} at {place_of(each)}", classname=each.path, file=each.path)
        case.set("line", str(each.line))
        failure = _child(case, "failure", type=each.severity, message=each.message)
        failure.text = _legal(f"{place_of(each)}: {each.message}")
    for failed in result.failures:
        case = _child(suite, "testcase", name=failure_line(failed), classname=failed.path, file=failed.path)
        _child(case, "error", message=failed.detail)
    if not len(suite):  # Servers take a report with no cases for a broken one.
        _child(suite, "testcase", name="No findings", classname="connote")
    suite.attrib |= {
        "tests": str(len(suite)),
        "failures": str(len(result.findings)),
        "errors": str(len(result.failures)),
    }
    notes = (_legal(f"{place_of(each)}: note [{each.rule}] {each.message}") for each in result.notes)
    SubElement(suite, "system-out").text = "\n".join([*notes, summary_line(result.summary)])
    root = Element("testsuites", suite.attrib)
    root.append(suite)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}'


def _child(parent: Element, tag: str, **attributes: str) -> Element:
    return SubElement(parent, tag, {name: _legal(value) for name, value in attributes.items()})


def _legal(text: str) -> str:
    """XML cannot hold control codes or these two, even escaped."""
    return for_a_log(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
