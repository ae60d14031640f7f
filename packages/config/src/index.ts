export { type LoadedConfig, loadConfig, userConfigPath } from "./load.ts";
export {
  configHome,
  dataHome,
  fitSocketPath,
  homeFolder,
  hostLogPath,
  hostSocketPath,
  stateHome,
  statusSocketPath,
  swarmStorage,
} from "./paths.ts";
export { findProject, type Project, projectIds } from "./project.ts";
export { isTrusted, revokeTrust, trustedFiles, trustProject } from "./trust.ts";
