"""Geolocates short posts that mention no place, from the tips written about each venue (FGST-L and its extensions)."""
