"""Search results as one self-contained page."""

from collections.abc import Sequence

from jinja2 import Template

from fsclf.retrieval.ranking.hits import Hit
from fsclf.runtime.parallel import in_threads
from fsclf_cli.terminal import inert
from fsclf_cli.thumbnails import in_base64, thumbnail

PIXELS = 400
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }}</title>
<style>
  :root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
  body { max-width: 80rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere }
  h1 { font-size: 1.4rem }
  main { display: grid; gap: 1.2rem; grid-template-columns: repeat(auto-fill, minmax(min(13rem, 42vw), 1fr)) }
  figure { margin: 0 }
  img, .absent { width: 100%; aspect-ratio: 4 / 3; object-fit: contain; background: #8882; border-radius: 6px }
  .absent { display: grid; place-items: center; color: gray }
  small { display: block; color: gray; font-variant-numeric: tabular-nums }
</style>
<h1>{{ title }}</h1>
<main>
{%- for hit, item, picture in results %}
  <figure>
    {% if picture %}<img src="data:image/jpeg;base64,{{ picture }}" alt="{{ item }}">
    {% else %}<div class="absent">no picture</div>
    {% endif %}<figcaption><small>{{ hit.rank }} · score {{ "%.3f" % hit.score }}</small>
      {{- item | replace("/", "/<wbr>" | safe) }}</figcaption>
  </figure>
{%- endfor %}
</main>
</html>"""


def page(terms: Sequence[str], hits: Sequence[Hit]) -> str:
    def result(hit: Hit) -> tuple[Hit, str, str | None]:
        image = thumbnail(hit.photo, PIXELS)
        return hit, inert(hit.item), in_base64(image, "JPEG") if image else None

    return Template(PAGE, autoescape=True).render(title=inert(", ".join(terms)), results=in_threads(result, hits))
