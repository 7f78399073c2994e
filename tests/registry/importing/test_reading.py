import json
from pathlib import PurePath

import pytest

from registry.importing import ConfigError, config_read
from registry.importing.names import name_fit, name_unique
from registry.importing.server_entries import command_words
from registry.secrets.placeholders import connection_of

NOTES = '{"command": "npx", "args": ["-y", "notes"]}'
AS_WRITTEN = {"name": "notes", "transport": "stdio", "command": "npx", "args": ["-y", "notes"]}


def read(content, name="config", **more):
    return config_read(json.dumps(content) if isinstance(content, dict) else content, name=name, **more)


def one(written, **around):
    (entry,) = read({"mcpServers": {"x": written}, **around}).entries
    return entry


@pytest.mark.parametrize(
    "text",
    [
        '{"mcpServers": {"notes": NOTES}, "theme": 1}',
        '// Ours\n{"servers": {/* off\n"old": {}, */ "notes": NOTES,},}',
        '{"editor.tabSize": 2, "mcp": {"inputs": [], "servers": {"notes": NOTES}}}',
        '{"mcp.servers": {"notes": NOTES}}',
        '{"folders": [], "settings": {"mcp": {"servers": {"notes": NOTES}}}}',
        '{"customizations": {"vscode": {"mcp": {"servers": {"notes": NOTES}}}}}',
        '{"projects": {"/a": {"mcpServers": {"notes": NOTES}}, "/b": {}}}',
        '{"context_servers": {"notes": {"command": {"path": "npx", "args": ["-y", "notes"], "env": null}}}}',
        '{"context_servers": {"notes": {"source": "custom", "command": "npx", "args": ["-y", "notes"]}}}',
        '{"mcp": {"notes": {"type": "local", "command": ["npx", "-y", "notes"]}}}',
        '{"mcpServers": {"// why": "a remark", "notes": NOTES}}',
        '{"notes": NOTES}',
        '  "notes": NOTES,',
        ',\n"notes": NOTES',
        '"mcpServers": {\n  ...\n  "notes": NOTES\n}',
        "NOTES",
        "NOTES,",
        '{"name": "notes", "command": "npx", "args": ["-y", "notes"]}',
        'Install it:\n```sh\nnpm i notes\n```\nThen:\n```json\n{"mcpServers": {"notes": NOTES}}\n```\nDone.',
        '# Ours\nmodel = "m"\n[mcp_servers.notes]\ncommand = "npx"\nargs = ["-y", "notes",]',
        "# Ours\nMODE: auto\nextensions:\n  notes:\n    type: stdio\n    cmd: npx\n    args:\n    - -y\n    - notes",
        "---\nname: Ours\nmcpServers:\n  - name: notes\n    command: npx\n    args: [-y, notes]",
        "- name: notes\n  command: npx\n  args: [-y, notes]",
        "Add:\n```yaml\nmcpServers:\n  - {name: notes, command: npx, args: [-y, notes]}\n```",
        '```yaml\nweb:\n  command: run\n```\n```json\n{"notes": NOTES}\n```',
        'notes: { // unquoted\n  command: "npx",\n  args: ["-y", "notes"]},',
        '```toml\n[mcp_servers.notes]\ncommand = "npx"\nargs = ["-y", "notes"]\n```',
    ],
)
def test_every_client_and_every_piece_reads_alike(text):
    config = read(text.replace("NOTES", NOTES))

    assert ([entry.as_written() for entry in config.entries], config.problems) == ([AS_WRITTEN], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_usual_encodings_read_alike(encoding):
    text = '{"mcpServers": {\r\n"Zoë": {"command": "/Users/José/run"}}}'

    (entry,) = read(text.encode(encoding)).entries

    assert (entry.name, entry.command) == ("Zoë", "/Users/José/run")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"mcpServers": {\n  "a": {"command": "x"}\n  "b": {}}}', "line 3, column 3"),
        ('Use:\n\n```json\n{"a": {"command" = "x"}}\n```', "line 4, column 18"),
        ('{"a": {"command": "C:\\Users\\me"}}', "line 1, column 22: A backslash must be doubled"),
        ('{"mcpServers": {\n"a": {"command": "x"}', "line 2"),
        ("[mcp_servers.a]\ncommand = npx", "line 2, column 11"),
        (" \n", "is empty"),
        ('{"theme": "dark"}', "has no mcpServers"),
        ('{"mcpServers": {"a": {"args": []}}}', "a: It has neither"),
        ("[" * 100_000, "nested too deeply"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "not text|line 1"),
    ],
    ids=range(10),
)
def test_an_unreadable_file_is_an_error_that_says_where(text, says):
    with pytest.raises(ConfigError, match=says):
        read(text)


@pytest.mark.parametrize(
    "bad", [None, "npx", {}, {"command": 3}, {"command": "a", "args": [{}]}, {"url": "ftp://a"}, {"command": "a\0"}]
)
def test_one_bad_entry_is_named_and_the_rest_are_read(bad):
    config = read({"mcpServers": {"broken": bad, "notes": json.loads(NOTES)}})

    assert [entry.name for entry in config.entries] == ["notes"]
    assert [problem.split(":")[0] for problem in config.problems] == ["broken"]


@pytest.mark.parametrize(
    ("written", "around", "transport"),
    [
        ({"serverUrl": "https://a.example/mcp"}, {}, "http"),
        ({"serverUrl": "https://a.example/sse?x=1"}, {}, "sse"),
        ({"type": "streamable-http", "url": "https://a.example/sse"}, {}, "http"),
        ({"httpUrl": "https://a.example/sse"}, {}, "http"),
        ({"url": "https://a.example/events"}, {}, "http"),
        ({"url": "https://a.example/events"}, {"mcp": {"excluded": []}}, "sse"),
    ],
)
def test_the_transport_is_the_one_that_the_client_would_use(written, around, transport):
    assert one(written, **around).transport == transport


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ('npx -y notes "My Notes"', ["npx", "-y", "notes", "My Notes"]),
        ("/usr/bin/node /srv/a.js", ["/usr/bin/node", "/srv/a.js"]),
        ("/opt/my notes/run", ["/opt/my notes/run"]),
        ("/opt/my notes/run --stdio", ["/opt/my notes/run", "--stdio"]),
        (r'"C:\Program Files\node.exe" D:\a.js', [r"C:\Program Files\node.exe", r"D:\a.js"]),
    ],
)
def test_a_command_on_one_line_is_split_but_a_path_with_spaces_is_not(command, words):
    entry = one({"command": command})

    assert (entry.command, command_words(entry)) == (command, words)


@pytest.mark.parametrize(
    ("more", "around"),
    [
        ({"disabled": True}, {}),
        ({"enabled": False}, {}),
        ({}, {"mcp": {"excluded": ["x"]}}),
        ({}, {"mcp": {"allowed": ["y"]}}),
    ],
)
def test_a_disabled_entry_is_read_and_marked(more, around):
    assert one({"command": "a", **more}, **around).disabled
    assert not one({"command": "a"}).disabled


@pytest.mark.parametrize(
    "written",
    [
        {"command": "/home/ada/.local/bin/trigate", "args": ["stdio"]},
        {"command": "uvx", "args": ["trigate@1.0.0", "stdio"]},
        {"url": "http://localhost:8000/mcp/"},
        {"command": "npx", "args": ["mcp-remote", "http://127.0.0.1:8000/mcp"]},
        {"url": "https://gate.example.org/mcp", "headers": {"Authorization": "Bearer tgk_abc"}},
        {"source": "extension", "settings": {}},
    ],
)
def test_trigate_itself_and_a_zed_extension_are_left_out(written):
    config = read({"mcpServers": {"x": written}}, own=["http://127.0.0.1:8000"])

    assert (config.entries, config.problems, len(config.left_out)) == ([], [], 1)


def test_codex_headers_that_come_from_variables_need_values():
    text = '[mcp_servers.a]\nurl="https://a.example"\nbearer_token_env_var="T"\nenv_http_headers={X-Org="ORG"}\n'
    connection, _ = connection_of(read(text + 'http_headers={X-Team="lab"}').entries[0])

    assert connection.missing == ["ORG", "T"]
    assert connection.filled({"T": "s", "ORG": ""}).headers == {"Authorization": "Bearer s", "X-Team": "lab"}


@pytest.mark.parametrize(
    ("value", "missing"),
    [
        ("${TOKEN}", ["TOKEN"]),
        ("${env:A}", ["A"]),
        ("${input:api-key}", ["api_key"]),
        ("$A_KEY", ["A_KEY"]),
        ("%A_KEY%", ["A_KEY"]),
        ("<YOUR KEY>", ["YOUR_KEY"]),
        ("your-api-key", ["TOKEN"]),
        ("sk-...", ["TOKEN"]),
        ("${A:-given}", []),
        ("pa$SWORD<b>", []),
        ("p%C3%A9", []),
    ],
)
def test_each_kind_of_placeholder_is_reported(value, missing):
    assert connection_of(one({"command": "a", "env": {"TOKEN": value}}))[0].missing == missing


def test_the_workspace_is_known_from_where_the_file_lies():
    text = {"servers": {"a": {"command": "node", "args": ["${workspaceFolder}/a.js"], "cwd": "tools"}}}
    connection, _ = connection_of(read(text, path=PurePath("/srv/shop/.vscode/mcp.json")).entries[0])

    assert (connection.command, connection.cwd) == (["node", "/srv/shop/a.js"], "/srv/shop/tools")
    assert connection_of(read(text).entries[0])[0].missing == ["workspaceFolder"]


@pytest.mark.parametrize(
    ("package", "command"),
    [
        ({"registryType": "npm", "identifier": "@a/b"}, "npx -y @a/b@1.2.3 --root ${root}"),
        ({"registry_name": "pypi", "name": "b"}, "uvx b==1.2.3 --root ${root}"),
        ({"registryType": "oci", "identifier": "a/b"}, "docker run -i --rm -e KEY a/b:1.2.3 --root ${root}"),
        ({"registryType": "nuget", "identifier": "B"}, "dnx B@1.2.3 --yes -- --root ${root}"),
    ],
)
def test_a_registry_listing_becomes_a_pinned_command_with_its_remote_as_an_alternative(package, command):
    package |= {
        "version": "1.2.3",
        "packageArguments": [{"type": "named", "name": "--root", "isRequired": True}, {"type": "named", "name": "-v"}],
        "environmentVariables": [{"name": "KEY", "isRequired": True, "isSecret": True}, {"name": "DEBUG"}],
    }
    remote = {"type": "sse", "url": "https://{region}.a.example/v1", "variables": {"region": {"default": "eu"}}}

    first, other = read({"name": "io.example/b", "packages": [package], "remotes": [remote]}).entries

    connection, _ = connection_of(first)
    assert (connection.command, connection.missing) == (command.split(), ["KEY", "root"])
    assert (other.alternative, other.transport, other.url) == (True, "sse", "https://eu.a.example/v1")


@pytest.mark.parametrize(
    ("written", "fitted"),
    [
        ("Team Wiki", "team-wiki"),
        ("Zoë's", "zoe-s"),
        ("21st.dev", "server-21st-dev"),
        ("日本語", "server"),
        ("com.acme/mcp-server", "acme"),
        ("x" * 50, "x" * 32),
    ],
)
def test_names_are_fitted(written, fitted):
    assert name_fit(written) == fitted


def test_a_taken_or_reserved_name_gets_a_number():
    assert name_unique("x" * 32, {"x" * 32, "x" * 30 + "-2"}) == "x" * 30 + "-3"
    assert name_unique("trigate", ()) == "trigate-2"


def test_a_key_that_has_no_name_is_hidden_too_but_a_digest_is_not():
    key, image = "a1B2c3D4e5F6g7H8i9J0kk", "lab/b@sha256:" + "0a" * 32
    remote, _ = connection_of(one({"url": f"https://a.example/s/{key}/mcp"}))
    local, _ = connection_of(one({"command": "docker", "args": ["run", image, key]}))

    assert (remote.url, remote.env) == ("https://a.example/s/${URL_VALUE_1}/mcp", {"URL_VALUE_1": key})
    assert local.command == ["docker", "run", image, "${ARG_VALUE_1}"]


@pytest.mark.parametrize("members", ["..., NOTES", "NOTES, ...", "…\nNOTES", "... // yours\nNOTES"])
def test_an_ellipsis_among_the_servers_is_passed_over_and_one_in_a_text_is_kept(members):
    text = members.replace("NOTES", '"notes": {"command": "go", "args": ["./..."]}')

    assert [entry.args for entry in read('{"mcpServers": {' + text + "}}").entries] == [["./..."]]


def test_curly_quotes_are_named_as_the_cause():
    with pytest.raises(ConfigError, match=r"line 1.*curly quotes"):
        read("{“mcpServers”: {}}")


def test_gooses_extensions_are_read_as_written():
    config = read("""
extensions:
  developer: {type: builtin, enabled: true}
  vault:
    type: stdio
    cmd: vault
    args: [--version, 1.10, --pin, 007, on]
    envs: {REGION: no}
    env_keys: [VAULT_TOKEN]
    timeout: 1800
    enabled: false
  wiki: {type: streamable_http, uri: "https://wiki.example/mcp", headers: {X-Team: lab}, available_tools: [search]}
""")
    vault, wiki = config.entries

    assert (vault.args, vault.timeout_seconds, vault.disabled) == (
        ["--version", "1.10", "--pin", "007", "on"],
        1800,
        True,
    )
    assert (vault.env["REGION"], connection_of(vault)[0].missing) == ("no", ["VAULT_TOKEN"])
    assert (wiki.transport, wiki.headers, wiki.tools_only) == ("http", {"X-Team": "lab"}, ["search"])
    assert (config.left_out, config.problems) == (["developer: It is built into Goose."], [])


def test_continues_headers_secrets_and_hub_blocks():
    config = read("""
mcpServers:
  - uses: acme/search
  - name: wiki
    type: streamable-http
    url: https://wiki.example/mcp
    connectionTimeout: 90000
    requestOptions:
      headers:
        Authorization: Bearer ${{ secrets.WIKI }}
""")
    (wiki,) = config.entries

    assert (connection_of(wiki)[0].headers, wiki.timeout_seconds) == ({"Authorization": "Bearer ${WIKI}"}, 90)
    assert config.left_out[0].startswith("acme/search: It is a block from Continue's hub")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("mcpServers:\n\t- name: a", "line 2: YAML does not allow a tab"),
        ("mcp: &a\n  mcp: *a", "nested too deeply"),
        ("extensions:\n  a: {cmd: hunter2}\n  a: {cmd: hunter2}", "line 3: extensions.a: This key is given twice"),
        ("# nothing yet\n", "is empty"),
        ("GOOSE_MODE: auto\nextensions: {}", "lists no servers"),
        ('{"command": {"review": {"template": "Review it"}}}', "lists no servers"),
    ],
)
def test_a_config_that_gives_no_servers_says_why(text, said):
    with pytest.raises(ConfigError, match=said) as error:
        read(text)

    assert "hunter2" not in str(error.value)


def test_a_wrapped_server_is_left_out():
    wrapped = {"command": "/opt/bin/trigate", "args": ["wrap", "notes", "--", "npx", "notes"]}

    assert read({"mcpServers": {"notes": wrapped}}).left_out == ["notes: It points at Trigate itself."]
