"""The options that `index` and `search` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Index = Annotated[Path | None, Option(metavar="PATH", help="The index. Default: $FSCLF_INDEX, or ./fsclf.index.")]
Images = Annotated[Path | None, Option(metavar="DIR", help="Where a captions table's images are.")]
Split = Annotated[str | None, Option(metavar="NAME", help="Take one split of a captions table.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, or a PyTorch device such as cuda.")]
