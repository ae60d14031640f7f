import { bundle } from "../../scripts/bundle.js";

// The daemon holds its source in memory for as long as it runs. Names stay, for the stack traces in its log.
await bundle({ daemon: "src/main.ts" }, { minifyWhitespace: true, minifySyntax: true, lineLimit: 500 });
