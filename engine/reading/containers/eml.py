"""EML: the subject and every displayed part as one document, and each attachment as a file of its own."""

from __future__ import annotations

import mimetypes
from collections.abc import Iterator
from email import message_from_binary_file, policy
from email.errors import CloseBoundaryNotFoundDefect
from email.message import MIMEPart

from ...core.errors import InputError
from ...text.line_wrapping import unwrap_lines
from ..dates import parse_iso_date
from ..decoding import read_text
from ..inputs import InputFile, ReadOptions
from ..markup.blocks import extract_visible_text
from ..reader_results import Article, Member
from .members import create_attachments
from .message_body import choose_body

_SIGNATURE_SUBTYPES = ("pgp-signature", "pkcs7-signature", "x-pkcs7-signature")


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article | Member]:
    with file.open_binary() as stream:
        message = message_from_binary_file(stream, policy=policy.default)
    if not message.keys():
        raise InputError("The file has no e-mail headers. Save the message again as .eml, or name the file .txt.")
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        file.problems.append("The file is truncated, so its end is missing. Save the message again.")
    is_encrypted = any(subtype in message.get_content_subtype() for subtype in ("encrypted", "pkcs7"))
    if is_encrypted:
        file.problems.append("The message is encrypted. Save its decrypted text.")
    if not options.tables_only:
        subject = str(message["subject"] or "")
        body = "" if is_encrypted else _read_body(message, file, options)
        sent = getattr(message["date"], "datetime", None)
        yield Article("\n\n".join(filter(None, [subject, body])), subject or None, parse_iso_date(sent))
    if not is_encrypted:
        yield from create_attachments(file, _iter_attachments(message))


def _is_body_text(part: MIMEPart) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment()


def _read_body(part: MIMEPart, file: InputFile, options: ReadOptions) -> str:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        is_text = _is_body_text(part) or part.get_content_maintype() == "multipart"
        return _decode_text(part, file, options) if is_text else ""
    texts = [_read_body(child, file, options) for child in part.iter_parts()]
    if part.get_content_subtype() == "alternative" and len(versions := list(filter(None, texts))) > 1:
        # The alternatives are in order of increasing fidelity.
        return choose_body(versions[0], versions[-1])
    return "\n\n".join(filter(None, texts))


def _decode_text(part: MIMEPart, file: InputFile, options: ReadOptions) -> str:
    payload = part.get_payload(decode=True)
    content = file.create_member("", payload if isinstance(payload, bytes) else b"")
    charset = part.get_content_charset()
    # Mail programs declare ASCII or Latin-1 for any code page, and for UTF-8.
    is_reliable = charset not in (None, "us-ascii", "iso-8859-1", "unknown-8bit")
    text = read_text(content, charset if is_reliable else options.encoding)
    file.problems += content.problems
    if part.get_content_subtype() == "html":
        return extract_visible_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        return text.strip().replace(" \n", "" if str(part.get_param("delsp")).lower() == "yes" else " ")
    return unwrap_lines(text.strip())


def _iter_attachments(part: MIMEPart) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each attachment, at any depth, but for pictures in the body and signatures."""
    content_type = part.get_content_type()
    is_inline_image = part.get_content_maintype() == "image" and not part.is_attachment()
    if part.get_content_maintype() == "multipart":
        for child in part.iter_parts():
            yield from _iter_attachments(child)
    elif content_type == "message/rfc822":
        name = part.get_filename() or "message"
        yield f"{name.removesuffix('.eml')}.eml", part.get_content().as_bytes()
    elif not (_is_body_text(part) or is_inline_image or part.get_content_subtype() in _SIGNATURE_SUBTYPES):
        name = part.get_filename() or f"attachment{mimetypes.guess_extension(content_type) or '.bin'}"
        payload = part.get_payload(decode=True)
        yield name, payload if isinstance(payload, bytes) else str(part.get_payload()).encode(errors="replace")
