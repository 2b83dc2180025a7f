"""CPU time of locating and merging, on generated code and findings:  python tests/bench/merge.py"""

import random
import time

from manyeyes.answers.claim import Claim, ParsedAnswer
from manyeyes.documents.material import Material, Piece
from manyeyes.findings.locate import Locator
from manyeyes.findings.merge import merged_findings

chance = random.Random(0)
WORDS = ["".join(chance.choices("abcdefghiklmnoprstuw", k=chance.randint(4, 9))) for _ in range(5000)]
ZIPF = [1 / rank for rank in range(10, 10 + len(WORDS))]


def material_of(files, size=5_000_000):
    def line():
        return "    {}_{} = {}.{}({})".format(*chance.choices(WORDS, k=5))

    texts = ("\n".join(line() for _ in range(size // files // 43)) for _ in range(files))
    return Material("bench", tuple(Piece(f"src/f{n}.py", text) for n, text in enumerate(texts)))


def answers_on(material, reviewers, each, problems):
    """A tenth of the quotes are changed a little, and a tenth are invented."""
    rows = [(piece.path, line) for piece in material.pieces for line in piece.text.split("\n")]
    known = [(*row, chance.choices(WORDS, ZIPF, k=60)) for row in chance.sample(rows, problems)]

    def finding(channel, index, path, line, words):
        quote = chance.choice([line] * 8 + [line.replace("(", "(x"), " ".join(chance.choices(WORDS, k=5))])
        title, why, fix = (" ".join(chance.sample(words, size)) for size in (8, 25, 10))
        return Claim(channel, index, "high", title, path, quote, why, fix)

    for name in map(str, range(reviewers)):
        yield (
            ParsedAnswer(name, tuple(finding(name, i, *one) for i, one in enumerate(chance.sample(known, each)))),
            name,
        )


def timed(work, *args):
    start = time.process_time()
    return work(*args), time.process_time() - start


def measure(name, material, *shape):
    answers = list(answers_on(material, *shape))
    locator, preparing = timed(Locator, material)
    found, first = timed(merged_findings, answers, material, locator)
    _, again = timed(merged_findings, answers, material, locator)
    print(f"{name:<50}{len(found):>5} groups  first {preparing + first:.2f} s  again {again:.2f} s")


if __name__ == "__main__":
    many, one = material_of(2000), material_of(1)
    measure("2,000 findings, 200 answers, 10 problems, 100 KB", material_of(20, 100_000), 200, 10, 10)
    measure("2,000 findings, 5 answers, 2,000 files, 5 MB", many, 5, 400, 800)
    measure("2,000 findings, 5 answers, one file of 5 MB", one, 5, 400, 800)
    measure("8,000 findings, 5 answers, 2,000 files, 5 MB", many, 5, 1600, 3200)
