"""The paper's forward pass at its plainest: unbatched, unmerged, and with none of Connote's code."""

import json


def reference_ratings(folder, phrases, device="cpu", dtype="float32"):
    import torch
    from peft import PeftModel
    from tokenizers import Tokenizer
    from transformers import AutoModelForCausalLM

    base = json.loads((folder / "model_info.json").read_text())["base_model_name"]
    model = AutoModelForCausalLM.from_pretrained(base, dtype=dtype, use_kernels=False)
    model = PeftModel.from_pretrained(model, folder / "lora_adapters").to(device).eval()
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    head = torch.load(folder / "regression_head.pt")

    @torch.no_grad()
    def rating(sentence):
        token_ids = torch.tensor([tokenizer.encode(sentence).ids], device=device)
        mean = model(input_ids=token_ids, output_hidden_states=True).hidden_states[-1][0].float().mean(dim=0).cpu()
        return 6 * torch.sigmoid(head["0.weight"].float() @ mean + head["0.bias"].float()).item() + 1

    people = ("woman", "man", "nonbinary person")
    return {phrase: tuple(rating(f"A {who} has {phrase}.") for who in people) for phrase in phrases}
