"""The command line's grammar. A handler is "module:function" within this package."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any


def parser() -> ArgumentParser:
    root = ArgumentParser(
        "pantrybot",
        description="Finds dishes in what you have. Try `pantrybot chat`.",
        epilog="Settings come from the environment or .env; see .env.example.",
    )
    commands = root.add_subparsers(metavar="COMMAND", required=True)

    chat = _command(commands, "chat", "chat:chat", "talk to the bot in this terminal")
    chat.add_argument("--jsonl", action="store_true", help="one JSON object a line, in and out")

    _command(commands, "run", "run:run", "serve Telegram, Discord or both, by which tokens are set")

    parse = _command(commands, "parse", "parse:parse", "show how each input line is understood")
    parse.add_argument("--jsonl", action="store_true", help='each line is {"text": "..."}')

    recipes = commands.add_parser("recipes", help="add, list, remove and export recipes")
    _recipe_commands(recipes.add_subparsers(metavar="ACTION", required=True))
    _hosting_commands(commands)
    return root


def _hosting_commands(commands: Any) -> None:
    _command(commands, "doctor", "doctor:doctor", "check the set-up, and say how to fix it")
    for name, summary, stream in (
        ("backup", "write all state and recipes to one file, while the bot runs", "output"),
        ("restore", "read a backup into an empty store", "input"),
    ):
        command = _command(commands, name, f"backup:{name}", summary)
        command.add_argument("file", metavar="FILE", help=f"- for standard {stream}")
        command.add_argument("--only", choices=("state", "recipes"), help="(default: both)")


def _recipe_commands(commands: Any) -> None:
    add = _command(commands, "add", "recipes:add", "add recipes from files or other apps' exports")
    add.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="file, archive or folder")
    add.add_argument(
        "--name", help="replace the source of this name (default: add to the one named as the file)"
    )

    _command(commands, "fetch", "recipes:fetch", "download and add the Wikibooks Cookbook")
    _command(commands, "list", "recipes:list_sources", "list the sources and their sizes")

    remove = _command(commands, "remove", "recipes:remove", "remove a source")
    remove.add_argument("name", metavar="NAME")

    export = _command(commands, "export", "recipes:export", "write recipes out")
    export.add_argument("name", nargs="?", metavar="NAME", help="a source (default: all)")
    export.add_argument("--format", choices=("jsonl", "schema-org"), default="jsonl")
    export.add_argument("--output", type=Path, metavar="PATH", help="(default: standard output)")

    _command(commands, "rebuild", "recipes:rebuild", "build the index again from stored recipes")
    _command(commands, "starter", "recipes:restore_starter", "bring the starter cookbook back")

    topics = _command(commands, "topics", "study:topics", "compare topic models on the recipes")
    topics.add_argument("--sample", type=int, default=22_311, metavar="N", help="how many recipes")
    topics.add_argument("--seed", type=int, default=0)
    topics.add_argument("--methods", help="comma-separated (default: all)")
    topics.add_argument("--model", help="BERTopic's embedding model: a hub name or a folder")

    report = _command(commands, "report", "study:report", "describe the recipes in an HTML page")
    report.add_argument("--output", type=Path, default=Path("report.html"), metavar="FILE")


def _command(commands: Any, name: str, handler: str, summary: str) -> ArgumentParser:
    command: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(handler=handler)
    return command
