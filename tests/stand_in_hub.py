"""Enough of the Hugging Face Hub, on loopback, for the real clients to push to and read from."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "hf_right"
LARGE = (".parquet", ".mp4", ".tar", ".gif")


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@dataclass
class Repo:
    private: bool
    history: list = field(default_factory=lambda: [{".gitattributes": b""}])

    @property
    def files(self):
        return self.history[-1]

    def sha(self, number=-1):
        return hashlib.sha1(repr((id(self), number % len(self.history))).encode()).hexdigest()

    def at(self, revision):
        commits = {self.sha(number): files for number, files in enumerate(self.history)}
        sha = self.sha() if revision == "main" else revision
        return sha, commits.get(sha)


class Hub(ThreadingHTTPServer):
    """`interfere(method, path)` may return a reply to give instead, or "drop" to close the connection."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs, self.sent, self.interfere = {}, {}, [], lambda method, path: None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def environment(self, home):
        caches = {f"HF_{name}_CACHE": f"{home}/{name}" for name in ("HUB", "DATASETS", "ASSETS", "MODULES", "EVALUATE")}
        quiet = {"HF_HUB_DISABLE_XET": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}
        return {"HF_ENDPOINT": self.url, "HF_HOME": str(home), "HF_TOKEN": TOKEN, **caches, **quiet}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = unquote(urlsplit(self.path).path)
        reply = self.server.interfere(self.command, path) or self.route(path)
        if reply == "drop":
            return
        status, content, headers = (*reply, {})[:3]
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.server.sent.append((self.command, path, len(content)))
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def route(self, path):
        hub, token = self.server, self.headers.get("Authorization")
        if path.startswith("/blobs/"):
            hub.blobs[sha256(self.body)] = self.body
            return 200, {}
        if token and token != f"Bearer {TOKEN}":
            return 401, {}, {"X-Error-Message": "Invalid credentials in Authorization header"}
        if path == "/api/validate-yaml":
            return 200, {"errors": [], "warnings": []}
        if path == "/api/repos/create":
            asked = json.loads(self.body)
            name = f"{asked['type']}s/{asked['organization']}/{asked['name']}"
            new = Repo(asked["visibility"] == "private")
            return 200 if hub.repos.setdefault(name, new) is new else 409, {"url": f"{hub.url}/{name}"}
        if not path.startswith(("/api/", "/datasets/", "/spaces/")):
            path = f"/models{path}"  # a model's files have no such prefix
        found = re.fullmatch(
            r"(?:/api)?/((?:datasets|models|spaces)/[^/]+/[^/]+?)(?:\.git)?(?:/([\w-]+)(?:/([^/]+)/?(.*))?)?", path
        )
        repo = found and hub.repos.get(found[1])
        if not repo or (repo.private and not token):
            return 404 if token else 401, {}, {"X-Error-Code": "RepoNotFound"}
        if found[2] == "info":
            return self.batch()
        self.name, self.repo = found[1].partition("/")[2], repo
        self.sha, self.files = repo.at(found[3] or "main")
        if self.files is None:
            return 404, {}, {"X-Error-Code": "RevisionNotFound"}
        return getattr(self, (found[2] or "revision").replace("-", "_"))(found[4] or "")

    def revision(self, _):
        siblings = [{"rfilename": path} for path in self.files]
        return 200, {"id": self.name, "sha": self.sha, "private": self.repo.private, "siblings": siblings}

    def settings(self, _):
        self.repo.private = json.loads(self.body)["visibility"] == "private"
        return 200, {}

    def described(self, path):
        if path not in self.files:
            return {"type": "directory", "path": path, "oid": "0" * 40, "size": 0}
        content = self.files[path]
        oid = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        large = {"lfs": {"oid": sha256(content), "size": len(content), "pointerSize": 130}}
        return {"type": "file", "path": path, "size": len(content), "oid": oid} | (
            large if path.endswith(LARGE) else {}
        )

    def entries(self):
        return {"/".join(path.split("/")[:depth]) for path in self.files for depth in range(1, path.count("/") + 2)}

    def tree(self, folder):
        deep = parse_qs(urlsplit(self.path).query).get("recursive", [""])[0].lower() == "true"
        prefix = folder and f"{folder}/"
        inside = [p for p in sorted(self.entries()) if p.startswith(prefix) and (deep or "/" not in p[len(prefix) :])]
        return (200, list(map(self.described, inside))) if inside else (404, {}, {"X-Error-Code": "EntryNotFound"})

    def paths_info(self, _):
        return 200, [self.described(path) for path in parse_qs(self.body.decode())["paths"] if path in self.entries()]

    def resolve(self, path):
        if path not in self.files:
            return 404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": self.sha}
        content = self.files[path]
        headers = {"ETag": f'"{sha256(content)}"', "X-Repo-Commit": self.sha}
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, end = int(span[1]), int(span[2] or len(content) - 1)
            return 206, content[start : end + 1], headers | {"Content-Range": f"bytes {start}-{end}/{len(content)}"}
        return 200, content, headers

    def preupload(self, _):
        def mode(path):
            known = self.described(path)
            oid = known.get("lfs", known)["oid"] if path in self.files else None
            upload = "lfs" if path.endswith(LARGE) else "regular"
            return {"path": path, "uploadMode": upload, "shouldIgnore": False, "oid": oid}

        return 200, {"files": [mode(file["path"]) for file in json.loads(self.body)["files"]]}

    def batch(self):
        upload = {"actions": {"upload": {"href": f"{self.server.url}/blobs/new"}}}
        wanted = json.loads(self.body)["objects"]
        return 200, {"objects": [blob | ({} if blob["oid"] in self.server.blobs else upload) for blob in wanted]}

    def commit(self, _):
        header, *operations = map(json.loads, self.body.splitlines())
        if header["value"].get("parentCommit", self.sha) != self.sha:
            return 412, {"error": "A commit has happened since."}
        files = dict(self.files)
        for key, value in ((operation["key"], operation["value"]) for operation in operations):
            if key == "deletedFile":
                del files[value["path"]]
            else:
                large = key == "lfsFile"
                files[value["path"]] = self.server.blobs[value["oid"]] if large else base64.b64decode(value["content"])
        self.repo.history.append(files)
        return 200, {"commitOid": self.repo.sha(), "commitUrl": f"{self.server.url}/datasets/{self.name}/commit/0"}
