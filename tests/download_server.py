"""A local HTTP server that simulates Geofabrik, the Census Bureau and GeoNames, with invented data."""

import hashlib
import io
import json
import threading
import zipfile
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

DATA_DIRECTORY = Path(__file__).with_name("download_data")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(SimpleNamespace(method=self.command, path=self.path, headers=self.headers))
        content = server.files.get(self.path, 404)
        if self.command == "HEAD" and not server.supports_head:
            content = 501
        if not isinstance(content, bytes):
            self.send_response(302 if isinstance(content, str) else content)
            self.send_header("Location", content)
            self.end_headers()
            return
        etag = f'"{hashlib.sha256(content).hexdigest()}"'
        is_partial = server.supports_ranges and "Range" in self.headers and self.headers.get("If-Range", etag) == etag
        offset = int(self.headers["Range"][len("bytes=") : -1]) if is_partial else 0
        self.send_response(206 if is_partial else 200)
        if is_partial:
            self.send_header("Content-Range", f"bytes {offset}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - offset))
        self.send_header("ETag", etag)
        self.end_headers()
        if self.command == "GET":
            with suppress(OSError):
                self.wfile.write(content[offset : server.cutoffs.get(self.path)])
            if self.path in server.cutoffs and server.stalls:
                server.stopped.wait()

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


class DownloadServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.index_url, self.tiger_url, self.geonames_url = (
            f"{self.url}/{name}" for name in ("index.json", "tiger", "export")
        )
        self.files = {}
        """By path: the content, an HTTP status, or a path to redirect to."""
        self.cutoffs = {}
        """By path, the offset at which a response ends, or stalls if `stalls` is set."""
        self.stalls = False
        self.supports_head = self.supports_ranges = True
        self.requests = []
        self.stopped = threading.Event()
        self._extracts = []

    def list_downloads(self, suffix):
        return [request for request in self.requests if request.method == "GET" and request.path.endswith(suffix)]

    def add_extract(self, name, bounds, content):
        """List an extract in the index. As at Geofabrik, its URL redirects to a dated file, whose path is returned."""
        west, south, east, north = bounds
        ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
        properties = {"id": name, "name": name.title(), "urls": {"pbf": f"{self.url}/{name}-latest.osm.pbf"}}
        geometry = {"type": "MultiPolygon", "coordinates": [[ring]]}
        self._extracts.append({"type": "Feature", "properties": properties, "geometry": geometry})
        path = f"/{name}-270101.osm.pbf"
        self.files |= {
            "/index.json": json.dumps({"type": "FeatureCollection", "features": self._extracts}).encode(),
            f"/{name}-latest.osm.pbf": path,
            path: content,
            f"{path}.md5": f"{hashlib.md5(content).hexdigest()}  {path[1:]}\n".encode(),
        }
        return path

    def add_kansas_extract(self):
        """Serve kansas.opl, converted to PBF: 12 Mill Lane in Salina, and 7 Quay Road in Wichita."""
        return self.add_extract("kansas", (-102.1, 36.9, -94.5, 40.1), (DATA_DIRECTORY / "kansas.osm.pbf").read_bytes())

    def add_geonames_files(self):
        """Serve download_data/geonames_*.txt as Andorra's dump, postcodes and divisions."""
        features, postcodes, divisions = (
            (DATA_DIRECTORY / f"geonames_{name}.txt").read_bytes() for name in ("features", "postcodes", "admin1")
        )
        self.files |= {
            "/export/dump/AD.zip": create_zip({"readme.txt": b"About this dump", "AD.txt": features}),
            "/export/zip/AD.zip": create_zip({"AD.txt": postcodes}),
            "/export/dump/admin1CodesASCII.txt": divisions,
        }


def create_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@contextmanager
def serve_downloads():
    with DownloadServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.stopped.set()
            server.shutdown()
