import { feedbackAsker, feedOpenCode } from "@remora/bridges";

/** Set-up defines it at the top of the plugin that it installs. */
declare const FEEDBACK_LAUNCHER: string;

export async function RemoraFeedback({ directory }: { directory?: string }): Promise<object> {
  return feedOpenCode(directory ?? process.cwd(), feedbackAsker(FEEDBACK_LAUNCHER, "opencode"));
}
