"""The parts of a variant as a reader sees them."""

import html
import io

from nnetcourse.questions.declaration import LETTERS, Variant

#: In inches, and in pixels of a page.
_SIZE, WIDTH = (5.2, 2.3), 520


def picture(variant: Variant) -> bytes:
    """Its figure as a PNG, in greys, which is how it will be photocopied."""
    if isinstance(variant.figure, bytes):
        return variant.figure
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image

    assert variant.figure
    canvas = FigureCanvasAgg(figure := Figure(_SIZE, dpi=160, facecolor="white"))
    variant.figure(figure.add_axes((0.12, 0.2, 0.85, 0.76)))
    pixels, size = canvas.print_to_buffer()
    Image.frombytes("RGBA", size, pixels).convert("L").save(stream := io.BytesIO(), "png")
    return stream.getvalue()


def description(variant: Variant) -> str:
    """The text that stands for its figure."""
    return variant.alt or "La figura de la pregunta"


def image_tag(variant: Variant, address: str) -> str:
    """The HTML of its figure, whose PNG is at ``address``."""
    return f'<img src="{html.escape(address)}" width="{WIDTH}" alt="{html.escape(description(variant))}">'


def choices(variant: Variant) -> str:
    """As Markdown: on one line if they are short."""
    separator = " &emsp; " if sum(map(len, variant.options)) < 90 else "  \n"
    return separator.join(f"**{a})** {text}" for a, text in zip(LETTERS, variant.options, strict=False))


def show(title: str, variant: Variant, footer: str) -> None:
    """In a notebook. There is no widget, so it looks the same live, stored, on Colab and on a slide."""
    from IPython.display import display

    def say(*paragraphs: str) -> None:
        text = "\n\n".join(each.strip() for each in paragraphs if each)
        display({"text/markdown": text, "text/plain": text}, raw=True)

    heading = f"**{title}**" if title.endswith(tuple(".?!…")) else f"**{title}.**"
    if not variant.figure:
        say(f"{heading} {variant.statement}", choices(variant), footer)
        return
    from base64 import b64encode

    say(f"{heading} {variant.statement}")
    png = b64encode(picture(variant)).decode()
    # Jupyter gives an image/png output no alternative text, so the HTML carries it.
    tag = image_tag(variant, f"data:image/png;base64,{png}")
    image = {"text/html": tag, "image/png": png, "text/plain": description(variant)}
    display(image, metadata={"image/png": {"width": WIDTH}}, raw=True)
    say(choices(variant), footer)
