"""Tiny checkpoints and photos, made on the spot."""

import csv
import json

import numpy as np
from PIL import Image

COLOURS = {"red": (220, 30, 30), "green": (30, 190, 40), "blue": (30, 50, 220), "yellow": (230, 220, 30)}
PATTERNS = ("plain", "striped", "barred")
WORDS = ["a", "the", "picture", "is", *COLOURS, *PATTERNS]


def siglip(folder, seed=0):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import SiglipConfig, SiglipModel

    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    vocabulary = {word: at for at, word in enumerate(["<pad>", "</s>", "<unk>", *WORDS])}
    text = {"vocab_size": len(vocabulary), "max_position_embeddings": 8, "bos_token_id": None, "eos_token_id": None}
    torch.manual_seed(seed)
    config = SiglipConfig(text_config=sizes | text, vision_config=sizes | {"image_size": 40, "patch_size": 8})
    _save(SiglipModel(config), folder, {"height": 40, "width": 40})
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "tokenizer_config.json").write_text(json.dumps({"pad_token": "</s>"}))
    return str(folder)


def resnet(folder):
    import torch
    from transformers import ResNetConfig, ResNetForImageClassification

    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=8, hidden_sizes=[16, 32], depths=[1, 2])
    _save(ResNetForImageClassification(config), folder, 32)
    return str(folder)


def _save(model, folder, size):
    import torch

    for name, values in model.state_dict().items():
        if name.endswith(("bias", "running_mean")):  # they start at zero, which would hide a graph that forgot them
            values += torch.randn_like(values) / 10
    model.save_pretrained(folder)
    pictures = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3, "size": size}
    (folder / "preprocessor_config.json").write_text(json.dumps(pictures))


def picture(seed):
    """Blotches of colour, different for each seed."""
    cells = np.random.default_rng(seed).integers(0, 256, (3, 3, 3), np.uint8)
    return Image.fromarray(cells).resize((48, 48), Image.Resampling.BILINEAR)


def album(folder, names, first_seed=0):
    for seed, name in enumerate(names, first_seed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        picture(seed).save(folder / name)
    return folder


def captioned(folder):
    """Each colour in each pattern, five times: three to train on, one to validate and one to test."""
    (folder / "images").mkdir(parents=True)
    random, rows = np.random.RandomState(0), [["image", "caption", "label", "split"]]
    for copy, split in enumerate(["train", "train", "train", "val", "test"]):
        for colour, pattern in ((colour, pattern) for colour in COLOURS for pattern in PATTERNS):
            pixels = COLOURS[colour] + random.normal(0, 12, (40, 40, 3))
            pixels[np.arange(40) % 8 < 4 * (pattern == "striped")] *= 0.1
            pixels[:, np.arange(40) % 8 < 4 * (pattern == "barred")] = 255
            name = f"{colour}-{pattern}-{copy}.png"
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / "images" / name)
            rows += [
                [name, text, colour, split] for text in (f"a {pattern} {colour} picture", f"the {colour} is {pattern}")
            ]
    with open(folder / "captions.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder / "captions.csv"
