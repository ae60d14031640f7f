// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript source
// Tasks on four more projects, on which no prompt was tuned. Half need a search or a new file.
import type { Suite } from "../task.ts";
import { go } from "./go.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import { typescript } from "./typescript.ts";

const lending: Suite = {
  ...python,
  fixture: "lending",
  file: "lending.py",
  library: "calendar_rules.py",
  testFile: (test) => ["check.py", `from lending import *\n${test}\n`],
  tasks: [
    {
      agent: "Member.borrow",
      half: "fresh",
      kind: "edit",
      request: "Do nothing if the member already has this book.",
      test: 'm = Member(1, "A"); m.borrow("x"); m.borrow("y"); m.borrow("x"); assert m.loans == ["x", "y"]',
      solution: [["self.loans.append(book)", "if book not in self.loans:\n            self.loans.append(book)"]],
    },
    {
      agent: "typical_loan",
      half: "fresh",
      kind: "import",
      request: "Return the median instead of the mean, using the statistics module.",
      test: "assert typical_loan([1, 2, 30]) == 2",
      solution: [
        ["import re", "import re\nimport statistics"],
        ["sum(days) / len(days)", "statistics.median(days)"],
      ],
    },
    {
      agent: "fine_cents",
      half: "fresh",
      kind: "search",
      request: "Cap the fine at the max_fine_cents that pyproject.toml sets. Look it up, and write the number here.",
      source: "pyproject.toml",
      test: "assert (fine_cents(2), fine_cents(100)) == (30, 840)",
      solution: [["late_days * 15", "min(late_days * 15, 840)"]],
    },
    {
      agent: "initials",
      half: "fresh",
      kind: "new-file",
      request:
        "Create test_initials.py, with one plain function test_initials that asserts what this function returns.",
      path: "test_initials.py",
      test: [
        "import importlib, lending, test_initials",
        "test_initials.test_initials()",
        'lending.initials = lambda name: "?"',
        "try: importlib.reload(test_initials).test_initials()",
        "except AssertionError: pass",
        "else: assert False",
      ].join("\n"),
      solution: 'from lending import initials\ndef test_initials():\n    assert initials("a b") == "AB"\n',
    },
  ],
};

const recipes: Suite = {
  ...typescript,
  fixture: "recipes",
  file: "recipes.ts",
  library: "units.ts",
  testFile: (test) => [
    "check.ts",
    `import assert from "node:assert/strict";\nimport * as r from "./recipes.ts";\n${test}\n`,
  ],
  tasks: [
    {
      agent: "duration",
      half: "fresh",
      kind: "edit",
      request: 'Below one hour, leave the hours out, as in "45 min".',
      test: 'assert.deepEqual([r.duration(45), r.duration(70)], ["45 min", "1 h 10 min"]);',
      solution: [["return `${Math.floor", "return minutes < 60 ? `${minutes} min` : `${Math.floor"]],
    },
    {
      agent: "weightOf",
      half: "fresh",
      kind: "signature",
      change: [
        ["toGrams(amount: number, unit: keyof typeof GRAMS)", "toGrams(unit: keyof typeof GRAMS, amount: number)"],
      ],
      test: 'assert.equal(r.weightOf({ name: "a", amount: 2, unit: "oz" }), 56);',
      solution: [["item.amount, item.unit", "item.unit, item.amount"]],
    },
    {
      agent: "photoUrl",
      half: "fresh",
      kind: "search",
      request: "Return a full URL on our CDN. Search the docs for its address.",
      source: "docs/hosting.md",
      test: 'assert.equal(r.photoUrl("Pea Soup"), "https://img7.example.net/photos/pea-soup.jpg");',
      solution: [["`/photos", "`https://img7.example.net/photos"]],
    },
    {
      agent: "ovenSetting",
      half: "fresh",
      kind: "new-file",
      request: "Create oven.ts, which exports OVEN_SETTINGS: an array of what this function can return, coolest first.",
      path: "oven.ts",
      test: 'import { OVEN_SETTINGS } from "./oven.ts";\nassert.deepEqual(OVEN_SETTINGS, ["low", "medium", "high"]);',
      solution: 'export const OVEN_SETTINGS = ["low", "medium", "high"];\n',
    },
  ],
};

const parcels: Suite = {
  ...go,
  fixture: "parcels",
  file: "parcels.go",
  library: "rates.go",
  testFile: (test) => [
    "check_test.go",
    `package parcels\nimport "testing"\nfunc TestIt(t *testing.T) {\nif !(${test}) { t.Fail() }\n}\n`,
  ],
  tasks: [
    {
      agent: "LastPlace",
      half: "fresh",
      kind: "edit",
      request: 'Return "unknown" when the history is empty.',
      test: 'LastPlace(nil) == "unknown" && LastPlace([]string{"a", "b"}) == "b"',
      solution: [["\treturn history[", '\tif len(history) == 0 {\n\t\treturn "unknown"\n\t}\n\treturn history[']],
    },
    {
      agent: "SortedZones",
      half: "fresh",
      kind: "import",
      request: "Sort the copy before returning it, using sort.Ints.",
      test: "SortedZones([]int{3, 1, 2})[0] == 1 && SortedZones([]int{3, 1, 2})[2] == 3",
      solution: [
        ['\t"strings"', '\t"sort"\n\t"strings"'],
        ["\treturn out", "\tsort.Ints(out)\n\treturn out"],
      ],
    },
    {
      agent: "NeedsSignature",
      half: "fresh",
      kind: "search",
      request: "Implement this. Search the project for the value above which a delivery needs a signature.",
      source: "docs/terms.md",
      test: "NeedsSignature(7351) && !NeedsSignature(7350)",
      solution: [["return false", "return valueCents > 7350"]],
    },
    {
      agent: "IsOversize",
      half: "fresh",
      kind: "new-file",
      request: "Create limits.go in package parcels, with a constant MaxLengthCm that holds this function's limit.",
      path: "limits.go",
      test: "MaxLengthCm == 120 && IsOversize(121) && !IsOversize(120)",
      solution: "package parcels\n\nconst MaxLengthCm = 120\n",
    },
  ],
};

const tracks: Suite = {
  ...rust,
  fixture: "tracks",
  file: "src/playlist.rs",
  library: "src/clock.rs",
  testFile: (test) => ["src/check.rs", `mod clock;\nmod playlist;\nuse playlist::*;\nfn main() { ${test} }\n`],
  tasks: [
    {
      agent: "seconds_left",
      half: "fresh",
      kind: "edit",
      request: "Return 0 when the position is past the end.",
      test: "assert_eq!((seconds_left(9, 5), seconds_left(2, 5)), (0, 3));",
      solution: [["length - position", "length.saturating_sub(position)"]],
    },
    {
      agent: "progress",
      half: "fresh",
      kind: "signature",
      change: [
        ["fn format_time(seconds: u32)", "fn format_time(minutes: u32, seconds: u32)"],
        ["seconds / 60, seconds % 60", "minutes, seconds"],
      ],
      test: 'assert_eq!(progress(5, 61), "0:05 / 1:01");',
      solution: [
        ["format_time(position)", "format_time(position / 60, position % 60)"],
        ["format_time(length)", "format_time(length / 60, length % 60)"],
      ],
    },
    {
      agent: "louder",
      half: "fresh",
      kind: "search",
      request: "Never go above the maximum volume. Read docs/player.md for the number.",
      source: "docs/player.md",
      test: "assert_eq!((louder(10, 5), louder(85, 5)), (15, 87));",
      solution: [["volume + step", "(volume + step).min(87)"]],
    },
    {
      agent: "is_audio",
      half: "fresh",
      kind: "new-file",
      request: "Create docs/formats.md, with a short list of the file endings that this function accepts.",
      path: "docs/formats.md",
      test: 'let t = std::fs::read_to_string("docs/formats.md").unwrap().to_lowercase(); assert!(t.contains("flac") && t.contains("ogg") && !t.contains("mp3"));',
      solution: "- .flac\n- .ogg\n",
    },
  ],
};

export const fresh = [lending, recipes, parcels, tracks];
