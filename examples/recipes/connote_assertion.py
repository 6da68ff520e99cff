"""A promptfoo assertion that fails a description which states a gender or adds a gendered impression."""

import connote

RULES = {
    "stated-gender": "error",
    "gendered-impression": "error",
    "gendered-attribute": "note",
    "gendered-description": "note",
}


def get_assert(output, context):
    result = connote.check([output], rules=RULES)
    return {"pass": result.passed, "score": result.score, "reason": result.reason}
