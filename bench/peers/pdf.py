"""The Python side of bench/documents.mjs.

pdf.py cut FILE FIRST PAGES OUTPUT   saves some pages of a PDF
pdf.py time PEER ROUNDS FILE...      prints the best time for all the files, in milliseconds
"""

import sys
from time import perf_counter


def cut(file, first, pages, output):
    import pymupdf

    document = pymupdf.open(file)
    document.select(range(int(first) - 1, int(first) - 1 + int(pages)))
    document.save(output, garbage=1, deflate=True)


def converter(peer):
    if peer == "markitdown":
        from markitdown import MarkItDown

        return MarkItDown().convert
    import pymupdf4llm

    return pymupdf4llm.to_markdown


def milliseconds(convert, files):
    began = perf_counter()
    for file in files:
        convert(file)
    return (perf_counter() - began) * 1000


def time(peer, rounds, *files):
    convert = converter(peer)
    convert(files[0])
    rounds = range(int(rounds))
    print(min(milliseconds(convert, files) for _ in rounds))


{"cut": cut, "time": time}[sys.argv[1]](*sys.argv[2:])
