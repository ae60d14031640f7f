import { bundle } from "../../scripts/bundle.js";

await bundle({ daemon: "src/main.ts" });
