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
  return qualifiedName || path.includes("::") ? `${path}::${qualifiedName}` : path;
}

/** The name that a person reads: a file's is its path. */
export function labelOf({ path, qualifiedName }: Named): string {
  return qualifiedName || path;
}

/** A name may hold `::` itself, as that of an import can. So may a path, which then ends at its extension. */
export function parseSelector(text: string, isFile?: (path: string) => boolean): Selector {
  const [, path, line] = /^(.*?):(\d{1,9})(?::\d{1,9})?$/s.exec(text.slice(0, 5000)) ?? [];
  const place = path && line ? { path, line: Number(line) } : { path: text };
  const split = text.endsWith("::") ? text.length - 2 : text.indexOf("::", Math.max(0, text.search(/\.\w{1,9}::/)));
  return split < 0 || isFile?.(place.path) ? place : { path: text.slice(0, split), name: text.slice(split + 2) };
}
