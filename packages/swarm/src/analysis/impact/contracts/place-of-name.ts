import type { CodeAgent } from "../../model/code-agent.ts";
import type { CurrentSnapshot } from "../snapshot.ts";

/** A place in a construct. The column is in UTF-8 bytes from 0. */
export interface Place {
  user: CodeAgent;
  line: number;
  column: number;
}

/** Where a construct spells its name. */
export async function placeOfName(user: CodeAgent, snapshot: CurrentSnapshot): Promise<Place> {
  const { path, name, nameLine: line, startLine, startColumn } = user;
  const text = (await snapshot.text(path))?.split("\n", line)[line - 1] ?? "";
  const places = [...text.matchAll(/~?[\p{ID_Continue}$#]+/gu)]
    .filter(([word]) => word === name)
    .map(({ index }) => ({ index, column: new TextEncoder().encode(text.slice(0, index)).length }))
    .filter(({ column }) => line > startLine || column >= startColumn);
  // A receiver's type may have the same name, as in `func (e Error) Error()`.
  const place = places.find(({ index }) => /^\s*[(<]/.test(text.slice(index + name.length))) ?? places[0];
  return { user, line, column: place?.column ?? (line === startLine ? startColumn : 0) };
}
