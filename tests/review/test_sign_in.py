"""Personal links, and who sees what. Every request here goes to 127.0.0.1."""

import http.client
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from adjudication.invites import admit
from judges.store import open_store
from judges_app.cli.commands.review import Serving
from judges_app.cli.opening import Opening, remember
from judges_app.cli.reading import Reading
from judges_app.review.site import Site, public_url
from tests.support.databases import free_port
from tests.support.review import Tab, chests, program, running, stored


def token_of(outcome):
    return outcome.json["link"].partition("?invite=")[2]


def ask(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


def handshake(server, host, origin):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    key = {"Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg=="}
    return ask(server, "/_stcore/stream", Host=host, Origin=origin, **upgrade, **key).status


def test_beyond_loopback_no_page_shows_data_without_a_link(serve, visit, write, cli):
    server = serve(write("a.jsonl", chests(4)), write("b.jsonl", chests(4, score=1)), "--address", "0.0.0.0")
    assert "requires sign-in" in server.said
    stranger = visit(f"{server.url}/?rater=Ann")
    for path in ("", "compare"):
        stranger.page.goto(f"{server.url}/{path}")
        expect(stranger.page.get_by_text("Sign in with your link")).to_be_visible()
    stranger.page.goto(f"{server.url}/?invite=mistyped")
    expect(stranger.page.get_by_text("This link does not work")).to_be_visible()
    assert b"chest" not in stranger.received.lower()

    rater = visit(cli("labels", "invite", "Bo", "--json").json["link"])
    first = rater.label("1")
    assert "invite" not in rater.page.url
    rater.page.goto(f"{server.url}/results")
    rater.ready()
    assert b"People would give" not in rater.received
    assert rater.page.get_by_role("link", name="Results").count() == 0

    rater.page.goto(server.url)
    rater.ready()
    assert cli("labels", "revoke", "Bo").status == 0
    rater.press("3")
    expect(rater.page.get_by_text("This link does not work")).to_be_visible()
    assert [(one.rater, one.subject.key) for one in stored()] == [("Bo", first)]

    lead = visit(cli("labels", "invite", "Ann", "--lead", "--json").json["link"])
    lead.open("Results")
    expect(lead.page.get_by_text("People would give").first).to_be_visible()
    lead.page.goto(f"{server.url}/?invite=mistyped")
    expect(lead.page.get_by_text("You are still signed in as Ann")).to_be_visible()
    other = Tab(lead.context, server.url)
    other.ready()
    lead.page.get_by_role("link", name="Sign out").click()
    expect(lead.page.get_by_text("Sign in with your link")).to_be_visible()
    other.press("3")
    expect(other.page.get_by_text("You are signed out")).to_be_visible()
    assert len(stored()) == 1


def test_the_manuals_nginx_serves_tls_and_sign_in_outlives_a_restart(serve, visit, write, cli, workspace):
    nginx, port = program("nginx"), free_port()
    url = f"https://review.example.org:{port}"
    server = serve(write("run.jsonl", chests(3)), "--url", url)
    manual = (Path(__file__).parents[2] / "docs/reviewing.md").read_text(encoding="utf-8")
    site = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("/etc/ssl/review", str(workspace))
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8501", f":{server.port}")
    folders = "".join(f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = write(
        "nginx.conf",
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} {site} }}",
    )
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=review.example.org -keyout key.pem -out fullchain.pem"
    subprocess.run([program("openssl"), *request.split()], check=True, capture_output=True)

    with running([nginx, "-p", workspace, "-c", settings, "-e", "stderr"], port, workspace):
        links = [cli("labels", "invite", name, "--json").json["link"] for name in ("Ann", "Bo")]
        tab = visit(links[0], ignore_https_errors=True)
        first = tab.label("1")
        cookies = [one for one in tab.context.cookies() if one["name"].startswith("judges")]
        assert {(one["secure"], one["httpOnly"], one["sameSite"]) for one in cookies} == {(True, True, "Lax")}
        assert tab.page.url == f"{url}/"

        cli("labels", "revoke", "Bo")
        server.interrupt()
        assert f"is at {url}" in serve(port=server.port, names_port=False).said
        tab.page.reload()
        second = tab.label("3")
        revoked = visit(f"{links[1]}&rater=Ann", ignore_https_errors=True)
        expect(revoked.page.get_by_text("This link does not work")).to_be_visible()
    assert [(one.rater, one.subject.key) for one in stored()] == [("Ann", first), ("Ann", second)]


def test_sign_in_stays_on_until_it_is_turned_off(cli, monkeypatch):
    def serve(**flags):
        with open_store() as store:
            remember(store, Opening(paths=[], reading=Reading(), overlap=0), site := Serving(**flags).site())
        return site

    first = serve(address="0.0.0.0", port=free_port())
    assert (serve().address, serve().port) == ("0.0.0.0", first.port)
    assert serve(address="127.0.0.1").needs_sign_in and serve(address="0.0.0.0").needs_sign_in
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("socket.gethostname", lambda: "laptop")
        assert (serve(port=0).address, serve(port=0).needs_sign_in) == ("127.0.0.1", True)
        assert not serve(port=0, no_sign_in=True).needs_sign_in
    assert serve().needs_sign_in
    assert not serve(port=0, no_sign_in=True).needs_sign_in and not serve(port=0).needs_sign_in
    assert "need sign-in" in cli("review", "--no-sign-in", "--url", "https://review.example.org", "--port", 0).text


def test_inviting_again_keeps_the_role_and_the_spelling_and_says_what_changes(cli):
    cli("labels", "invite", "Ann", "--lead")
    again = cli("labels", "invite", "ann").text
    assert "lets Ann into every page" in again and "still a lead" in again
    assert "no longer a lead" in cli("labels", "invite", "ANN", "--no-lead").text
    assert [(one["rater"], one["lead"]) for one in cli("labels", "invites", "--json").json["invites"]] == [
        ("Ann", False)
    ]


@pytest.mark.parametrize(
    ("site", "needed"),
    [
        (Site(), False),
        (Site("localhost"), False),
        (Site("::1"), False),
        (Site("0.0.0.0"), True),
        (Site("::"), True),
        (Site("192.0.2.7"), True),
        (Site("review.example.org"), True),
        (Site(public_url="https://review.example.org"), True),
    ],
)
def test_only_loopback_without_a_proxy_goes_without_sign_in(site, needed):
    assert site.needs_sign_in is needed


def test_the_local_pages_answer_neither_another_site_nor_another_name(serve, write):
    server = serve(write("run.jsonl", chests(2)))
    own, other = f"127.0.0.1:{server.port}", f"other.example:{server.port}"
    assert handshake(server, own, f"http://{own}") == 101
    assert handshake(server, own, "http://localhost:1") == 403
    assert handshake(server, other, f"http://{other}") == 403


@pytest.mark.slow
def test_behind_a_tls_proxy_links_and_cookies_are_for_its_url(serve, write, cli):
    server = serve(write("run.jsonl", chests(2)), "--url", "https://Review.Example.org:443/")
    outcome = cli("labels", "invite", "Ann", "--json")
    assert outcome.json["link"].startswith("https://review.example.org/?invite=")
    response = ask(server, f"/?invite={token_of(outcome)}")
    assert (response.status, response.headers["location"]) == (303, "/")
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert handshake(server, f"127.0.0.1:{server.port}", "https://review.example.org") == 101


def test_a_new_link_replaces_the_old_and_revoking_ends_it(database, cli):
    old, new = (token_of(cli("labels", "invite", " Ann  Lee", *more, "--json")) for more in ([], ["--lead"]))
    with open_store() as store:
        assert admit(store, old) is None
        assert (admit(store, new).rater, admit(store, new).lead) == ("Ann Lee", True)
        assert [one["rater"] for one in cli("labels", "invites", "--json").json["invites"]] == ["Ann Lee"]

        mistaken = cli("labels", "revoke", "Anne")
        assert (mistaken.status, 'These have one: "Ann Lee"' in mistaken.text) == (2, True)
        assert cli("labels", "revoke", "Ann Lee").status == 0
        assert admit(store, new) is None
    assert "Nobody has a link" in cli("labels", "invites").text


def test_the_store_never_holds_a_token(cli):
    token = token_of(cli("labels", "invite", "Annabel", "--json"))
    kept = b"".join(file.read_bytes() for file in Path(".judges").iterdir())
    assert b"Annabel" in kept
    assert token.encode() not in kept


def test_a_url_keeps_a_port_that_is_not_the_usual_one():
    assert public_url("http://[::1]:8080/") == "http://[::1]:8080"
