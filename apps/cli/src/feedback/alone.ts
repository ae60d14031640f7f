// What the feedback hook runs when the project has no host: an event on standard input, and the answer on standard output.
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { findProject, loadConfig } from "@remora/config";
import { existingNotesPath, hostLogPath, sessionsPath } from "@remora/config/internal";
import { errorMessage } from "@remora/protocol";
import { feedbackEventSchema } from "@remora/protocol/internal";
import { openFeedback } from "@remora/swarm/feedback";

/** It outlives a hook that has run out of time, but not for long. */
const LONGEST_MS = 30_000;
setTimeout(() => process.exit(1), LONGEST_MS);

/** A search for clashes may be in the middle of a step, and the answer must not wait long for that. */
const CLOSING_MS = 50;

const { env } = process;
const event = feedbackEventSchema.parse(await json(process.stdin));
const project = findProject(event.cwd);
const { root } = project;
try {
  const { config } = loadConfig(env, project);
  const paths = { sessionsPath: sessionsPath(env, root), notesPath: existingNotesPath(env, project, config) };
  const listener = openFeedback({
    root,
    env,
    ...paths,
    switches: config.feedback,
    ownLanguages: config.swarm.languages,
  });
  const feedback = await listener.hear(event);
  await Promise.race([listener.close(), sleep(CLOSING_MS)]);
  // Node would otherwise wait for V8 to finish optimising the parser.
  process.stdout.write(JSON.stringify(feedback), () => process.exit(0));
} catch (error) {
  const log = hostLogPath(env, root);
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  appendFileSync(log, `${new Date().toISOString()} warn Feedback failed: ${errorMessage(error)}\n`, { mode: 0o600 });
  process.exit(1);
}
