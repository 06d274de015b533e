import re
from datetime import UTC, datetime
from pathlib import Path

from adapters.terminal.conversation import PROMPT, Conversation
from bot.core import Bot, Options

ROOT = Path(__file__).parents[2]
# Near-ties rotate by date.
DAY = datetime(2027, 3, 1, 12, tzinfo=UTC).timestamp()


async def test_the_readmes_transcript_is_what_the_bot_says(store, library, tmp_path, capsys):
    transcript = (ROOT / "README.md").read_text("utf-8").split("```\n")[1]
    bot = await Bot.start(store, library, Options(), lambda: DAY)
    conversation = Conversation(bot, tmp_path)
    for line in re.findall(f"^{PROMPT}(.*)", transcript, re.M):
        await conversation.echo_and_say(line)
    await bot.close()
    assert capsys.readouterr().out.strip() == transcript.strip()


def test_every_link_between_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"
