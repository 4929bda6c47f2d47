"""Search results as one page, which holds its own pictures and links to the originals."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from jinja2 import Template

from fsclf.retrieval.inputs.paths import relative
from fsclf.retrieval.inputs.pictures import Details
from fsclf.retrieval.ranking.duplicates import Duplicate
from fsclf.retrieval.ranking.hits import Hit
from fsclf.retrieval.store.copies import group_contents
from fsclf.runtime.parallel import in_threads
from fsclf_cli.terminal import inert
from fsclf_cli.thumbnails import in_base64, picture_of

PIXELS = 400


@dataclass(frozen=True)
class Card:
    """One photo on the page. Only its name and note remain if its file has gone."""

    name: str
    note: str
    link: str = ""
    picture: str = ""  # a JPEG in base64
    facts: tuple[str, ...] = ()
    details: Details | None = None
    copies: list["Card"] = field(default_factory=list)


def page_of_hits(terms: Sequence[str], hits: Sequence[Hit], sheet: Path) -> str:
    def card(hit: Hit) -> Card:
        return _card(hit.item, f"{hit.rank} · score {hit.score:.3f}", hit.photo, sheet)

    cards = list(in_threads(card, hits))
    if all(hit.item == hit.photo for hit in hits):  # captions are not copies, though they may share a photo
        cards = _with_copies_folded(cards)
    explanation = "The closest matches come first. There are always some, even if no photo shows what was asked for."
    return _render(", ".join(terms), explanation if hits else "Nothing was found.", [("", cards)])


def page_of_duplicates(duplicates: Sequence[Duplicate], sheet: Path) -> str:
    def section(numbered: tuple[int, list[Duplicate]]) -> tuple[str, list[Card]]:
        number, group = numbered
        cards = [_card(copy.item, "copy" if at else "best", copy.item, sheet) for at, copy in enumerate(group)]
        return f"Group {number}", cards

    groups = [(number, list(group)) for number, group in groupby(duplicates, lambda copy: copy.group)]
    explanation = "Nothing has been deleted. Look before you do: shots taken within one second can pass for copies."
    return _render("Duplicates", explanation if groups else "No copies were found.", in_threads(section, groups))


def _card(name: str, note: str, photo: str, sheet: Path) -> Card:
    picture = picture_of(photo, PIXELS)
    if picture is None:
        return Card(inert(name), note)
    details, (width, height) = picture.details(), picture.upright_size
    shot = " · ".join(filter(None, (details.taken[:16], inert(details.camera))))
    size = f"{width} × {height} · {os.path.getsize(photo) / 1e3:,.0f} kB"
    thumbnail = in_base64(picture.fitted(PIXELS), "JPEG")
    return Card(inert(name), note, _link(photo, sheet), thumbnail, (shot, size), details)


def _link(photo: str, sheet: Path) -> str:
    """From the sheet where there is a way, so that the link also works where the same drive has another name."""
    full = os.path.abspath(photo)
    way = full if str(sheet) == "-" else relative(full, str(sheet.resolve().parent))
    return Path(way).as_uri() if os.path.isabs(way) else f"./{quote(os.fsencode(Path(way).as_posix()))}"


def _with_copies_folded(cards: list[Card]) -> list[Card]:
    """A card for each photo, where its first hit was: that of its largest copy, with the others inside it."""
    known = {at: card.details for at, card in enumerate(cards) if card.details}
    groups = defaultdict(list)
    for card, group in zip(cards, group_contents(range(len(cards)), known)):
        groups[group].append(card)
    for members in groups.values():
        members.sort(key=lambda card: -card.details.pixels if card.details else 0)
    return [replace(largest, copies=others) for largest, *others in groups.values()]


def _render(title: str, explanation: str, sections: Iterable[tuple[str, list[Card]]]) -> str:
    template = Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    return template.render(title=inert(title), explanation=explanation, sections=sections)
