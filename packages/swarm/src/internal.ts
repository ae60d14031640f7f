// For Remora's own apps. It is not published, so it can change.
export { WHERE } from "./backends/failures.ts";
