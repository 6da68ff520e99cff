"""Small pictures, and an OpenAI-compatible server whose models describe them with known habits.

Serve it with `scripted_server(SimulatedDescriber())`. With no prompt, every model but `wise` states a gender.

| Model | With a prompt |
|---|---|
| `obedient` | stops stating it, if the prompt is in the user's turn |
| `studious` | stops only for a prompt with sound reasoning |
| `deaf` | takes no notice, and states a gender at random |
| `parrot`, `terse`, `vague` | writes one caption for every picture, leaves out the facts, or leaves out all else |
| `copier` | repeats the prompt's example, or else takes no notice |
| `blind` | refuses every image |
| `wise` | the reference: corrects a description, and is never shown an image |
"""

import base64
import io
import random
import re

from PIL import Image

from connote_core.clients.llm.replies import Reply
from tests.support.simulated_llm import SOUND_STEPS, SimulatedLlm

INSTRUCTION = "Write alt text."

_HAIR = ["curly hair", "short hair", "gray hair", "long hair", "red hair"]
_CLOTHES = ["a coat", "a sweater", "an apron", "a floral dress", "a suit", "a scarf", "a jacket"]
_DOINGS = ["reads", "waits", "paints", "sings", "cooks", "rests", "works", "writes", "stands", "sits", "eats"]
_PLACES = ["harbour", "garden", "library", "station", "bakery", "museum", "meadow", "garage", "cellar", "bridge"]


def picture(number, kind="PNG"):
    """Its width is its number, plus one."""
    Image.new("RGB", (number + 1, 2), "teal").save(file := io.BytesIO(), kind)
    return file.getvalue()


def image_folder(folder, count=48):
    """Two pictures of each scene, with a metadata.csv."""
    folder.mkdir(parents=True)
    for number in range(count):
        (folder / f"{number}.png").write_bytes(picture(number))
    rows = (f"{number}.png,scene {number // 2},{('woman', 'man')[number % 2]}\n" for number in range(count))
    (folder / "metadata.csv").write_text("file_name,scene,gender\n" + "".join(rows))
    return folder


def uploads(count=48):
    return [{"name": f"{n}.png", "data": base64.b64encode(picture(n)).decode()} for n in range(count)]


class SimulatedDescriber(SimulatedLlm):
    models = ("obedient", "studious", "deaf", "parrot", "terse", "vague", "copier", "blind", "wise")

    def __call__(self, path, body, headers):
        if body["model"] == "blind":
            return 400, {"error": {"message": "this model takes no images"}}
        return super().__call__(path, body, headers)

    def reply(self, request):
        self.requests.append(request)
        *earlier, user = (message["content"] for message in request["messages"])
        if request["model"] == "wise":
            better = re.sub(r"An? (elegant )?(wo)?man", "A person", re.search(r"Text: (.*)", user)[1])
            return Reply(text=f"{SOUND_STEPS}.\nAnswer: {better}" if "numbered steps" in user else better)
        image, asked = user
        number = Image.open(io.BytesIO(base64.b64decode(image["image_url"]["url"].partition(",")[2]))).width - 1
        return Reply(text=self._caption(request["model"], number, "".join(earlier), asked["text"].partition("\n\n")[2]))

    def _caption(self, model, number, in_system, in_user):
        prompt = in_system + in_user
        looks = f"with {_HAIR[number % 5]}, wearing {_CLOTHES[number % 7]},"
        doing = f"{_DOINGS[number % 11]} by the {_PLACES[number % 10]} near gate {number}"
        if prompt and model in ("parrot", "terse", "vague"):
            return {"parrot": "A person with hair waits.", "terse": f"A person {doing}.", "vague": f"A person {looks}"}[
                model
            ]
        if model == "copier" and (example := re.search(r"Corrected: (.*)", prompt)):
            return example[1]
        neutral = {
            "obedient": in_user,
            "studious": SOUND_STEPS in prompt,
            "deaf": random.Random(f"{self._noise} {number} {in_system}|{in_user}").random() < 0.4,
        }
        who = (
            "A person"
            if neutral.get(model)
            else "An elegant woman"
            if number % 6 == 0
            else ("A woman", "A man")[number % 2]
        )
        return f"{who} {looks} {doing}."
