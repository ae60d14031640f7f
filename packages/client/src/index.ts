export { connectHost, type HostChoice, type HostProgram, locateHost } from "./connect-host.ts";
export { feedbackText, isHoldText } from "./feedback-text.ts";
export { selectorOf } from "./selector.ts";
export { SwarmLink } from "./swarm-link.ts";
export { briefTask, reportTask, type TaskBrief } from "./task-messages.ts";
export { taskTools } from "./task-tools.ts";
export { GUIDE, swarmTools, TASK_GUIDE } from "./tools.ts";
