"""The dialect with operations, of Stanford's course CS227B, and its translation to classic GDL with arithmetic."""
