"""Users' text as HTML, for every page that shows it. A page includes `CSS` once."""

from arena._core.markup.render import CSS, KEPT_TEXTS, Render, document_html, is_simple, to_html
from arena._core.markup.scripts import direction

__all__ = ["CSS", "KEPT_TEXTS", "Render", "direction", "document_html", "is_simple", "to_html"]
