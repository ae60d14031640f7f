// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript source
import { fileURLToPath } from "node:url";
import type { Suite } from "../task.ts";

const binary = (name: string): string => fileURLToPath(new URL(`../../../node_modules/.bin/${name}`, import.meta.url));

export const typescript: Suite = {
  language: "typescript",
  fixture: "typescript",
  file: "board.ts",
  library: "text.ts",
  testFile: (test) => [
    "check.ts",
    `import assert from "node:assert/strict";\nimport * as b from "./board.ts";\n${test}\n`,
  ],
  commands: [[binary("tsx"), "check.ts"]],
  syntaxCheck: [binary("esbuild")],
  tasks: [
    {
      agent: "percentDone",
      half: "tuning",
      kind: "edit",
      request: "Return 0 when total is 0.",
      test: "assert.deepEqual([b.percentDone(0, 0), b.percentDone(1, 3)], [0, 33]);",
      solution: [["return Math.round((done", "return total === 0 ? 0 : Math.round((done"]],
    },
    {
      agent: "Board.setLimit",
      half: "tuning",
      kind: "edit",
      request: "Throw an Error when limit is less than 1.",
      test: "const x = new b.Board(); assert.throws(() => x.setLimit(0)); x.setLimit(1); assert.equal(x.limit, 1);",
      solution: [["this.limit = limit;", 'if (limit < 1) throw new Error("limit");\n    this.limit = limit;']],
    },
    {
      agent: "attachmentName",
      half: "tuning",
      kind: "import",
      request: "Return only the last part of the path, using basename from node:path.",
      test: 'assert.equal(b.attachmentName("/a/b.txt"), "b.txt");',
      solution: [
        ["import {", 'import { basename } from "node:path";\nimport {'],
        ["return file;", "return basename(file);"],
      ],
    },
    {
      agent: "countLabel",
      half: "tuning",
      kind: "signature",
      change: [
        ["function plural(count: number): string", "function plural(count: number, noun: string): string"],
        ['"1 item" : `${count} items`', "`1 ${noun}` : `${count} ${noun}s`"],
      ],
      test: 'assert.equal(b.countLabel(2, "card"), "(2 cards)");',
      solution: [["plural(count)", "plural(count, noun)"]],
    },
    {
      agent: "cleanLabel",
      half: "held-out",
      kind: "edit",
      request: "Also convert the label to lower case.",
      test: 'assert.equal(b.cleanLabel(" Bug "), "bug");',
      solution: [["label.trim()", "label.trim().toLowerCase()"]],
    },
    {
      agent: "sortPoints",
      half: "held-out",
      kind: "edit",
      request: "Sort numerically, smallest first.",
      test: "const p = [10, 2, 1]; assert.deepEqual(b.sortPoints(p), [1, 2, 10]); assert.equal(p[0], 10);",
      solution: [["points].sort()", "points].sort((a, b) => a - b)"]],
    },
    {
      agent: "branchName",
      half: "held-out",
      kind: "import",
      request: "Pass the title through slugify from ./text.ts.",
      test: 'assert.equal(b.branchName("Fix It"), "card/fix-it");',
      solution: [
        ["plural, truncate", "plural, slugify, truncate"],
        ["card/${title}", "card/${slugify(title)}"],
      ],
    },
    {
      agent: "cardHeading",
      half: "held-out",
      kind: "signature",
      change: [
        [
          "function truncate(text: string, width: number): string",
          "function truncate(width: number, text: string): string",
        ],
      ],
      test: 'assert.equal(b.cardHeading(1, "abcdefghijklm"), "#1 abcdefghi…");',
      solution: [["title, 10", "10, title"]],
    },
  ],
};
