"""Files, as people save them, read into text."""

import codecs
import os
from pathlib import Path

from gdl.errors import GGPError

MAX_FILE_SIZE = 2_000_000


def read_text(path: str | os.PathLike[str], limit: int = MAX_FILE_SIZE) -> str:
    """The text of a rule file, a config or a record, with Unix line ends and ordinary spaces."""
    file = Path(path)
    try:
        if file.is_dir():
            raise GGPError(f"{file} is a folder. Name a file in it.")
        with file.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise GGPError(f"Cannot read {file}: {error.strerror}.") from error
    if len(data) > limit:
        raise GGPError(f"{file}:1:1: error: The file is larger than the limit of {limit:,} bytes.")
    return text_of(data, str(file))


def text_of(data: bytes, origin: str) -> str:
    """A file's bytes, as `read_text` gives them. `origin` stands for the file in messages."""
    text = _decode(data)
    if "\0" in text:
        raise GGPError(f"{origin}:1:1: error: This is not a text file. Save it as plain text, in UTF-8.")
    return normalise(text)


def normalise(text: str) -> str:
    """Without byte order marks, with Unix line ends and ordinary spaces."""
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def _decode(data: bytes) -> str:
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
