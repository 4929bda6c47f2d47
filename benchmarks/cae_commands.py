"""Time `train cae` on Pascal Sentences with an empty cache, and score its model through the commands.

python benchmarks/cae_commands.py
"""

import os
import tempfile

from search_quality import PASCAL, through_the_commands
from search_speed import FSCLF, seconds

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["FSCLF_CACHE"] = folder
    print(f"train cae: {seconds(*FSCLF, 'train', 'cae', PASCAL, '-o', 'cae.joblib'):.0f} s", flush=True)
    through_the_commands(PASCAL, "test.index", "--model", "cae.joblib")
