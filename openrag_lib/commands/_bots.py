"""The options by which `plant`, `grade` and `questions` name a team's bot."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openrag_lib.deployed.bots import Bot
    from openrag_lib.trials.params import Params

LONGEST_ANSWER = 1024  # tokens. A bot is not asked to be brief.


def add_options(parser: Any, required: bool = False, sheet: str = "") -> None:
    source = parser.add_mutually_exclusive_group(required=required)
    source.add_argument("--function", metavar="FILE.py:FUNCTION", help="takes a question and returns the bot's answer")
    source.add_argument("--endpoint", metavar="URL", help="the bot's OpenAI-compatible address, such as .../v1")
    if sheet:
        source.add_argument("--answers", type=Path, metavar="FILE", help=sheet)
    parser.add_argument("--model", default="bot", help="the model's name at the endpoint; default: bot")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="set one parameter")


def parameters(options: argparse.Namespace, profile: str = "quick", **given: Any) -> "Params":
    from openrag_lib.bench.profiles import load_params, parse_settings

    if options.endpoint:
        given |= {"endpoint": options.endpoint, "generator": options.model, "max_new_tokens": LONGEST_ANSWER}
    return load_params(profile, given | parse_settings(options.set))


def bot_of(options: argparse.Namespace, params: "Params") -> "Bot | None":
    from openrag_lib.deployed import bots
    from openrag_lib.own_code.loading import checked_code

    if options.function:
        return bots.from_function(checked_code(options.function), params.timeout)
    if options.endpoint:
        return bots.from_endpoint(params)
    return bots.from_sheet(options.answers) if getattr(options, "answers", None) else None
