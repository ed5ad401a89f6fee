"""Extracts the visible text of HTML, for web pages, e-mail, Markdown, feeds and e-books."""
