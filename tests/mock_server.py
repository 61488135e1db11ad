"""A chat server on loopback, whose replies a test decides."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-not-a-real-key"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((self.path, self.headers, body))
        status = self.server.status_of(len(self.server.calls))
        error = self.server.error
        if objection := self.server.objection_to(body):
            status, error = 400, objection
        reply = {"model": "served-1", "choices": [self.server.choice_for(body)], "usage": self.server.usage}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(reply if status == 200 else {"error": error}).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def mock_server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.calls, mock.status_of, mock.url = [], lambda number: 200, f"http://127.0.0.1:{mock.server_port}"
        mock.message, mock.finish_reason, mock.objection_to = {"content": "iced tea"}, "stop", lambda body: None
        mock.choice_for = lambda body: {"finish_reason": mock.finish_reason, "message": mock.message}
        mock.usage, mock.error = {"prompt_tokens": 10, "completion_tokens": 2}, {"message": f"bad {KEY}"}
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield mock
        mock.shutdown()
