// Texts that are saved nowhere, such as an editor's or a proposal's, laid over a snapshot.
import type { CodeAgent } from "../model/code-agent.ts";
import { folderOf } from "../model/paths.ts";
import type { ParsedFile } from "../syntax/parser.ts";
import type { Comparison, CurrentSnapshot, FileFacts } from "./snapshot.ts";
import { factsOf } from "./text-comparison.ts";

/** One text of a file, whose constructs have the ids that the snapshot below it gives them. */
export interface DraftFile {
  path: string;
  text: string;
  parsed: ParsedFile;
  agents: CodeAgent[];
}

export interface DraftEdit {
  base: DraftFile;
  view: DraftFile;
}

/** Of two drafts of one file, the later counts. */
export function withDrafts(below: CurrentSnapshot, drafts: DraftFile[]): CurrentSnapshot {
  const linkable = drafts.filter(({ path }) => below.languages.of(path)?.modules);
  const own = new Map(linkable.map((draft) => [draft.path, { ...factsIn(draft), text: draft.text }]));
  const agents = new Map([...own.values()].flatMap((file) => file.agents.map((agent) => [agent.id, agent] as const)));
  const withOwn = (paths: Iterable<string>, more = [...own.keys()]): string[] => [...new Set([...paths, ...more])];
  return {
    languages: below.languages,
    rootName: below.rootName,
    paths: () => withOwn(below.paths()),
    filesIn: (folder) =>
      withOwn(
        below.filesIn(folder),
        [...own.keys()].filter((path) => folderOf(path) === folder),
      ),
    readFile: (path) => below.readFile(path),
    mayHide: (stem, extension) => below.mayHide(stem, extension),
    outline: (path) => own.get(path)?.outline ?? below.outline(path),
    file: async (path) => own.get(path) ?? below.file(path),
    text: async (path) => own.get(path)?.text ?? below.text(path),
    search: async (search) => withOwn(await below.search(search)),
    agent(id) {
      const agent = agents.get(id) ?? below.agent(id);
      return agents.has(id) || !agent || !own.has(agent.path) ? agent : undefined;
    },
    newNamesOf: (name) => [
      ...below.newNamesOf(name),
      ...[...agents.values()].flatMap(({ id, shape, name: now }) =>
        !shape && now !== name && below.agent(id)?.name === name ? now : [],
      ),
    ],
  };
}

/** A snapshot without some edits, and with them. */
export function compareDrafts(below: CurrentSnapshot, edits: DraftEdit[]): Comparison & { before: CurrentSnapshot } {
  const [bases, views] = [edits.map(({ base }) => base), edits.map(({ view }) => view)];
  return { before: withDrafts(below, bases), after: withDrafts(below, views), files: filesEdited(edits) };
}

export function filesEdited(edits: DraftEdit[]): Comparison["files"] {
  return edits.flatMap(({ base, view }) =>
    base.text === view.text ? [] : { path: view.path, before: factsIn(base), after: factsIn(view) },
  );
}

export function factsIn({ path, parsed, agents }: DraftFile): FileFacts {
  return factsOf(path, parsed, agents);
}
