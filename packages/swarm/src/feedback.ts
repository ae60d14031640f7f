// Feedback with no host and no index. For Remora's own apps: it is not published.
import type { Config } from "@remora/protocol";
import type { Feedback, FeedbackEvent } from "@remora/protocol/internal";
import { ClashWatch } from "./feedback/clash-watch.ts";
import { unindexedCode } from "./feedback/code-sources.ts";
import { hear } from "./feedback/listener.ts";
import { Checkout } from "./files/checkout.ts";
import { createLazyParser } from "./files/lazy-parser.ts";
import { NoteFolder } from "./files/note-folder.ts";
import { languagesWith, type OwnLanguages } from "./files/own-languages.ts";
import { SessionRecords } from "./store/sessions.ts";

export { discardIndex, removeDatabase } from "./store/discard.ts";

export interface FeedbackOptions {
  /** The top of a checkout. */
  root: string;
  env: NodeJS.ProcessEnv;
  sessionsPath: string;
  notesPath: string | undefined;
  switches: Config["feedback"];
  ownLanguages?: OwnLanguages;
}

export interface FeedbackListener {
  /** Takes in one event of an agent's session, and says what that agent should hear. */
  hear(event: FeedbackEvent): Promise<Feedback>;
  close(): Promise<void>;
}

/** It leaves nothing in the repository. */
export function openFeedback({
  root,
  env,
  sessionsPath,
  notesPath,
  switches,
  ownLanguages,
}: FeedbackOptions): FeedbackListener {
  const checkout = new Checkout(root, env);
  const records = new SessionRecords(sessionsPath);
  const parser = createLazyParser(() => undefined, languagesWith(ownLanguages));
  const code = unindexedCode(checkout, parser);
  const clashWatch = new ClashWatch({ checkout, env, parser, sessionsPath });
  const noteFolder = new NoteFolder(checkout.root);
  return {
    hear: (event) => hear(event, { checkout, records, code, clashWatch, notesPath, noteFolder }, switches),
    close() {
      records.close();
      return clashWatch.close();
    },
  };
}
