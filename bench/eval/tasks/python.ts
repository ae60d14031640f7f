import type { Suite } from "../task.ts";

export const python: Suite = {
  language: "python",
  fixture: "python",
  file: "shop.py",
  library: "money.py",
  testFile: (test) => ["check.py", `from shop import *\n${test}\n`],
  commands: [["python3", "-B", "check.py"]],
  syntaxCheck: ["python3", "-c", "import ast, sys; ast.parse(open(sys.argv[1]).read())"],
  tasks: [
    {
      agent: "average_price",
      half: "tuning",
      kind: "edit",
      request: "Return 0 when the list is empty.",
      test: "assert average_price([]) == 0 and average_price([1, 3]) == 2",
      solution: [["    return sum(prices)", "    if not prices:\n        return 0\n    return sum(prices)"]],
    },
    {
      agent: "clean_code",
      half: "tuning",
      kind: "edit",
      request: "Also convert the code to upper case.",
      test: 'assert clean_code(" ab1 ") == "AB1"',
      solution: [["return code.strip()", "return code.strip().upper()"]],
    },
    {
      agent: "boxes_needed",
      half: "tuning",
      kind: "import",
      request: "Round up instead of down, using math.ceil.",
      test: "assert boxes_needed(7, 3) == 3 and boxes_needed(6, 3) == 2",
      solution: [
        ["import io", "import io\nimport math"],
        ["items // per_box", "math.ceil(items / per_box)"],
      ],
    },
    {
      agent: "price_label",
      half: "tuning",
      kind: "signature",
      change: [["def format_money(cents, symbol)", "def format_money(symbol, cents)"]],
      test: 'assert price_label("Tea", 250) == "Tea: $2.50"',
      solution: [["cents, '$'", "'$', cents"]],
    },
    {
      agent: "Stock.count",
      half: "held-out",
      kind: "edit",
      request: "Return 0 for an unknown code.",
      test: 's = Stock(); s.add("a", 2); assert s.count("a") == 2 and s.count("b") == 0',
      solution: [["return self.counts[code]", "return self.counts.get(code, 0)"]],
    },
    {
      agent: "apply_discount",
      half: "held-out",
      kind: "edit",
      request: "Raise ValueError when percent is above 100.",
      test: "assert apply_discount(200, 100) == 0 and apply_discount(200, 10) == 180\ntry: apply_discount(1, 101)\nexcept ValueError: pass\nelse: assert False",
      solution: [
        ["    return cents - ", "    if percent > 100:\n        raise ValueError(percent)\n    return cents - "],
      ],
    },
    {
      agent: "dump_settings",
      half: "held-out",
      kind: "import",
      request: "Return the settings as JSON, using json.dumps.",
      test: 'import json as j; assert j.loads(dump_settings({"a": None})) == {"a": None}',
      solution: [
        ["import io", "import io\nimport json"],
        ["str(settings)", "json.dumps(settings)"],
      ],
    },
    {
      agent: "gross_price",
      half: "held-out",
      kind: "signature",
      change: [
        ["def add_tax(cents)", "def add_tax(cents, rate)"],
        ["* 20", "* rate"],
      ],
      test: "assert gross_price(200, 10) == 220",
      solution: [["add_tax(cents)", "add_tax(cents, rate)"]],
    },
  ],
};
