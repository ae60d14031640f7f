// For Remora's own apps. It is not published, so it can change.
export { userConfigPath } from "./load.ts";
export {
  configHome,
  dataHome,
  homeFolder,
  hostLogPath,
  stateHome,
  statusLogPath,
  swarmStorage,
  usualStatusSocket,
} from "./paths.ts";
export { projectIds } from "./project.ts";
export { revokeTrust, trustedFiles, trustProject } from "./trust.ts";
