// For Remora's own apps and packages, which pin this one's exact version. It is no API, and changes without notice.
export { agentStateSchema } from "./agent.ts";
export type { CheckRun } from "./checks.ts";
export { type Clash, type ClashReport, describeClash } from "./clashes.ts";
export type { BrokenUse, CodeChange, CodeReport } from "./code-report.ts";
export { configJsonSchema } from "./config.ts";
export { type Feedback, type FeedbackEvent, feedbackEventSchema, type ToolUse } from "./feedback.ts";
export { quoteNote } from "./note-quote.ts";
export { nextVersions, versionsOf } from "./note-versions.ts";
export { printable } from "./printable.ts";
export { turnResultSchema } from "./proposal.ts";
export type { ChangeList, MadeChanges, ReviewMethods, RevisedFile } from "./review.ts";
export { type OpenRequest, waitReasonSchema } from "./status.ts";
export { systemTraits } from "./system.ts";
export { chatMessageSchema } from "./turn.ts";
export { wholeCharacters, wholeJson } from "./whole-characters.ts";
