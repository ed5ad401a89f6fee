"""A user's vector layer as rows with detected field roles."""
