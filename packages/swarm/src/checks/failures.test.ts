import { expect, it } from "vitest";
import { failuresIn } from "./failures.ts";

const inside = (path) => (path.startsWith("/my app/") ? path.slice("/my app/".length) : undefined);
const read = (paths, output) =>
  failuresIn(output, paths, inside).map(
    ({ path, line, severity, message }) => `${path}:${line} ${severity} ${message}`,
  );

it("reads pytest's long and short tracebacks, and Python's own", () => {
  const long = `>       assert half(2) == 1

tests/test_calc.py:5: 
_ _ _ _ _ _ _ _ _ _ _ _
>       return n / 0
E       ZeroDivisionError: division by zero

calc.py:2: ZeroDivisionError
________ test_one ________
>       assert one() == 1
E       assert 2 == 1
E        +  where 2 = one()

tests/test_calc.py:9: AssertionError
FAILED tests/test_calc.py::test_one - assert 2 == 1`;
  const short = `tests/test_calc.py:5: in test_half
    assert half(2) == 1
calc.py:2: in half
    return n / 0
E   ZeroDivisionError: division by zero
________ test_one ________
tests/test_calc.py:9: in test_one
E   assert 2 == 1
E    +  where 2 = one()`;
  const paths = ["calc.py", "tests/test_calc.py"];
  for (const output of [long, short, long.replaceAll("\n", "\r\n")])
    expect(read(paths, output)).toEqual([
      "tests/test_calc.py:5 error ZeroDivisionError: division by zero",
      "calc.py:2 error ZeroDivisionError: division by zero",
      "tests/test_calc.py:9 error assert 2 == 1\n+  where 2 = one()",
    ]);
  const traceback = `Traceback (most recent call last):
  File "/usr/lib/calc.py", line 1, in <module>
  File "/my app/calc.py", line 2, in half
    return n / 0
ZeroDivisionError: division by zero`;
  expect(read(paths, traceback)).toEqual(["calc.py:2 error ZeroDivisionError: division by zero"]);
});

it("reads tsc, also from a folder below the root, and leaves out a name that fits two files", () => {
  const output = `src/a.ts(4,7): error TS2322: Wrong type.
  Types of parameters 'a' and 'a' are incompatible.
src/a.ts:2:3 - error TS2304: Cannot find name 'b'.

2   return b;
web:check: src/a.ts(9,1): error TS1005: ';' expected.
src/index.ts(1,1): error TS1005: ';' expected.`;
  expect(read(["web/src/a.ts", "web/src/index.ts", "api/src/index.ts"], output)).toEqual([
    "web/src/a.ts:4 error error TS2322: Wrong type.\nTypes of parameters 'a' and 'a' are incompatible.",
    "web/src/a.ts:2 error error TS2304: Cannot find name 'b'.",
    "web/src/a.ts:9 error error TS1005: ';' expected.",
  ]);
});

it("reads Go, and finds a test's file by its package", () => {
  const output = `# example.com/m
./a.go:4:2: undefined: nope
FAIL\texample.com/m [build failed]
--- FAIL: TestOne (0.00s)
    a_test.go:6: got 2
        want 1
--- FAIL: TestAt (0.00s)
panic: runtime error: index out of range [1] with length 0

goroutine 19 [running]:
\t/usr/local/go/src/testing/testing.go:1974 +0x232
example.com/m/sub.At(...)
\t/my app/sub/a.go:4
FAIL\texample.com/m/sub\t0.023s`;
  expect(read(["a.go", "a_test.go", "other/a_test.go", "sub/a.go", "sub/a_test.go"], output)).toEqual([
    "a.go:4 error undefined: nope",
    "sub/a_test.go:6 error got 2\nwant 1",
    "sub/a.go:4 error panic: runtime error: index out of range [1] with length 0",
  ]);
});

it("reads Cargo's errors, warnings and panics", () => {
  const output = `warning: unused variable: \`unused\`
 --> src/lib.rs:2:9
  |
thread 'is_one' (25292) panicked at src/lib.rs:7:5:
assertion \`left == right\` failed
  left: 2
stack backtrace:
   4: m::is_one
             at ./src/lib.rs:7:5
error[E0308]: mismatched types
 --> src/lib.rs:3:5`;
  expect(read(["src/lib.rs"], output)).toEqual([
    "src/lib.rs:2 warning warning: unused variable: `unused`",
    "src/lib.rs:7 error assertion `left == right` failed\nleft: 2",
    "src/lib.rs:3 error error[E0308]: mismatched types",
  ]);
});

it("reads Node's test runner, its TAP and Vitest", () => {
  const output = `✖ day (22.295334ms)
  TypeError [Error]: no day
      at f (file:///my%20app/a.mjs:2:9)
      at Test.run (node:internal/test_runner/test:797:25)
not ok 2 - sum
  location: '/my app/a.test.mjs:7:1'
  error: '1 == 2'
  code: 'ERR_ASSERTION'
  stack: |-
    TestContext.<anonymous> (file:///my%20app/a.test.mjs:8:10)
 FAIL  b.test.ts > adds
AssertionError: expected 1 to be 2
 ❯ add a.mjs:5:3
 ❯ b.test.ts:4:13`;
  expect(read(["a.mjs", "a.test.mjs", "b.test.ts"], output)).toEqual([
    "a.mjs:2 error TypeError [Error]: no day",
    "a.test.mjs:7 error error: '1 == 2'",
    "a.test.mjs:8 error error: '1 == 2'",
    "a.mjs:5 error AssertionError: expected 1 to be 2",
    "b.test.ts:4 error AssertionError: expected 1 to be 2",
  ]);
});
