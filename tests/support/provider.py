"""A real HTTP server on loopback that speaks OpenAI's, Anthropic's, Gemini's and Ollama's APIs."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import inf

from tests.support import streams

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10
HANG_UP = object()


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    port: int = 0  # the caller's, which is the same for every call on one connection
    at: float = field(default_factory=time.monotonic)

    @property
    def is_streamed(self):
        return bool(self.body.get("stream")) or ":streamGenerateContent" in self.path

    @property
    def settings(self):
        """The body, without the prompts and the request for a stream."""
        return {k: v for k, v in self.body.items() if k != "messages" and "stream" not in k}

    @property
    def system(self):
        if "contents" in self.body:
            return self.body["system_instruction"]["parts"][0]["text"]
        return _text(self.body.get("system") or self.body["messages"][0]["content"])

    @property
    def report(self):
        if "contents" in self.body:
            return self.body["contents"][-1]["parts"][0]["text"]
        return _text(self.body["messages"][-1]["content"])

    @property
    def warrior(self):
        return json.loads(re.search(r'You are (".*"), at', self.report)[1])

    @property
    def turn(self):
        return int(re.match(r"Turn (\d+)", self.report)[1])

    @property
    def key(self):
        return self.warrior, self.turn


def _text(content):
    return content if isinstance(content, str) else content[0]["text"]


@dataclass
class Say:
    text: str | None
    finish: str = "stop"
    reasoning: str | None = None
    usage: bool = True
    tool_call: dict | None = None
    trickle: float = 0  # seconds between bytes
    thinks: float = 0  # seconds before it begins, in which a stream is kept alive
    lingers: float = 0  # seconds for which its stream stays open after the last event
    events: slice | None = None  # those of its stream that are sent, if not all
    model: str = "m"
    tokens: int = OUTPUT_TOKENS
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def error(status, message, code=None, **headers):
    body = {"error": {"message": message, "type": code or "error", "code": code}}
    return Raw(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


def completion(content, usage=None, **choice):
    """A 200 in OpenAI's shape that has only the parts that are given."""
    message = content if isinstance(content, dict) else {"content": content}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110} | (usage or {})
    choices = [{"index": 0, "message": {"role": "assistant", **message}, **choice}]
    return Raw(200, {"id": "1", "model": "m-2026-01", "choices": choices, "usage": usage})


def deterministic(call):
    """Depends on every byte of the prompt, so that any drift changes the match."""
    n = int(sha256((call.system + call.report).encode()).hexdigest(), 16)
    moves = ["MOVE north", "MOVE south", "MOVE east", "MOVE west"]
    shot = f"ATTACK {n // 10 % 10},{n // 100 % 10} 3"
    return [*["STAY"] * 4, "DEFEND 2", shot, shot, "DEFEND 0", moves[n // 9 % 4]][n % 9]


class Provider:
    def __init__(self, tls=None):
        self.script = deterministic
        self.calls = []
        self.answered = []
        self.streamed = []  # the calls whose streams it has ended
        self.most_at_once = 0
        self.longest_silence = inf  # After this many seconds it gives a 504, as a gateway does.
        self.closing = threading.Event()  # A script that hangs waits on this.
        self._at_once = 0
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def respond(self, call):
        with self._lock:
            self.calls.append(call)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            response = self.script(call)
        finally:
            with self._lock:
                self._at_once -= 1
        response = Say(response) if isinstance(response, str) else response
        if isinstance(response, Say):
            self.answered.append(call)
        return response

    def keep_connections_open(self):
        """As real providers do."""
        lasting = type("Lasting", (_Handler,), {"protocol_version": "HTTP/1.1"})
        self._server.RequestHandlerClass = lasting

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):
            raise


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_POST(self):
        size = int(self.headers["content-length"])
        raw = self.rfile.read(size)
        if len(raw) < size:  # The caller was killed.
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        provider = self.server.provider
        call = Call(self.path, headers, json.loads(raw), self.client_address[1])
        if (response := provider.respond(call)) is HANG_UP:
            self.close_connection = True
            return
        trickle = getattr(response, "trickle", 0)
        if isinstance(response, Say):
            if call.is_streamed and not trickle:
                self._stream(call, response)
                return
            provider.closing.wait(min(response.thinks, provider.longest_silence))
            is_cut = response.thinks > provider.longest_silence
            whole = Raw(200, success(self.path, response), response.headers)
            response = error(504, "Gateway Timeout") if is_cut else whole
        body = response.body
        payload = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(response.status)
        usual = {"content-type": "application/json", "content-length": len(payload)}
        for name, value in (usual | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in [bytes([byte]) for byte in payload] if trickle else [payload]:
            self.wfile.write(piece)
            self.server.provider.closing.wait(trickle)

    def _stream(self, call, say):
        provider, is_ollama = self.server.provider, self.path.endswith("/api/chat")
        is_chunked = self.protocol_version == "HTTP/1.1"
        self.send_response(200)
        usual = {"content-type": "application/x-ndjson" if is_ollama else "text/event-stream"}
        usual |= {"transfer-encoding": "chunked"} if is_chunked else {}
        for name, value in (usual | say.headers).items():
            self.send_header(name, str(value))
        self.end_headers()

        def send(data):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data) if is_chunked else data)

        ready = time.monotonic() + say.thinks
        while (left := ready - time.monotonic()) > 0 and not provider.closing.is_set():
            send(streams.keep_alive(self.path))
            provider.closing.wait(min(left, provider.longest_silence / 4, 5))
        pieces = streams.pieces(self.path, call.body, success(self.path, say))
        send(b"".join(pieces[say.events or slice(None)]))
        provider.closing.wait(say.lingers)
        provider.streamed.append(call)
        send(b"")


def success(path, say):
    cut = say.finish == "length"
    if path.endswith("/messages"):
        thinking = [{"type": "thinking", "thinking": say.reasoning, "signature": "s"}]
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "claude",
            "content": [*(thinking if say.reasoning else []), {"type": "text", "text": say.text}],
            "stop_reason": "max_tokens" if cut else "end_turn",
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }
    if path.endswith("/responses"):
        text = {"type": "output_text", "text": say.text, "annotations": []}
        said = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
        summary = [{"type": "summary_text", "text": say.reasoning}] if say.reasoning else []
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": say.tokens}
        return {
            **{"id": "resp_1", "object": "response", "created_at": 1, "model": say.model},
            "status": "incomplete" if cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "error": None,
            "output": [
                {"type": "reasoning", "id": "r", "summary": summary},
                said | {"content": [text]},
            ],
            "usage": usage | {"total_tokens": sum(usage.values())},
        }
    if "enerateContent" in path:
        thinking = [{"text": say.reasoning, "thought": True}] if say.reasoning else []
        content = {"role": "model", "parts": [*thinking, {"text": say.text}]}
        return {
            "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if cut else "STOP"}],
            "usageMetadata": {
                "promptTokenCount": INPUT_TOKENS,
                "candidatesTokenCount": OUTPUT_TOKENS,
                "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }
    message = {"role": "assistant", "content": say.text}
    if path.endswith("/api/chat"):
        return {
            "model": "m",
            "message": message | ({"thinking": say.reasoning} if say.reasoning else {}),
            "done": True,
            "done_reason": say.finish,
            "prompt_eval_count": INPUT_TOKENS,
            "eval_count": OUTPUT_TOKENS,
        }
    message |= {"reasoning_content": say.reasoning} if say.reasoning else {}
    if say.tool_call:
        message["tool_calls"] = [{"id": "1", "type": "function", "function": say.tool_call}]
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": say.tokens}
    usage["total_tokens"] = sum(usage.values())
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": say.model,
        "choices": [{"index": 0, "message": message, "finish_reason": say.finish}],
        **({"usage": usage} if say.usage else {}),
    }
