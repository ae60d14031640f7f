export { type LoadedConfig, loadConfig } from "./load.ts";
export { hostSocketPath, statusSocketPath } from "./paths.ts";
export { findProject, type Project } from "./project.ts";
