"""Counts how densely the source is written: python tests/bench/style.py [--files] [PATH ...]

Everything is counted from the syntax tree, over lines that are not blank, comments, docstrings or imports.
"""

import argparse
import ast
from collections import Counter, defaultdict
from pathlib import Path

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def is_left_out(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        return True
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def measure(source):
    """The counts of one file, and the names of its classes."""
    counts = Counter()
    classes = []
    skipped_lines = set()
    waiting = [ast.parse(source)]
    while waiting:
        node = waiting.pop()
        if is_left_out(node):
            skipped_lines.update(range(node.lineno, node.end_lineno + 1))
            continue
        counts["expressions"] += isinstance(node, ast.expr)
        counts["statements"] += isinstance(node, ast.stmt)
        counts["ternaries"] += isinstance(node, ast.IfExp)
        counts["comprehensions"] += isinstance(node, COMPREHENSIONS)
        if isinstance(node, ast.ClassDef):
            classes.append(node.name)
        waiting.extend(ast.iter_child_nodes(node))
    for number, line in enumerate(source.splitlines(), 1):
        text = line.strip()
        if text and not text.startswith("#") and number not in skipped_lines:
            counts["lines"] += 1
    return counts, classes


def print_row(name, counts):
    lines = counts["lines"]
    if not lines:
        return
    in_a_line = counts["expressions"] / lines
    in_a_statement = counts["expressions"] / counts["statements"]
    ternaries = 1000 * counts["ternaries"] / lines
    comprehensions = 1000 * counts["comprehensions"] / lines
    print(f"{name:52} {lines:6} {in_a_line:9.1f} {in_a_statement:14.1f} {ternaries:9.0f} {comprehensions:14.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path("src/manyeyes")])
    parser.add_argument("--files", action="store_true", help="give a row for each file")
    arguments = parser.parse_args()

    total = Counter()
    defined_in = defaultdict(list)
    print(f"{'':52} {'lines':>6} {'expr/line':>9} {'expr/statement':>14} {'ternaries':>9} {'comprehensions':>14}")
    for path in arguments.paths:
        of_path = Counter()
        for file in sorted(path.rglob("*.py")) or [path]:
            counts, classes = measure(file.read_text(encoding="utf-8"))
            of_path += counts
            for name in classes:
                defined_in[name].append(str(file))
            if arguments.files:
                print_row(str(file), counts)
        print_row(str(path), of_path)
        total += of_path
    if len(arguments.paths) > 1:
        print_row("together", total)

    repeated = {name: files for name, files in defined_in.items() if len(files) > 1}
    print(f"\nClass names defined more than once: {len(repeated)}")
    for name, files in sorted(repeated.items()):
        print(f"  {name}: {', '.join(files)}")


if __name__ == "__main__":
    main()
