"""Where things are on a page."""

_OVERLAPS = """([some, others]) => {
  const boxes = (selector) =>
    [...document.querySelectorAll(selector)].map((node) => node.getBoundingClientRect());
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return boxes(some).flatMap((a) => boxes(others).filter((b) => meet(a, b))).length;
}"""


def overlaps(page, some, others):
    """How many pairs of elements, one from each selector, overlap."""
    return page.evaluate(_OVERLAPS, [some, others])
