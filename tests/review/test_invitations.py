"""What an invitation does to a review that was started with no options, and to its neighbours on the same host."""

import pytest
from playwright.sync_api import expect

from adjudication.storage import Ledger
from judges.store import open_store
from tests.support.review import Tab, chests, stored


@pytest.fixture
def invite(cli):
    return lambda *arguments: cli("labels", "invite", *arguments, "--json").json["link"]


def give_name(tab, name):
    tab.page.get_by_label("Your name").fill(name)
    tab.press("Enter")


def expect_text(tab, text):
    expect(tab.page.get_by_text(text)).to_be_visible()


def test_the_first_invitation_turns_sign_in_on_and_revoking_the_last_leaves_it_on(
    database, serve, visit, write, cli, invite
):
    server = serve(write("run.jsonl", chests(4)))
    stranger = visit(f"{server.url}/?rater=Cy")
    stranger.ready()
    link = invite("Bo")
    stranger.press("1")
    expect_text(stranger, "Sign in with your link")

    bo = visit(f"{link}&rater=Ann")
    labelled = bo.label("1")
    assert bo.page.get_by_role("link", name="Results").count() == 0
    assert "no longer works" in cli("labels", "revoke", "Bo").text
    bo.ready()
    bo.press("3")
    expect_text(bo, "It was revoked.")

    server.kill()
    assert f"is at {server.url}" in serve(port=server.port, names_port=False).said
    revoked = visit(f"{server.url}/results?rater=Bo")
    expect_text(revoked, "Sign in with your link")
    revoked.page.goto(link)
    expect_text(revoked, "It was revoked.")
    assert b"chest" not in revoked.received.lower()
    assert [(one.rater, one.subject.key) for one in stored()] == [("Bo", labelled)]


def test_whoever_starts_the_server_leads_under_their_own_name_until_it_stops(serve, visit, write, cli, invite):
    server = serve(write("run.jsonl", chests(6)))
    ann = visit(server.own_link)
    give_name(ann, "Ann")
    ann.label("1")
    invite("Bo")
    ann.label("1")
    ann.open("Results")
    expect(ann.page.get_by_text("People would give").first).to_be_visible()
    assert [one["rater"] for one in cli("labels", "invites", "--json").json["invites"]] == ["Bo"]

    server.kill()
    again = serve(port=server.port)
    ann.page.goto(server.own_link)
    expect_text(ann, "Each start of judges review prints a new one")
    ann.page.goto(again.own_link)
    ann.label("3")
    other = Tab(ann.context, again.url)
    other.ready()
    ann.page.get_by_role("link", name="Sign out").click()
    expect_text(ann, "Sign in with your link")
    other.press("3")
    expect_text(other, "Sign in with your link")
    assert [one.rater for one in stored()] == ["Ann"] * 3


def test_the_flag_opens_the_pages_for_one_start_and_invite_and_revoke_say_so(serve, visit, write, cli):
    server = serve(write("run.jsonl", chests(3)), "--no-sign-in")
    assert "Sign-in is off" in server.said
    for said in (cli("labels", "invite", "Bo").text, cli("labels", "revoke", "Bo").text):
        assert "last started with --no-sign-in" in said
        assert "blind queue" not in said and "no longer works" not in said
    tab = visit(f"{server.url}/?rater=Cy")
    tab.label("1")

    server.kill()
    serve(port=server.port)
    tab.page.reload()
    expect_text(tab, "Sign in with your link")
    assert "--no-sign-in" not in cli("labels", "invite", "Bo").text


def test_two_reviews_on_one_host_keep_their_own_sign_ins(serve, visit, write, invite, workspace, monkeypatch):
    run, links, servers = write("run.jsonl", chests(3)), {}, {}
    for name in ("Ann", "Bo"):
        monkeypatch.setenv("JUDGES_DB", f"sqlite:///{workspace / name}.db")
        servers[name], links[name] = serve(run, "--address", "0.0.0.0"), invite(name)
    first = visit(links["Ann"])
    first.ready()
    second = Tab(first.context, servers["Bo"].url)
    expect_text(second, "Sign in with your link")
    second.page.goto(links["Ann"].replace(servers["Ann"].url, servers["Bo"].url))
    expect_text(second, "This review does not know it")
    second.page.goto(links["Bo"])
    for tab, name in ((second, "Bo"), (first, "Ann")):
        tab.ready()
        tab.page.reload()
        tab.label("1")
        assert [one.rater for one in stored(f"sqlite:///{workspace / name}.db")] == [name]
    invite("Bo")
    second.page.reload()
    expect_text(second, "It was replaced by a newer one")


def test_two_servers_of_one_store_keep_their_starter_signed_in(serve, visit, write, invite):
    invite("Bo")
    first, second = (serve(write(f"{name}.jsonl", chests(3))) for name in "ab")
    tab = visit(f"{first.own_link}&rater=Ann")
    for url in (second.own_link, first.url):
        tab.ready()
        tab.page.goto(url)
    tab.label("1")
    assert [one.rater for one in stored()] == ["Ann"]


def test_a_browser_that_signed_in_under_an_earlier_release_stays_signed_in(serve, visit, write, invite):
    server = serve(write("run.jsonl", chests(3)))
    token = invite("Bo").partition("=")[2]
    tab = visit(server.url)
    earlier = {"judges_invite": token, "judges_sign_in": "0123"}
    tab.context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in earlier.items()])
    tab.page.reload()
    tab.label("1")
    assert [one.rater for one in stored()] == ["Bo"]
    tab.page.get_by_role("link", name="Sign out").click()
    expect_text(tab, "You are signed out")


def test_a_lead_who_only_opens_disputes_holds_no_item(serve, visit, write, invite):
    serve(write("run.jsonl", chests(1)), "--overlap", 0, "--address", "0.0.0.0")
    link = invite("Ann", "--lead")
    ann = visit(link.replace("/?", "/disputes?"))
    expect(ann.card).to_contain_text("No dispute is open")
    with open_store() as store:
        assert Ledger(store).held() == []
    ann.page.goto(link)
    only_item = ann.ready()
    ann.open("Disputes")
    expect(ann.card).to_contain_text("No dispute is open")
    assert visit(invite("Bo")).ready() == only_item
