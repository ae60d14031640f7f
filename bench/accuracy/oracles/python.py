"""What Python's ast and jedi say about a folder. Usage: python.py ROOT EVERY, with the files' paths on stdin.

References are taken from every EVERY-th file, since jedi is slow. The output is described in ../compare.ts.
"""

import ast
import gc
import json
import os
import re
import sys
import tokenize
import warnings

import jedi
from jedi.inference.gradual import typeshed

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# jedi describes the built-in types in terms of these.
STUBS_NEEDED = {"abc", "collections", "types", "typing", "_collections_abc"}


def definitions_in(node, path, in_class=False):
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*FUNCTIONS, ast.ClassDef)):
            yield from definitions_in(child, path, in_class)
            continue
        is_class = isinstance(child, ast.ClassDef)
        yield {
            "path": path,
            "name": child.name,
            "group": "type" if is_class else "method" if in_class else "function",
            "line": child.lineno,
            "startLine": min(each.lineno for each in [child, *child.decorator_list]),
            "endLine": child.end_lineno,
        }
        yield from definitions_in(child, path, is_class)


def names_in(tree):
    """Each name that is read, imported or quoted as a type, with the line and the byte column of its last letter."""
    for node in ast.walk(tree):
        for annotation in filter(None, [getattr(node, "annotation", None), getattr(node, "returns", None)]):
            for part in ast.walk(annotation):
                if isinstance(part, ast.Constant) and isinstance(part.value, str):
                    for word in re.finditer(r"\w+", part.value):
                        yield word[0], part.lineno, part.col_offset + word.end()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield node.id, node.end_lineno, node.end_col_offset - 1
        elif isinstance(node, ast.Attribute):
            yield node.attr, node.end_lineno, node.end_col_offset - 1
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.name, alias.lineno, alias.col_offset + len(alias.name.encode()) - 1


def without_stubs(root):
    """Makes jedi read the source of a standard module that lies in the folder, and not its own stub of it."""
    load_stub = typeshed._try_to_load_stub

    def load_unless_source(state, names, *args, **kwargs):
        place = os.path.join(root, *names)
        has_source = os.path.isfile(place + ".py") or os.path.isfile(os.path.join(place, "__init__.py"))
        return None if has_source and names[0] not in STUBS_NEEDED else load_stub(state, names, *args, **kwargs)

    typeshed._try_to_load_stub = load_unless_source


def references_in(root, path, text, tree, defined):
    project = jedi.Project(root, smart_sys_path=False, added_sys_path=[os.path.dirname(root)])
    script = jedi.Script(text, path=os.path.join(root, path), project=project)
    lines = text.split("\n")
    renamed = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)}
    for name, line, column in names_in(tree):
        if name not in defined and name not in renamed:
            continue
        try:
            letters = len(lines[line - 1].encode()[:column].decode(errors="ignore"))
            found = script.goto(line, letters, follow_imports=True)
        except Exception:  # jedi gives up on some code in ways of its own.
            found = []
        targets = [
            {"path": os.path.relpath(each.module_path, root), "name": each.name, "line": each.line}
            for each in found
            if each.module_path
        ]
        yield {"path": path, "name": name, "line": line, "column": column, "targets": targets if found else None}


def main():
    warnings.simplefilter("ignore")
    root, every = os.path.realpath(sys.argv[1]), int(sys.argv[2])
    without_stubs(root)
    parsed = {}
    for path in sys.stdin.read().splitlines():
        try:
            with tokenize.open(os.path.join(root, path)) as file:
                text = file.read()
            parsed[path] = text, ast.parse(text)
        except (SyntaxError, ValueError):
            pass
    definitions = [each for path, (_, tree) in parsed.items() for each in definitions_in(tree, path)]
    defined = {each["name"] for each in definitions}
    gc.freeze()  # Or the collector goes over all those trees again and again.
    sampled = list(parsed)[::every]
    references = [each for path in sampled for each in references_in(root, path, *parsed[path], defined)]
    json.dump({"files": list(parsed), "sampled": sampled, "definitions": definitions, "references": references}, sys.stdout)


main()
