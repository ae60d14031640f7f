import type { Suite } from "../task.ts";

export const go: Suite = {
  language: "go",
  fixture: "go",
  file: "logs.go",
  library: "units.go",
  testFile: (test) => [
    "check_test.go",
    `package logs\nimport "testing"\nfunc TestIt(t *testing.T) {\nif !(${test}) { t.Fail() }\n}\n`,
  ],
  commands: [["go", "test", "-vet=off", "."]],
  syntaxCheck: ["gofmt", "-e"],
  tasks: [
    {
      agent: "AverageBytes",
      half: "tuning",
      kind: "edit",
      request: "Return 0 when requests is 0.",
      test: "AverageBytes(5, 0) == 0 && AverageBytes(6, 2) == 3",
      solution: [["\treturn total / requests", "\tif requests == 0 {\n\t\treturn 0\n\t}\n\treturn total / requests"]],
    },
    {
      agent: "CleanMethod",
      half: "tuning",
      kind: "edit",
      request: "Also convert the method to upper case.",
      test: 'CleanMethod(" get ") == "GET"',
      solution: [["strings.TrimSpace(method)", "strings.ToUpper(strings.TrimSpace(method))"]],
    },
    {
      agent: "Seconds",
      half: "tuning",
      kind: "import",
      request: "Round the result to a whole number, using math.Round.",
      test: "Seconds(1600) == 2 && Seconds(1400) == 1",
      solution: [
        ['\t"io"', '\t"io"\n\t"math"'],
        ["milliseconds / 1000", "math.Round(milliseconds / 1000)"],
      ],
    },
    {
      agent: "Bar",
      half: "tuning",
      kind: "signature",
      change: [["func Repeat(text string, times int) string", "func Repeat(times int, text string) string"]],
      test: 'Bar(2) == "[##]"',
      solution: [['"#", length', 'length, "#"']],
    },
    {
      agent: "Window.Last",
      half: "held-out",
      kind: "edit",
      request: "Return 0 when there are no values.",
      test: "NewWindow(2).Last() == 0 && (&Window{values: []int{1, 2}}).Last() == 2",
      solution: [["\treturn w.values[", "\tif len(w.values) == 0 {\n\t\treturn 0\n\t}\n\treturn w.values["]],
    },
    {
      agent: "IsFailure",
      half: "held-out",
      kind: "edit",
      request: "Count every status of 400 or more as a failure.",
      test: "IsFailure(400) && IsFailure(503) && !IsFailure(399)",
      solution: [["status == 500", "status >= 400"]],
    },
    {
      agent: "Extension",
      half: "held-out",
      kind: "import",
      request: "Return the file's extension, using filepath.Ext.",
      test: 'Extension("a/b.txt") == ".txt"',
      solution: [
        ['\t"io"', '\t"io"\n\t"path/filepath"'],
        ["return file\n", "return filepath.Ext(file)\n"],
      ],
    },
    {
      agent: "SizeLabel",
      half: "held-out",
      kind: "signature",
      change: [
        ["func WithUnit(amount int) string", "func WithUnit(amount int, unit string) string"],
        ['"%d B", amount', '"%d %s", amount, unit'],
      ],
      test: 'SizeLabel(3, "kB") == "size: 3 kB"',
      solution: [["WithUnit(amount)", "WithUnit(amount, unit)"]],
    },
  ],
};
