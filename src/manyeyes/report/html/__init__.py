"""report.html: one file that loads nothing, and reads well without its script."""

from manyeyes.report.html.page import render_html

__all__ = ["render_html"]
