import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.splitting import utf16_length
from adapters.telegram.markup import TEXT_LIMIT, WORD_JOINER, clean, render, render_one
from bot.messages import Span
from tests.doubles.bot_api import Refused, parse_html

_pieces = st.sampled_from(
    ["<b>", "&amp;", '"', "🍚", "\n", " ", "rice", "@a", "/x", "\0", "\ud800"]
)
_spans = st.builds(
    Span,
    st.builds(str.__mul__, st.lists(_pieces, max_size=5).map("".join), st.sampled_from([1, 400])),
    st.sampled_from(["plain", "bold", "italic", "code"]),
    st.sampled_from(["", "", 'https://example.org/?a=1&b="<', "tg://user?id=1"]),
)


def _letters(text):
    return re.sub(rf"[\s{WORD_JOINER}]", "", text)


@given(st.lists(_spans, max_size=4))
def test_any_text_becomes_valid_messages_that_read_the_same(spans):
    messages = [parse_html(markup) for markup in render(tuple(spans), "bot")]
    assert all(0 < utf16_length(text) <= TEXT_LIMIT for text, _ in messages)
    read = "".join(text for text, _ in messages)
    assert _letters(read) == _letters(clean("".join(span.text for span in spans)))
    assert all(link.startswith("https://") for _, links in messages for link in links)
    assert not any(re.search(r"@\w", text) for text, _ in messages)


def test_only_the_bots_own_commands_can_be_tapped():
    [markup] = render((Span("/pantry, /ban, /list@other_bot, 1/2 and/or"),), "bot")
    assert markup.replace(WORD_JOINER, "|") == "/pantry, /|ban, /|list@|other_bot, 1/2 and/or"


def test_a_message_that_is_edited_in_place_keeps_its_start():
    text, _ = parse_html(render_one((Span("The list\n", "bold"), Span("leeks\n" * 900)), "bot"))
    assert text.startswith("The list\nleeks")
    assert text.endswith("…")
    assert len(text) <= TEXT_LIMIT


@pytest.mark.parametrize("markup", ["1 < 2", "a & b", "<b>x", "<p>x</p>", "<b><i>x</b></i>"])
def test_the_loopback_server_refuses_bad_html(markup):
    with pytest.raises(Refused):
        parse_html(markup)
