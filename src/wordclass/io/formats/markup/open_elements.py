"""The part of HTML5's tree construction that decides where a hidden element ends.

The HTML5 parsers that build trees report no source offsets, and need the whole page in memory.
"""

from collections import defaultdict


def _to_set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_VOID = _to_set(
    "area base basefont bgsound br col embed frame hr img input keygen link meta param source "
    "track wbr"
)
_HEADINGS = _to_set("h1 h2 h3 h4 h5 h6")
_CLOSES_PARAGRAPH = _HEADINGS | _to_set(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr li listing main menu nav ol p plaintext pre search "
    "section summary table ul xmp"
)
_TABLE_SCOPE = _to_set("table template")
_TABLE_PARTS = _to_set("caption colgroup table tbody td tfoot th thead tr")
# HTML rules apply again inside these elements of SVG and MathML.
_INTEGRATION_POINTS = _to_set("annotation-xml desc foreignobject mi mn mo ms mtext title")
_SCOPE = _TABLE_SCOPE | _to_set("applet caption marquee object td th")
_SPECIAL = _CLOSES_PARAGRAPH | _SCOPE | _TABLE_PARTS | _to_set("button noscript select")
_FORMATTING = _to_set("a b big code em font i nobr s small strike strong tt u")
_FOREIGN_ROOTS = _to_set("svg math")
_CLOSES_FOREIGN = _HEADINGS | _to_set(
    "b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta "
    "nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"
)
_ITEM_SCOPE = _SPECIAL - {"address", "div", "p"}
_ANNOTATIONS = _to_set("rb rp rt")
_CELLS = _to_set("caption td th")

type _Rule = tuple[frozenset[str], frozenset[str]]  # what closes, and what stops the search

_PARAGRAPH_RULE = _to_set("p"), _SCOPE | {"button"}
_IMPLIED_ENDS: dict[str, list[_Rule]] = {name: [_PARAGRAPH_RULE] for name in _CLOSES_PARAGRAPH}
for _names, _rule in {
    "li": (_to_set("li"), _ITEM_SCOPE),
    "dd dt": (_to_set("dd dt"), _ITEM_SCOPE),
    "rb rp rt rtc": (_ANNOTATIONS, _SPECIAL | {"ruby"}),
    "option optgroup": (_to_set("option"), _SPECIAL),
    "td th tr tbody tfoot thead": (_CELLS, _TABLE_SCOPE),
    "tr tbody tfoot thead": (_to_set("tr"), _TABLE_SCOPE),
    "tbody tfoot thead": (_to_set("tbody tfoot thead"), _TABLE_SCOPE),
}.items():
    for _name in _names.split():
        _IMPLIED_ENDS.setdefault(_name, []).append(_rule)

_MAX_DEPTH = 512  # as in browsers; it bounds the cost of each search


class OpenElements:
    """The stack of open elements."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self.counts: defaultdict[str, int] = defaultdict(int)
        # The stack's depth at the outermost hidden element, or 0 if there is none.
        self.hidden_depth = 0

    def is_in_foreign_content(self) -> bool:
        if self.counts["svg"] or self.counts["math"]:
            for name in reversed(self._names):
                if name in _FOREIGN_ROOTS or name in _INTEGRATION_POINTS:
                    return name in _FOREIGN_ROOTS
        return False

    def open_element(self, name: str, *, is_hidden: bool) -> bool:
        """Return whether the start tag has implied the end of a visible block."""
        names, counts, has_closed_block = self._names, self.counts, False
        if (counts["svg"] or counts["math"]) and name in _CLOSES_FOREIGN:
            self._close_foreign_content()
        if name in _IMPLIED_ENDS:
            visible_depth = self.hidden_depth - 1 if self.hidden_depth else len(names)
            for targets, scope in _IMPLIED_ENDS[name]:
                for target in targets:
                    if counts[target]:
                        self._close_in_scope(targets, scope)
                        break
            if name in _HEADINGS and names and names[-1] in _HEADINGS:
                self._truncate(len(names) - 1)
            has_closed_block = len(names) < visible_depth and name in _SPECIAL
        is_outermost_hidden = is_hidden and not self.hidden_depth
        if name not in _VOID and (len(names) < _MAX_DEPTH or is_outermost_hidden):
            names.append(name)
            counts[name] += 1
            if is_outermost_hidden:
                self.hidden_depth = len(names)
        return has_closed_block

    def is_visible_ancestor(self, name: str) -> bool:
        """Whether no element `name` is open at or inside the outermost hidden element."""
        return name not in self._names[self.hidden_depth - 1 :]

    def close_element(self, name: str) -> None:
        names = self._names
        if names and names[-1] == name:
            if len(names) == self.hidden_depth:
                self.hidden_depth = 0
            self.counts[names.pop()] -= 1
        elif name in _HEADINGS:
            self._close_in_scope(_HEADINGS, _SCOPE)
        elif name in ("p", "br"):
            self._close_foreign_content()
            if name == "p":
                self._close_in_scope(*_PARAGRAPH_RULE)
        elif self.counts[name]:
            self._close_in_scope(frozenset([name]), _get_end_tag_scope(name))

    def _close_foreign_content(self) -> None:
        while self.is_in_foreign_content():
            self._close_in_scope(_FOREIGN_ROOTS, frozenset())

    def _close_in_scope(self, targets: frozenset[str], scope: frozenset[str]) -> None:
        for index in reversed(range(len(self._names))):
            if self._names[index] in targets:
                self._truncate(index)
                return
            if self._names[index] in scope:
                return

    def _truncate(self, depth: int) -> None:
        while len(self._names) > depth:
            self.counts[self._names.pop()] -= 1
        if depth < self.hidden_depth:
            self.hidden_depth = 0


def _get_end_tag_scope(name: str) -> frozenset[str]:
    if name == "template" or name in _FOREIGN_ROOTS:
        return frozenset()
    if name in _TABLE_PARTS:
        return _TABLE_SCOPE
    if name == "li":
        return _SCOPE | {"ol", "ul"}
    return _SCOPE if name in _SPECIAL or name in _FORMATTING else _SPECIAL
