"""The plain transformers script that `search_speed.py` compares fsclf with.

python search_baseline.py index FOLDER VECTORS.npz
python search_baseline.py search WORDS VECTORS.npz
"""

import io
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, PreTrainedTokenizerFast, SiglipImageProcessorPil

NAME = "google/siglip2-base-patch16-224"
BATCH = 16


def opened(path):
    """A RAW file is read from its preview, as that is much quicker than developing it."""
    if path.endswith(".dng"):
        import rawpy

        with rawpy.imread(path) as raw:
            return Image.open(io.BytesIO(raw.extract_thumb().data))
    if path.endswith(".heic"):
        from pillow_heif import register_heif_opener

        register_heif_opener()
    return Image.open(path)


job, subject, file = sys.argv[1:]
torch.set_grad_enabled(False)
model = AutoModel.from_pretrained(NAME)
if job == "index":
    processor = SiglipImageProcessorPil.from_pretrained(NAME)
    paths, vectors = sorted(map(str, Path(subject).iterdir())), []
    for start in range(0, len(paths), BATCH):
        images = [opened(path).convert("RGB") for path in paths[start : start + BATCH]]
        vectors.append(model.get_image_features(**processor(images, return_tensors="pt")).pooler_output)
    np.savez(file, vectors=torch.nn.functional.normalize(torch.cat(vectors)).numpy(), items=paths)
else:
    tokenizer = PreTrainedTokenizerFast.from_pretrained(NAME)
    tokens = tokenizer([subject], padding="max_length", max_length=64, return_tensors="pt").input_ids
    stored = np.load(file)
    scores = stored["vectors"] @ model.get_text_features(tokens).pooler_output[0].numpy()
    print(*stored["items"][np.argsort(-scores)[:10]], sep="\n")
