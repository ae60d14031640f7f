// A first index sends every construct from a worker. As JSON lists they cross in half the time that objects take.
import type { Construct } from "../analysis/model/construct.ts";

function rowOf(it: Construct) {
  const texts = [it.name, it.qualifiedName, it.type, it.sketch, it.signature] as const;
  const place = [
    it.start,
    it.end,
    it.headStart,
    it.startLine,
    it.endLine,
    it.nameLine,
    it.startColumn,
    it.endColumn,
  ] as const;
  return [texts, place, it.parent, it.ownHash, it.bodyHash, it.size, it.shape, it.isTest] as const;
}

export function packConstructs(constructs: Construct[]): string {
  return JSON.stringify(constructs.map(rowOf));
}

export function unpackConstructs(json: string): Construct[] {
  const rows: ReturnType<typeof rowOf>[] = JSON.parse(json);
  return rows.map(([texts, place, parent, ownHash, bodyHash, size, shape, isTest]) => {
    const [name, qualifiedName, type, sketch, signature] = texts;
    const [start, end, headStart, startLine, endLine, nameLine, startColumn, endColumn] = place;
    return {
      name,
      qualifiedName,
      type,
      parent,
      start,
      end,
      headStart,
      startLine,
      endLine,
      nameLine,
      startColumn,
      endColumn,
      ownHash,
      bodyHash,
      size,
      sketch,
      signature,
      shape,
      isTest,
    };
  });
}
