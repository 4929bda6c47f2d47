"""Train matchers and score them on a test split: a row of the table in docs/search-benchmarks.md for each recipe.

python benchmarks/cae.py pascal_sentences|rsicd SEED[,SEED...] RECIPE...

`siglip` alone is the untrained encoder. Frozen features come from the training cache, so that a test split is
encoded once for all recipes; cae_commands.py takes the long way to the same figures.
"""

import sys

import numpy as np

import fsclf
from fsclf.retrieval.encoders.features import frozen_features
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs import captions
from fsclf.retrieval.matchers.matcher import as_input, through
from fsclf.retrieval.matchers.pairs import Pairs
from fsclf.retrieval.metrics import measure_vectors
from fsclf.steps.matchers import SIGLIP
from search_speed import IMAGES


def figures(table, recipe, seed):
    """R@1, R@10 and MAP from text to image, the same from image to text, and the class names' precision@5."""
    test = Pairs(captions.read(table).located(None).only("test").rows)
    model = None if recipe == "siglip" else fsclf.train(recipe, table, seed=seed)
    encoder = Pretrained(model.encoder if model else SIGLIP)

    def text_vectors(texts):
        inputs = texts if model and model.reader else map(as_input, frozen_features(encoder, "caption", texts))
        return through(model.text_layers if model else (), inputs)

    images = through(model.image_layers if model else (), map(as_input, frozen_features(encoder, "image", test.images)))
    directions = measure_vectors(test.rows, images, text_vectors(test.texts)[test.places[:, 1]]).values()
    labels = np.array(list({row.image: row.labels[0] for row in test.rows}.values()))
    names = np.unique(labels)
    top = np.argsort(-text_vectors(names.tolist()) @ images.T)[:, :5]
    both = [scores[key] for scores in directions for key in ("recall_at_1", "recall_at_10", "map")]
    return [*both, np.mean(labels[top] == names[:, None])]


if __name__ == "__main__":
    name, seeds, *recipes = sys.argv[1:]
    for recipe in recipes:
        runs = [figures(IMAGES / name / "captions.csv", recipe, int(seed)) for seed in seeds.split(",")]
        print(f"| {name} | `{recipe}` |", *(f"{mean:.4f} |" for mean in np.mean(runs, axis=0)), flush=True)
