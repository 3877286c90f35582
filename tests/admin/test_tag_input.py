import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from django_jaccard_rec.models import Tag
from tests.testapp.models import Post

pytestmark = pytest.mark.urls("tests.admin.tag_site")


def test_suggestions_under_a_strict_policy(live_server, admin_client, settings):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, "tests.admin.tag_site.strict_policy"]
    for name in ["Django", "django, REST", "<img src=x>"]:
        Tag.objects.create(name=name)
    session = {"name": "sessionid", "value": admin_client.session.session_key}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.add_cookies([{**session, "url": live_server.url}])
        problems = []
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
        box, options = page.get_by_role("combobox", name="Tags"), page.get_by_role("option")

        page.goto(f"{live_server.url}/office/testapp/post/add/")
        box.press_sequentially("new, DJ")
        expect(options).to_have_text(["Django", "django, REST"])
        box.press("ArrowUp")
        box.press("Enter")
        expect(box).to_have_value('new, "django, REST", ')
        box.press_sequentially("im")
        expect(options).to_have_text(["<img src=x>"])
        box.press("Escape")
        expect(options).to_have_count(0)
        box.press("g")
        options.click()
        box.press("Enter")
        page.wait_for_url("**/post/")

        page.goto(f"{live_server.url}/office/testapp/category/add/")
        page.get_by_text("Add another Post").click()
        box.press_sequentially("rest")
        expect(options).to_have_text(["django, REST"])
    assert problems == []
    assert sorted(Post.objects.get().tags.names()) == ["<img src=x>", "django, REST", "new"]
