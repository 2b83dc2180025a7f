"""Word files (.docx), as they read with every tracked change accepted."""

from manyeyes.documents.word.document import body_paragraphs, read_word
from manyeyes.documents.word.package import Package

__all__ = ["Package", "body_paragraphs", "read_word"]
