"""Self-contained HTML reports: no scripts, and nothing loaded from elsewhere."""
