"""The review page in a real browser."""

import csv

import pytest
from playwright.sync_api import expect

from er_pipeline import Project
from er_pipeline_tests.review.conftest import Desk

MARKUP = "<img src=x onerror=\"document.title='run'\"></td><script>document.title='run'</script>"


def ready(page):
    page.locator("body[data-ready=true]").wait_for()


def press(page, key):
    ready(page)
    page.keyboard.press(key)
    ready(page)


def click(page, locator):
    locator.wait_for()
    ready(page)
    locator.click()
    ready(page)


def test_keys_answer_and_undo_goes_back_pair_by_pair(desk, visit):
    page, seen = visit(desk), []
    expect(page.locator(".carried")).to_contain_text("loaded_at")
    for key in "sdu":
        seen.append(page.locator("#pair thead").inner_text())
        press(page, key)
        expect(page.locator("#saved")).to_contain_text("Saved")
    assert len(set(seen)) == 3
    assert desk.stored() == ["same", "different", "unsure"]
    page.reload()
    expect(page.locator("aside")).to_contain_text("3 answers")
    while seen:
        press(page, "z")
        assert page.locator("#pair thead").inner_text() == seen.pop()
    assert desk.stored() == []


def test_a_held_key_or_a_double_click_answers_one_pair(desk, visit):
    page = visit(desk)
    for _ in range(2):
        ready(page)
        page.keyboard.down("u")
    page.keyboard.up("u")
    ready(page)
    assert desk.stored() == ["unsure"]

    page.get_by_role("button", name="Different").hover()
    for click_count in 1, 2:
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        ready(page)
    assert desk.stored() == ["unsure", "different"]

    page.get_by_role("button", name="Unsure").focus()
    for _ in range(2):
        page.keyboard.down("Enter")
        ready(page)
    assert desk.stored() == ["unsure", "different", "unsure"]


def test_an_answer_that_was_not_stored_is_not_shown_as_saved(desk, visit):
    page = visit(desk)
    pair = page.locator("#pair").inner_text()
    (desk.project.folder / "state" / "judgements.sqlite").mkdir()
    press(page, "s")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#saved")).to_be_empty()
    assert page.locator("#pair").inner_text() == pair


def test_another_writers_judgement_is_picked_up(desk, visit):
    page = visit(desk)
    pair = page.locator("#pair").inner_text()
    desk.other.record([(*desk.asked(), "same")], "ann")
    expect(page.locator("#counts")).to_contain_text("1 same", timeout=30_000)
    assert page.locator("#pair").inner_text() != pair


def test_take_out_merge_and_undo(desk, visit):
    page = visit(desk, "entities")
    page.get_by_role("searchbox").fill("redfern forge")
    cards = page.locator("article")
    expect(page.locator("#found")).to_have_text(f"{(before := desk.entities(query='redfern forge')['total'])} entities")
    click(page, page.get_by_role("button", name="Take out 1270"))
    expect(cards).to_have_count(before + 1)
    click(page, cards.filter(has_text="1270").get_by_role("button", name="Merge with…"))
    click(page, cards.filter(has_text="1486").get_by_role("button", name="Merge with this"))
    expect(cards.filter(has_text="1486")).to_contain_text("1270")
    press(page, "z")
    expect(cards).to_have_count(before + 1)
    press(page, "z")
    expect(cards.filter(has_text="1118")).to_contain_text("1270")
    assert desk.stored() == []


def test_a_contradiction_shows_its_chain_and_a_way_out(desk, visit):
    desk.other.record([(0, 2, "same"), (143, 2, "different")], "ann")
    page = visit(desk, "entities")
    for record_id, button in ("1001", "Merge with…"), ("1002", "Merge with this"):
        page.get_by_role("searchbox").fill(record_id)
        first = page.locator("article").first.filter(has=page.get_by_role("rowheader", name=record_id))
        click(page, first.get_by_role("button", name=button))
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("listitem").filter(has_text="different from")).to_contain_text("FRANCES")
    assert desk.stored() == ["same", "different"]
    click(page, dialog.get_by_role("button", name="Withdraw: 1144 and 1003"))
    expect(dialog).to_be_hidden()
    assert desk.stored() == ["same"]


@pytest.fixture
def awkward_project(workplace):
    """The customers, with markup in a header, the ids and a cell, other scripts, long cells and 50 columns."""
    with (workplace / "customers.csv").open(encoding="utf-8") as file:
        header, *rows = list(csv.reader(file))[:150]
    with (workplace / "awkward.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*header, MARKUP, "الاسم", "住所", "notes", *(f"extra {number}" for number in range(36))])
        for at, (record_id, *cells) in enumerate(rows + rows[:30]):
            odd = [
                f"{MARKUP} {at}",
                f"محمد عبد الله {'الحسن' if at % 2 else 'الحسين'} ({at})",
                f"東京都港区芝公園{at}丁目",
            ]
            extra = [f"v{(at * number) % 7}" for number in range(36)]
            writer.writerow([f"<b>{record_id}-{at}", *cells, *odd, f"{'x' * 200} {'and so on ' * 60}{at}", *extra])
    project = Project(workplace / "awkward")
    project.refresh(workplace / "awkward.csv", id="id")
    return project


def test_awkward_records_stay_text_and_fit_a_narrow_window(awkward_project, visit):
    page = visit(Desk(awkward_project), viewport={"width": 360, "height": 700})
    for view, shown in ("Questions", "#pair"), ("Entities", "#list"):
        page.get_by_role("link", name=view).click()
        expect(page.locator(f"{shown} th").filter(has_text=MARKUP).first).to_be_attached()
        expect(page.locator(f"{shown} td").filter(has_text=MARKUP).first).to_be_attached()
        expect(page.locator(f"{shown} .value").filter(has_text="محمد").first).to_have_css("direction", "rtl")
        expect(page.locator(shown).locator("img, script, b")).to_have_count(0)
        assert page.evaluate("() => document.documentElement.scrollWidth") == 360
    assert page.title() == "er review"
