// For Remora's own apps. It is not published, so it can change.
export { WHERE } from "./backends/failures.ts";
export { listModels } from "./backends/openai.ts";
export { apiPathAt } from "./backends/providers.ts";
export { damageMark } from "./store/failures.ts";
export { isDamaged, openDatabase } from "./store/open.ts";
