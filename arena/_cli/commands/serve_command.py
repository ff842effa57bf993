"""`arena serve`."""

import argparse

from arena._cli.output import result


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
    parser.add_argument("--new-token", action="store_true", help="replace the token, which ends the old link")


def run(args: argparse.Namespace) -> int:
    from arena._folder import StudyFolder

    folder = StudyFolder(args.study)  # before Gradio loads, so that a wrong folder is told at once

    from arena._web.server import serve

    serve(
        folder,
        args.host,
        args.port,
        announce=result,
        new_token=args.new_token,
        new_password=args.new_password,
        share=args.share,
    )
    return 0
