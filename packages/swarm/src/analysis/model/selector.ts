// How people and programs name a construct: `src/a.py`, `src/a.py::Class.method` or `src/a.py:42`.

interface Named {
  path: string;
  qualifiedName: string;
}

export interface Selector {
  path: string;
  name?: string;
  line?: number;
}

export function selectorOf({ path, qualifiedName }: Named): string {
  return qualifiedName ? `${path}::${qualifiedName}` : path;
}

/** The name that a person reads: a file's is its path. */
export function labelOf({ path, qualifiedName }: Named): string {
  return qualifiedName || path;
}

/** A name may hold `::` itself, as that of an import can. */
export function parseSelector(text: string): Selector {
  const split = text.indexOf("::");
  if (split >= 0) return { path: text.slice(0, split), name: text.slice(split + 2) };
  const [, path, line] = /^(.*?):(\d{1,9})(?::\d{1,9})?$/s.exec(text.slice(0, 5000)) ?? [];
  return path && line ? { path, line: Number(line) } : { path: text };
}
