// For Remora's own apps. It is not published, so it can change.
export { userConfigPath } from "./load.ts";
export {
  configHome,
  dataHome,
  existingNotesPath,
  homeFolder,
  hostLogPath,
  hostRecordPath,
  sessionsPath,
  stateHome,
  statusLogPath,
  swarmStorage,
  usualStatusSocket,
} from "./paths.ts";
export { projectIds, projectStamp } from "./project.ts";
export { followLinks, replaceFile } from "./replace-file.ts";
export {
  areSettingsTrusted,
  hasTrustLapsed,
  revokeTrust,
  settingsFiles,
  trustedFiles,
  trustProject,
  trustSettings,
} from "./trust.ts";
