// For Remora's own apps. It is not published, so it can change.
export { createLocalBackend, loadLocalModel } from "./backends/local.ts";
