"""CPU time and peak memory of refusing input past each stated limit, each as a whole process.

python -m benchmarks.import_limits [NAME...]

It fails if a file is accepted, or takes over 3 s of CPU or 500 MB. It needs 1.1 GB of free disk.
"""

import gzip
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from random import Random

from arena._core import limits

SECONDS, MEGABYTES = 3, 500
MB = 2**20
SCORES = "item_id,critic,score\n"


def text(start, piece="", times=0, end=""):
    def write(path, opener=open):
        with opener(path, "wt") as stream:
            stream.write(start)
            for _ in range(times):
                stream.write(piece)
            stream.write(end)

    return write


def packed(write):
    return lambda path: write(path, lambda *given: gzip.open(*given, compresslevel=6))


def sparse(start, size):
    def write(path):
        path.write_text(start * 10_000)
        os.truncate(path, size)

    return write


def workbook(old, pieces, compression=zipfile.ZIP_DEFLATED):
    """A small book, with `pieces` in the place of some of its XML."""

    def write(path):
        import openpyxl

        book = openpyxl.Workbook()
        for row in (["question"], ["Why?"]):
            book.active.append(row)
        book.save(path.with_name("plain.xlsx"))
        with (
            zipfile.ZipFile(path.with_name("plain.xlsx")) as source,
            zipfile.ZipFile(path, "w", compression) as target,
        ):
            for name in source.namelist():
                before, found, after = source.read(name).partition(old)
                with target.open(name, "w", force_zip64=True) as member:
                    for piece in (before, *(pieces if found else ()), after):
                        member.write(piece)

    return write


def parquet(path):
    import duckdb

    duckdb.sql(f"SELECT repeat('a', {300 * MB}) AS question").to_parquet(str(path), compression="zstd")


def cases():
    letters, noise = "a" * MB, Random(0).randbytes(MB // 2).hex()
    merged = b'</sheetData><mergeCells><mergeCell ref="D2:XFD1048576"/></mergeCells>'
    corner = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    wide = "{" + ", ".join(f'"c{n}": 1' for n in range(500_000)) + "}\n"
    return {
        "file.csv": sparse(SCORES, limits.FILE_BYTES + 1),
        "document.json": text("[", '{"question": "Why?"},' * 50_000, 1030, "{}]"),
        "cell.csv": text("question\n", letters, 1000),
        "cell-of-lines.csv": text('question\n"', ("a" * 63 + "\n") * (MB // 64), 1000, '"\n'),
        "cell-just-over.csv": text("question\n", letters, 2),
        "cell.jsonl": text('{"question": "Why?"}\n{"question": "', letters, 1000, '"}\n'),
        "cell.json": text('[{"question": "', 'a\\" ' * (MB // 4), 900, '"}]'),
        "cell.csv.gz": packed(text("question\n", letters, 1000)),
        "cell-that-packs-badly.csv.gz": packed(text("question\n", noise, 100)),
        "cell.xlsx": workbook(b"Why?", [letters.encode()] * 900),
        "cell-not-packed.xlsx": workbook(b"Why?", [letters.encode()] * 500, zipfile.ZIP_STORED),
        "cell.parquet": parquet,
        "book.xlsx": workbook(b"Why?", [letters.encode()] * 1030),
        "merged.xlsx": workbook(b"</sheetData>", [merged]),
        "columns.xlsx": workbook(b"</sheetData>", [corner]),
        "columns.csv": text("question", ",m" * 1000, 1000, "\n"),
        "columns.jsonl": text("", wide, 2),
        "row.csv": text("question,answer\n", "a," * (MB // 2), 1000),
        "name.csv": text(SCORES + "a" * MB + ",x,1\n"),
        "nesting.json": text("", "[" * MB, 10),
        "critics.csv": text(SCORES + "".join(f"1,c{n},1\n" for n in range(500_000))),
        "count.csv": text("left,right,winner,count\nx,y,left,1000000000000\n"),
    }


def refuse(path):
    command = [sys.executable, "-m", "arena", "report", path.name]
    process = subprocess.Popen(
        command, cwd=path.parent, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    message = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{path.name:30} {seconds:4.1f} s {megabytes:5.0f} MB  {message.strip()[:110]}", flush=True)
    refused = (
        os.waitstatus_to_exitcode(status) == 1
        and re.search("over|limit", message)
        and "Traceback" not in message
    )
    return refused and seconds <= SECONDS and megabytes <= MEGABYTES


def main():
    failed = []
    for name, write in cases().items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                # In a process of its own, since a child's peak memory starts at its parent's.
                if not os.fork():
                    write(Path(scratch) / name)
                    os._exit(0)
                os.wait()
                if not refuse(Path(scratch) / name):
                    failed.append(name)
    sys.exit(f"Not refused within the limits: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
