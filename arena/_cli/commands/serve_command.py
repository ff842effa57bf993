"""`arena serve`."""

import argparse
import math

from arena._cli.output import result
from arena._core.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on (default: 127.0.0.1). On any but loopback, voting needs the link's "
        "token",
    )
    parser.add_argument("--port", type=int, metavar="P", help="default: the first free port from 7860")
    parser.add_argument(
        "--share",
        action="store_true",
        help="get a public link through Gradio's tunnel, with the token on",
    )
    parser.add_argument(
        "--new-password", action="store_true", help="replace the key and the password of the results"
    )
    parser.add_argument(
        "--play",
        action="store_true",
        help="add the live arena, at /play: it calls your critics and judge on visitors' own texts",
    )
    parser.add_argument(
        "--max-cost",
        type=float,
        metavar="DOLLARS",
        help="the most that the live arena may spend in this study, over all its starts (default: 1)",
    )
    parser.add_argument("--new-token", action="store_true", help="replace the token, which ends the old link")


def run(args: argparse.Namespace) -> int:
    from arena._folder import StudyFolder

    if args.max_cost is not None and not (args.play and 0 <= args.max_cost < math.inf):
        raise UsageError("--max-cost is in dollars, and goes with --play: arena serve --play --max-cost 5")
    folder = StudyFolder(args.study)  # before Gradio loads, so that a wrong folder is told at once

    from arena._web.play.routes import DEFAULT_MAX_COST
    from arena._web.server import serve

    serve(
        folder,
        args.host,
        args.port,
        announce=result,
        new_token=args.new_token,
        new_password=args.new_password,
        share=args.share,
        play=args.play,
        max_cost=DEFAULT_MAX_COST if args.max_cost is None else args.max_cost,
    )
    return 0
