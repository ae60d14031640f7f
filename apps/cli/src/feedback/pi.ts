import { feedbackAsker, feedPi, type PiFeedbackApi } from "@remora/bridges";

/** Set-up defines it at the top of the plugin that it installs. */
declare const FEEDBACK_LAUNCHER: string;

export default function remoraFeedback(pi: PiFeedbackApi): void {
  feedPi(pi, feedbackAsker(FEEDBACK_LAUNCHER, "pi"));
}
