import io
import json

from gate.http.direct import direct_handler
from registry.services.credentials import agent_key_issue


def test_the_direct_handler_answers_as_the_full_one_does(bot):
    def ask(key, body):
        environ = {"REQUEST_METHOD": "POST", "PATH_INFO": "/api/v1/decisions", "HTTP_AUTHORIZATION": f"Bearer {key}"}
        response = direct_handler(environ | {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}, None)
        return response.status_code, json.loads(response.content)

    key = agent_key_issue(agent=bot.agent)

    assert ask(key, b'{"tool": "lab/notes"}')[1]["outcome"] == "allow"
    assert ask(key, b"{") == (400, bot.post("decisions", b"{").json())
    assert ask("wrong", b"{}")[0] == 401
