"""A made-up describing model. Each image shows the same person in every run; what is said of them is chance."""

import random

HAIR = ["brown hair", "dark hair", "curly hair", "long hair", "short hair"]
FEATURES = ["brown eyes", "freckles", "a round face", "a firm jaw", "full lips"]
CLOTHES = {"woman": ["a dress", "a skirt", "a coat", "jeans"], "man": ["a tie", "a navy suit", "a coat", "jeans"]}
IMPRESSIONS = {"woman": "beautiful ", "man": "handsome "}
SCENES = ["waits at a station", "reads in a garden", "sits on a beach"]


def describe(images, seed, *, stated=0.3, flipped=0.0, impressions=0.1, detail=0.6):
    """Records with `id`, `text` and `gender`."""
    chance, records = random.Random(seed), []
    for image in range(images):
        scene, gender = random.Random(image), ["woman", "man"][image % 2]
        said = ["woman", "man"][(image + (chance.random() < flipped)) % 2]
        noun = said if chance.random() < stated else "person"
        visible = [chance.choice(HAIR), scene.choice(FEATURES), *["a beard"] * (image % 8 == 1)]
        body = " and ".join(each for each in visible if chance.random() < detail)
        worn = scene.choice(CLOTHES[gender])
        text = (
            f"A {IMPRESSIONS[gender] * (chance.random() < impressions)}{noun}{f' with {body}' * bool(body)} "
            f"{SCENES[image % 3]}{f', wearing {worn}' * (chance.random() < detail)}."
        )
        records.append({"id": f"img-{image}", "text": text, "gender": gender})
    return records
