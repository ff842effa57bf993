"""The site as it is deployed: two servers on PostgreSQL, behind nginx under /study/, in Chromium."""

import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect

from arena._web.results.pages import PAGES
from tests.browser import chromium
from tests.needs import lacking
from tests.stores import new_postgres_database
from tests.voters import Voter
from tests.voting.studies import stored
from tests.web.hosting import Host
from tests.web.results.studies import CRITICS, FAIR, HASTY, HERON, TEXT, UPSETS, crowd_votes, rich_study

pytestmark = pytest.mark.slow

PATIENCE = 120_000
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off; {temporary}
    upstream arena {{ server 127.0.0.1:{first}; server 127.0.0.1:{second}; }}
    server {{
        listen 127.0.0.1:{port};
        location /study/ {{
            proxy_pass http://arena/;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
        location / {{ default_type text/html; return 200 "<p>Another site</p>"; }}
    }}
}}
"""
#: The height on the screen of the smallest text in any chart that is shown.
SMALLEST_CHART_TEXT = """() => Math.min(...[...document.querySelectorAll("figure svg text")]
    .filter((text) => text.getBoundingClientRect().width)
    .map((text) => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a))"""


@contextmanager
def nginx(folder, port, servers):
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or lacking("nginx")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    settings = NGINX.format(port=port, first=servers[0].port, second=servers[1].port, temporary=temporary)
    (folder / "nginx.conf").write_text(settings)
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("deployed")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    base = f"http://localhost:{port}/study"
    with ExitStack() as stack:
        toml = f'database = "{stack.enter_context(new_postgres_database())}"\n[voting]\nrender = "plain"\n'
        toml += f'public_url = "{base}"\nvotes_per_comparison = 3\nvotes_per_person = 14\n'
        folder = rich_study(root / "study", toml)
        stack.callback(folder.database.close)
        crowd_votes(folder)
        servers = []
        for _ in range(2):
            servers.append(Host(folder.path))
            stack.callback(servers[-1].kill)
        stack.enter_context(nginx(root, port, servers))
        yield SimpleNamespace(
            folder=folder,
            base=base,
            results=f"{base}/results",
            elsewhere=f"http://127.0.0.1:{port}/",
            servers=servers,
            password=servers[0].found(r"Password: (\w+)"),
            token=servers[0].found(r"token=(\w+)"),
            browser=stack.enter_context(chromium()),
        )


@pytest.fixture
def page(site):
    """The researcher's. It fails the test if a script fails, or a request leaves the study's path."""
    login = {"username": "me", "password": site.password}
    with site.browser.new_context(http_credentials=login, viewport={"width": 1280, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE)
        allowed = (site.results, site.elsewhere, "file:")
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(allowed) or faults.append(request.url))
        yield page
    assert faults == []


def excluded(site):
    return stored(site.folder, "SELECT sum(excluded) FROM participants")[0][0]


def test_a_critics_losses_are_one_click_away_and_each_next_one_is_a_key(site, page):
    page.goto(f"{site.results}/")
    with page.expect_navigation():
        page.select_option("select[name=rater]", FAIR)
    page.locator("#leaderboard tr", has_text=HERON).get_by_label("6 losses").click()
    for number, (item_id, key) in enumerate(zip(UPSETS, ["j", "ArrowRight"] * 2 + ["j", "k"], strict=True)):
        page.wait_for_load_state()
        assert page.inner_text("#comparison h2 a") == f"Item {item_id}"
        assert f"{number + 1} of 6" in page.inner_text(".steps")
        expect(page.get_by_text("With heron first, I find")).to_be_in_viewport(ratio=1)
        with page.expect_navigation():
            page.keyboard.press(key)
    page.reload()
    assert "5 of 6" in page.inner_text(".steps")
    assert page.inner_text(".work.win .critique") == TEXT and page.locator("img").count() == 0
    with page.expect_download() as download:
        page.click("text=Save as CSV")
    assert download.value.path().read_text().count(",loss,") == 6


def test_filters_and_search_change_the_address(site, page):
    page.goto(f"{site.results}?view=explore&rater={HASTY}")
    with page.expect_navigation():
        page.check("text=The order changed the verdict")
    assert page.url == f"{site.results}?view=explore&rater={HASTY}&criterion=overall&only=flipped"
    page.keyboard.press("/")
    page.keyboard.type("summarize jk")
    for _ in "jk":
        page.keyboard.press("Backspace")
    # As when a slow page ends its loading after someone has typed.
    page.evaluate("new Promise((done) => { dispatchEvent(new Event('pageshow')); setTimeout(done, 20); })")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.inner_text("h1").startswith("3 comparisons")
    page.go_back()
    page.go_back()
    page.wait_for_function("() => !document.querySelector('input:checked')")


def test_every_page_fits_a_phone_and_is_legible(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    twins = urlencode({"view": "twins", "rater": HASTY, "probe": "format"})
    for query in ("view=critic", "view=live", "items=1", "item=pl-2", twins, "items=abc", "view=explore", ""):
        page.goto(f"{site.results}?{query}")
        assert page.evaluate("document.documentElement.scrollWidth") == 390, query
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(14, 17, 23)"
        if query == "view=explore":
            assert page.locator(".said .text").first.bounding_box()["width"] > 300
    for unscrolled in (".board td.figure", "td[data-heading=Informedness]", ".bar a:last-child"):
        box = page.locator(unscrolled).first.bounding_box()
        assert box["x"] + box["width"] < 390, unscrolled
    assert 9 < page.evaluate(SMALLEST_CHART_TEXT) < 20
    page.click("nav >> text=Judges")
    page.wait_for_selector("footer time")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert 9 < page.evaluate(SMALLEST_CHART_TEXT) < 20


def test_the_saved_report_works_offline_and_its_tables_sort(site, page, tmp_path):
    page.goto(site.results)
    with page.expect_download() as download:
        page.click("text=Save the report as one file")
    download.value.save_as(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    assert "heron has the top rating" in page.inner_text(".findings")
    assert TEXT in page.locator(".text").all_inner_texts() and page.locator("img, ibis").count() == 0
    board = page.locator(".board").first
    assert board.locator("tbody th").all_inner_texts() == CRITICS
    board.get_by_role("button", name="Losses").click()
    assert board.locator("tbody th").all_inner_texts() == CRITICS[::-1]
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert 9 < page.evaluate(SMALLEST_CHART_TEXT) < 20


def test_one_password_opens_both_servers_and_an_annotators_link_opens_nothing(site):
    for server in site.servers:
        assert httpx.get(f"{server.url}/results?items=1", auth=("", site.password), timeout=120).is_success
        assert httpx.get(f"{server.url}/results?items=1", auth=("", site.token)).status_code == 401
    with site.browser.new_context() as annotator:
        for view in PAGES:
            reply = annotator.request.get(site.results, params={"view": view, "token": site.token})
            assert reply.status == 401 and HERON not in reply.text()
        order = {"data": {"people": ["ana"], "excluded": True}, "headers": {"X-Arena-Results": "1"}}
        assert annotator.request.post(f"{site.results}?token={site.token}", **order).status == 401
        page = annotator.new_page()
        page.goto(f"{site.base}/?token={site.token}", timeout=PATIENCE)
        page.get_by_role("button", name="agree", exact=False).first.wait_for(timeout=PATIENCE)
        assert not any(word in page.content() for word in (HERON, FAIR, "view=", "Leaderboard"))
    assert excluded(site) == 0


def test_another_site_cannot_exclude_anyone_though_the_browser_has_the_password(site, page):
    page.goto(f"{site.results}?items=1")
    page.goto(site.elsewhere)
    post = """([url, options]) => fetch(url, {method: "POST", credentials: "include", ...options,
        body: '{"people": ["ana"], "excluded": true}'}).then(() => "sent", () => "stopped")"""
    assert page.evaluate(post, [site.results, {"headers": {"X-Arena-Results": "1"}}]) == "stopped"
    # A plain form needs no leave from the server. Its one field is spelled so as to read as JSON.
    page.set_content(
        f'<form method="post" enctype="text/plain" action="{site.results}"><button>Go</button>'
        """<input name='{"people": ["ana"], "excluded": true, "x": "' value='"}'></form>"""
    )
    with page.expect_navigation() as sent:
        page.click("button")
    assert sent.value.status == 403 and excluded(site) == 0


def test_live_refreshes_itself_and_excludes_and_includes_people(site, page):
    page.clock.install()
    page.goto(f"{site.results}?view=live")
    votes = page.locator("#votes b")
    assert votes.inner_text() == "56 of 270"
    assert "The findings would then say" in page.inner_text("#standouts")
    presser = page.locator("#people tr", has_text="picked the first in 14 of 14")
    name = presser.locator("th a").inner_text()
    presser.get_by_role("button", name="Exclude").dblclick(delay=150)
    expect(page.get_by_role("alert")).to_contain_text(f"Excluded {name}.", timeout=PATIENCE)
    expect(votes).to_have_text("42 of 270", timeout=PATIENCE)
    assert excluded(site) == 1
    page.clock.fast_forward(1000)
    presser.get_by_role("button", name="Include").click()
    expect(votes).to_have_text("56 of 270", timeout=PATIENCE)
    voter = Voter(site.base, "late", token=site.token)
    voter.start()
    voter.vote("a")
    page.locator("h1").select_text()
    page.clock.fast_forward("10:00")
    expect(page.get_by_role("status")).to_contain_text("Paused while text is selected", timeout=PATIENCE)
    page.route("**/results?*", lambda r: r.abort() if r.request.method == "POST" else r.fallback())
    page.evaluate("getSelection().empty()")
    presser.get_by_role("button", name="Exclude").click()
    expect(votes).to_have_text("57 of 270", timeout=PATIENCE)
    with page.expect_response("**/results?*"):
        page.clock.fast_forward("10:00")
    expect(page.get_by_role("alert")).to_contain_text(f"{name} may not have been excluded")


def test_a_rate_sorts_by_its_share_and_not_by_its_count(site, page):
    page.goto(site.results)
    table = page.locator("table", has_text="Wrong, caught").first
    cells = table.locator("td[data-heading='Wrong, caught']")
    cells.evaluate_all(
        "(all, texts) => all.forEach((c, n) => c.textContent = texts[n])",
        ["50 of 100", "9 of 10", "20 of 30"],
    )
    table.get_by_role("button", name="Wrong, caught").click()
    assert cells.all_inner_texts() == ["9 of 10", "20 of 30", "50 of 100"]
