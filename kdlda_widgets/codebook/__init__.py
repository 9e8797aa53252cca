"""Codebooks: the definitions of codes, independent of any corpus, and their file formats."""

from .codebook import Codebook
from .codes import Code
from .warning import CodebookWarning, emit_warning

__all__ = ["Code", "Codebook", "CodebookWarning", "emit_warning"]
