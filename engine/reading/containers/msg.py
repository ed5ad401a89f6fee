"""MSG: an Outlook message's subject and body as one document, and each attachment as a file of its own."""

from __future__ import annotations

from collections.abc import Iterator

from oxmsg import Message

from ...text.line_wrapping import unwrap_lines
from .. import limits
from ..dates import parse_iso_date
from ..inputs import InputFile, ReadOptions
from ..markup.blocks import extract_visible_text
from ..reader_results import Article, Member
from .members import create_attachments
from .message_body import choose_body

_CONTENT_ID_PROPERTY = 0x3712


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article | Member]:
    limits.check_size(file.size, limits.MAX_DOCUMENT_BYTES)
    message = Message.load(file.read_bytes())
    if not options.tables_only:
        plain_text = unwrap_lines((message.body or "").replace("\r\n", "\n").strip("\0 \n"))
        try:
            html_text = extract_visible_text(message.html_body or "")
        except UnicodeDecodeError:
            # Outlook can declare one code page and write another. Its plain text is Unicode.
            if not plain_text:
                raise
            html_text = ""
        if not plain_text and not html_text:
            file.problems.append("The message has no plain text or HTML body. If it shows one, save it as .eml.")
        subject = message.subject.strip("\0")
        text = "\n\n".join(filter(None, [subject, choose_body(plain_text, html_text)]))
        yield Article(text, subject or None, parse_iso_date(message.sent_date))
    yield from create_attachments(file, _iter_attachments(message, file.problems))


def _iter_attachments(message: Message, problems: list[str]) -> Iterator[tuple[str, bytes]]:
    for number, attachment in enumerate(message.attachments, start=1):
        is_image = (attachment.mime_type or "").startswith("image/")
        if not attachment.attached_by_value:
            problems.append(f"Attachment {number} is an Outlook item or a link. Save it as a file of its own.")
        elif not (is_image and attachment.properties.str_prop_value(_CONTENT_ID_PROPERTY)):
            yield (attachment.file_name or "attachment.bin").strip("\0"), attachment.file_bytes or b""
