import json
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

ANSWER = {"action": "answer", "left": 0, "right": 1, "verdict": "same"}


def status(url, path, headers=None, body=None):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers or {})
        return connection.getresponse().status


def test_only_the_page_itself_may_read_and_write(desk):
    own = {"Er-Sitting": desk.routes.state()["sitting"]}
    with desk.served() as url:
        for foreign in (
            {"Host": "elsewhere.example"},
            {"Host": "localhost.elsewhere.example"},
            {"Origin": "http://elsewhere.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert status(url, "/api/state", foreign) == 403
            assert status(url, "/api/act", own | foreign, ANSWER) == 403
        assert status(url, "/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}) == 200
        assert status(url, "/../server.py") == 404
        assert status(url, "/api/act", {"Er-Sitting": "an earlier one"}, ANSWER) == 409
        for bad in {"left": -1}, {"right": 10**6}, {"verdict": "perhaps"}, {"action": "drop"}:
            assert status(url, "/api/act", own, ANSWER | bad) == 400
        assert status(url, "/api/entities?rows=8&record=1000000") == 400
        assert desk.stored() == []
        assert status(url, "/api/act", own | {"Origin": url}, ANSWER) == 200
    assert desk.stored() == ["same"]


def test_a_taken_port_is_named(project, er):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        answer = er("review", "--port", port)
    assert answer.status == 2
    assert f"Port {port} cannot be used" in answer.err


def test_ctrl_c_stops_it_cleanly_with_a_connection_open(project):
    command = [sys.executable, "-m", "er_pipeline", "review", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            idle = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            assert status(url, "/api/state") == 200
        finally:
            server.send_signal(signal.SIGINT)
        with idle:
            assert "Traceback" not in server.communicate()[1]
    assert server.returncode == 0
