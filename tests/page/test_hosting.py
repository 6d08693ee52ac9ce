"""What the page asks of the network, the exported files and the HTML report."""

import gzip
import html
import json
import subprocess
import urllib.request

import pytest
from driver import TAPMEND, accept_all, download, drop, edits_in_page, repair, wait_for_review
from playwright.sync_api import expect

MARKUP = "</script><img src=x onerror=alert(1)><!--"


def export(folder):
    return subprocess.run([TAPMEND, "web", "--export", folder], capture_output=True, text=True, check=False)


def visit_every_view(page, on_each=lambda: None):
    for finding in page.get_by_role("listbox").get_by_role("option").all():
        finding.click()
        expect(page.get_by_role("img").first).to_be_visible()
        on_each()
    page.keyboard.press("2")
    page.locator(".node.doubt").first.click()
    on_each()
    for key, view in (("3", "Tests"), ("4", "Patch")):
        page.keyboard.press(key)
        expect(page.get_by_role("region", name=view)).to_be_visible()
        on_each()


def test_export_works_under_a_sub_path_and_only_gets_its_own_files(tab, static_host, notepad, tmp_path):
    folder = tmp_path / "tools" / "tapmend"
    assert export(folder).returncode == 0
    requests = []
    tab.context.on("request", lambda request: requests.append((request.method, request.url, request.post_data)))
    home = f"{static_host.address}/tools/tapmend/"
    tab.goto(home)
    drop(tab, notepad)
    accept_all(tab)
    visit_every_view(tab)
    assert edits_in_page(tab)[0]
    download(tab, "Download decisions")

    names = ["", *(file.name for file in folder.iterdir())]
    sent = {request for request in requests if not request[1].startswith("blob:")}
    assert ("GET", home + "engine_bg.wasm", None) in sent
    assert sent <= {("GET", home + name, None) for name in names}
    assert set(static_host.asked) <= {("GET", f"/tools/tapmend/{name}") for name in names}


def test_page_works_offline_after_one_visit(tab, static_host, tmp_path):
    export(tmp_path / "page")
    tab.goto(f"{static_host.address}/page/")
    tab.evaluate("navigator.serviceWorker.ready.then(() => {})")
    static_host.shutdown()
    static_host.server_close()
    later = tab.context.new_page()
    tab.close()
    later.context.new_cdp_session(later).send("Network.clearBrowserCache")
    later.goto(f"{static_host.address}/page/")
    later.get_by_role("button", name="Try the example").click()
    accept_all(later)
    assert len(edits_in_page(later)[1]) == 2


def test_all_the_files_together_are_under_2_mb_compressed(tmp_path):
    export(tmp_path)
    assert 100_000 < sum(len(gzip.compress(file.read_bytes(), 6)) for file in tmp_path.iterdir()) < 2_000_000


def test_export_replaces_only_an_earlier_export(tmp_path):
    (tmp_path / "index.html").write_text("my site")
    refused = export(tmp_path)
    assert refused.returncode == 2 and "index.html would be overwritten" in refused.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my site"]
    assert [export(tmp_path / "page").returncode for _ in range(2)] == [0, 0]


def test_server_gives_the_worker_the_policy_too(address):
    with urllib.request.urlopen(address + "worker.js") as response:
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none';")


@pytest.fixture
def marked_up(notepad):
    """NotePad with markup in an element's text, a test's name and a file's name."""
    for dump in (notepad / "new").glob("*.xml"):
        dump.write_text(dump.read_text().replace('text="Yes"', f'text="Yes {html.escape(MARKUP)}"'))
    script = notepad / "suite" / "notes.robot"
    script.write_text(script.read_text().replace("Delete A Note", f"Delete {MARKUP}"))
    script.rename(script.with_name("<img src=x onerror=alert(1)>.robot"))
    return notepad


@pytest.mark.parametrize("form", ["page", "report"])
def test_markup_stays_text(tab, address, marked_up, form):
    if form == "page":
        tab.goto(address)
        drop(tab, marked_up)
        accept_all(tab)
    else:
        repair(marked_up, "suite", "--accept", "all", "--report", "report.html")
        tab.goto((marked_up / "report.html").as_uri())
    wait_for_review(tab)
    seen = []

    def look():
        assert tab.locator("img, [onerror]").count() == 0
        seen.append(tab.locator("main").inner_text())

    visit_every_view(tab, look)
    for text in (f"Yes {MARKUP}", f"Delete {MARKUP}", "<img src=x onerror=alert(1)>.robot"):
        assert text in "\n".join(seen)


@pytest.mark.parametrize("form", ["index.html", "report.html"])
def test_policy_stops_inline_scripts_and_other_origins(browser, static_host, notepad, tmp_path, form):
    export(tmp_path)
    repair(notepad, "suite", "--report", tmp_path / "report.html")
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{static_host.address}/{form}")
        # The same server under another name is another origin.
        elsewhere = static_host.address.replace("127.0.0.1", "localhost")
        blocked = page.evaluate(
            """(elsewhere) => new Promise((resolve) => {
                const blocked = [];
                addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
                    if (blocked.push(effectiveDirective) === 3) resolve(blocked.sort());
                });
                setTimeout(() => resolve(blocked), 30000);
                document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = 1" }));
                new Image().src = elsewhere + "/leak";
                fetch(elsewhere + "/leak").catch(() => {});
            })""",
            elsewhere,
        )
    assert blocked == ["connect-src", "img-src", "script-src-elem"]
    assert ("GET", "/leak") not in static_host.asked


def test_report_is_one_file_with_the_findings_and_their_pictures(tab, notepad, tmp_path):
    stale = {"decision": "split", "old": "a screen long gone", "new": "another"}
    saved = {"format": "tapmend-decisions", "version": 1, "decisions": [stale]}
    (notepad / "tapmend-decisions.json").write_text(json.dumps(saved))
    report = tmp_path / "report.html"
    result = repair(notepad, "suite", "--accept", "all", "--report", report)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(report.as_uri())
    expect(tab.get_by_role("listbox").get_by_role("option")).to_have_count(len(result["findings"]))
    expect(tab.get_by_role("img", name="Screenshot")).to_have_count(2)
    expect(tab.get_by_role("button", name="Accept")).to_have_count(0)
    visit_every_view(tab)
    expect(tab.locator(".diff .added").first).to_contain_text('[@text="Add"]')
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [report.as_uri()]


def test_report_leaves_out_a_password_beside_an_edit(notepad):
    resource = notepad / "suite" / "notepad.resource"
    resource.write_text(resource.read_text().replace("${MENU_ADD} ", "${PASSWORD}    swordfish\n${MENU_ADD} ", 1))
    repair(notepad, "suite", "--report", "report.html", "--patch", "edits.patch")
    assert "swordfish" in (notepad / "edits.patch").read_text()
    assert "swordfish" not in (notepad / "report.html").read_text()
