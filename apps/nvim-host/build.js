import { bundle } from "../../scripts/bundle.js";

await bundle({ host: "src/main.ts" });
