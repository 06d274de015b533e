import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.discord import menu
from adapters.discord.client import identify_backoffs
from adapters.discord.pages import UPLOAD_BYTES, one_page, paginate
from adapters.splitting import utf16_length
from adapters.waiting import Backoff
from bot.messages import Button, File, Reply, Span, StartCode

hostile = st.text(" \n\\*_~|`[]()<>#@:-+.1a/é🍋", max_size=40)
long_spans = st.builds(
    Span,
    st.builds(str.__mul__, hostile, st.integers(1, 150)),
    st.sampled_from(["plain", "bold", "italic", "code"]),
    st.sampled_from(["", "", "https://example.org/a_(b)"]),
)


def drawn(*parts):
    return "\n".join(text for page in paginate(Reply(parts)) for text in page.texts)


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("**a** _b_ ~~c~~ ||d||", r"\*\*a\*\* \_b\_ \~\~c\~\~ \|\|d\|\|"),
        ("[free](https://example.org)", r"\[free\](https\://example.org)"),
        ("# big\n-# small\n>>> quote", "\\# big\n\\-\\# small\n\\>\\>\\> quote"),
        ("@everyone <@1> <t:1:R>", r"\@everyone \<\@1\> \<t\:1\:R\>"),
        ("7. stir\n  - well", "7\\. stir\n  \\- well"),
        (":rice: ```", r"\:rice: \`\`\`"),
        ("Needs: half-and-half (cold).", "Needs: half-and-half (cold)."),
    ],
)
def test_markup_in_text_is_escaped(text, markdown):
    assert drawn(Span(text)) == markdown


@given(st.lists(hostile, max_size=4))
def test_text_reads_as_written_however_it_is_cut_into_spans(texts):
    markdown = drawn(*map(Span, texts))
    assert re.sub(r"\\(.)|\u200b", lambda m: m[1] or "", markdown) == "".join(texts).strip()
    live = re.sub(r"\\.", "x", markdown)
    assert not re.search(r"[\\*_~|`\[\]<>#@]|:\S|^ *([-+]|\d+[.)]) ", live, re.MULTILINE)


@pytest.mark.parametrize(
    ("parts", "markdown"),
    [
        ([Span(" Soup \nStew", "bold")], "**Soup** \n**Stew**"),
        ([Span("a", "bold"), Span("b", "italic")], "**a**\u200b*b*"),
        ([Span("a`b", "code")], r"a\`b"),
        ([StartCode("a_b")], "`/start a_b`"),
        ([Span("Source", url="https://x.org/a (b)")], "[Source](https://x.org/a%20%28b%29)"),
        ([Span("a](b)", url="https://x.org")], r"a\](b) (<https://x.org>)"),
        ([Span("bank.com", url="https://x.org")], "bank.com (<https://x.org>)"),
        ([Span("https://x.org/a_b", url="https://x.org/a_b")], "<https://x.org/a_b>"),
        ([Span("Open", url="steam://run")], "Open"),
    ],
)
def test_styles_and_links_cannot_be_broken_out_of(parts, markdown):
    assert drawn(*parts) == markdown


@given(st.lists(long_spans, max_size=4))
def test_every_message_is_within_the_limits_and_buttons_are_on_the_last(spans):
    reply = Reply(tuple(spans), buttons=((Button("More", "more"),),))
    pages = paginate(reply)
    assert [bool(page.buttons) for page in pages] == [False] * (len(pages) - 1) + [True]
    for page in [*pages, one_page(reply)]:
        assert all(0 < utf16_length(text) <= 4096 for text in page.texts)
        assert sum(map(utf16_length, page.texts)) <= 6000


def test_a_live_message_that_cannot_fit_shows_that_it_is_cut():
    assert one_page(Reply((Span("leeks\n" * 900),))).texts[-1].endswith("leeks")
    assert one_page(Reply((Span("leeks\n" * 1100),))).texts[-1].endswith("…")


async def test_a_long_label_is_shortened():
    [page] = paginate(Reply((), buttons=((Button("🍋" * 60, "id"),),)))
    [button] = page.to_send()["view"].children
    assert button.label == "🍋" * 39 + "…"


def test_a_file_over_the_limit_is_named_as_the_cause():
    [page] = paginate(Reply((Span("Yours."),), file=File("a.json", bytes(UPLOAD_BYTES + 1))))
    assert page.file is None
    assert "10 MB" in page.texts[0]


def test_autocomplete_offers_at_most_25_whole_values():
    values = ["x" * 101, "", "0", *map(str, range(40))]
    assert [choice.value for choice in menu.choices(values)] == list(map(str, range(25)))


def test_a_day_of_failures_stays_far_below_the_identify_limit():
    now, attempts = 0, 0
    backoff = identify_backoffs(lambda: now)[0]
    while now < 86400:
        backoff.record_attempt()
        attempts += 1
        now += backoff.seconds_left()
    assert attempts < 300


def test_the_gap_doubles_and_starts_again_after_a_quiet_spell():
    now, gaps = 0, []
    backoff = Backoff(1, 4, lambda: now)
    for pause in [0, 1, 2, 4, 60]:
        now += pause
        backoff.record_attempt()
        gaps.append(backoff.seconds_left())
    assert gaps == [1, 2, 4, 4, 1]
