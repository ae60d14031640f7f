import { describe, expect, it } from "vitest";
import { openParser } from "../../../files/open-parser.ts";
import { identify } from "../../identity/identify.ts";
import { breaksOf } from "../../impact/fixtures/breaks.ts";
import { overloadNamed } from "../../model/overloads.ts";
import { parse, resolveProject } from "../../resolve/fixtures/project.ts";
import { insertInto, rewriteConstruct } from "../../rewrite/index.ts";
import { javaEditing } from "./editing.ts";

const linesOf = async (files) => (await breaksOf(files)).lines;

it("names constructs, and gives only overloads their parameters' types", async () => {
  const { constructs } = await parse(
    "Box.java",
    `
    import static a.B.c;
    class Box {
      Box() {}
      Box(java.util.List<String> all, int... more) {}
      @Deprecated
      public void run() { new Thread() { public void run() {} }; }
      enum Size { BIG { int area() { return 1; } } }
      record Pair(int a) { Pair {} }
    }`,
  );
  expect(constructs.slice(1).map(({ type, qualifiedName }) => `${type} ${qualifiedName}`)).toEqual([
    "import import a.B.c",
    "class Box",
    "method Box.Box()",
    "method Box.Box(List,int[])",
    "method Box.run",
    "class Box.run.new Thread",
    "method Box.run.new Thread.run",
    "enum Box.Size",
    "class Box.Size.new BIG",
    "method Box.Size.new BIG.area",
    "class Box.Pair",
    "method Box.Pair.Pair",
  ]);
  expect(constructs[5]).toMatchObject({ startLine: 5, signature: "public void run()" });
});

it("keeps an overload's id and its names as siblings come, even one that takes over its body", async () => {
  let count = 0;
  const agentsOf = async (members, known, born) =>
    identify("A.java", (await parse("A.java", `class A { ${members} }`)).constructs, {
      known,
      born,
      newId: () => `${count++}`,
    });
  const body = "{ for (int i = 0; i < n; i++) { total += weigh(i) * rate; log(i, total); } }";
  const alone = await agentsOf(`void add(int n) ${body}`, [], 0);
  const both = await agentsOf(`void add(int n, int rate) ${body} void add(int n) { add(n, 1); }`, alone, 1);
  const three = await agentsOf(
    `void add() {} void add(int n, int rate) ${body} void add(int n) { add(n, 1); }`,
    both,
    2,
  );
  for (const agents of [alone, both, three]) expect(overloadNamed("A.add(int)", agents).id).toBe(alone[2].id);
  expect(overloadNamed("A.add", three).id).toBe(alone[2].id);
  expect(overloadNamed("A.add(int, int)", three).id).toBe(both[2].id);
});

it("finds names through packages, source roots, modules, static imports, supertypes and outer classes", async () => {
  const { calls } = await resolveProject({
    "core/src/main/java/p/Base.java":
      "package p; public class Base { void inherited() {} void put(Object o, int i) {} }",
    "core/src/main/java/p/Box.java": `package p;
      public class Box extends Base { int size; int size() { return size; } void put(int i) {} void put(String s) {} }
      class Lid { static void fit() {} }`,
    "util/src/main/java/u/Tools.java": "package u; public class Tools { static void one() {} static void two() {} }",
    "util/src/main/java/w/Wide.java": "package w; public class Wide { public Wide(int n) {} }",
    "core/src/main/java/p/Shelf.java": "package p; class Shelf { void f() { Lid.fit(); } }",
    "core/src/test/java/p/BoxTest.java": `package p;
      import static u.Tools.one; import static u.Tools.*; import w.*; import java.util.List;
      class BoxTest extends Box {
        class Inner { void bare() { one(); two(); inherited(); new Wide(1); } }
        void typed(List<Box> all, String s) { all.get(0).put(s); all.forEach(b -> b.size()); put(s, 1); }
        void tied() { put(unknown.value()); }
      }`,
  });
  const short = (selector) => calls(selector).map((call) => call.replace(/\S+::/, ""));
  const test = "core/src/test/java/p/BoxTest.java::BoxTest";
  expect(short(`${test}.Inner.bare`)).toEqual([
    "call Base.inherited",
    "call Tools.one",
    "call Tools.two",
    "call Wide",
    "call Wide.Wide",
  ]);
  expect(short(`${test}.typed`)).toEqual(["call Base.put", "call Box.put(String)", "call Box.size"]);
  expect(short(`${test}.tied`)).toEqual(["call? Box.put(String)", "call? Box.put(int)"]);
  expect(short("core/src/main/java/p/Shelf.java::Shelf.f")).toEqual(["call Lid.fit"]);
});

describe("breaks", () => {
  it.each([
    [
      "a new parameter",
      "class A { void f(«|int n») {} }",
      "class B { void g(A a) { a.f(); } }",
      ["B.java:1:27 void f() is now void f(int n)"],
    ],
    [
      "a removed overload",
      "class A { «void f(int n) {}|» void f(String s) {} }",
      'class B { void g(A a) { a.f(1); a.f(""); } }',
      ["B.java:1:27 f(int) was removed from A.java"],
    ],
    [
      "a call that fits no overload",
      "class A { void f(int n) {} void f(A a) {} }",
      'class B { void g(A a) { a.f(«1|""»); } }',
      ["B.java:1:27 the call fits no overload of f"],
    ],
    [
      "a method that was never there",
      "class A implements Comparable<A> {}",
      "class B { void g(A a) { «|a.f(); a.compareTo(a); a.hashCode();» } }",
      ["B.java:1:27 A.java has no f"],
    ],
    [
      "a constructor that a subclass calls unsaid",
      "class A { A(«|int n») {} }",
      "class B extends A { B() {} }",
      ["B.java:1:21 A() is now A(int n)"],
    ],
    [
      "a constructor that was renamed without its class",
      "class A { «A|Other»(int n) { System.out.println(n * n); } }",
      "class B {}",
      ["A.java:1:11 the constructor Other is not named after its class, A"],
    ],
    [
      "a public class that was renamed without its file",
      "public class «A|Other» { int f(int n) { return n * n; } }",
      "public class Old { «|int n;» }",
      ["A.java:1:14 Other is public, so its file must be named after it"],
    ],
    [
      "a first constructor",
      "class A { «|A(int n) {}» }",
      "class B { A a = new A(); }",
      ["B.java:1:21 the call does not fit A(int n)"],
    ],
    [
      "a record's new component",
      "record A(int x«|, int y») {}",
      "class B { A a = new A(1); }",
      ["B.java:1:21 A needs the field y"],
    ],
    [
      "a new abstract overload",
      "interface A { void f(); «|void f(int n);» }",
      "class B implements A { public void f() {} }",
      ["B.java:1:7 B does not implement A.f(int) of A.java"],
    ],
    [
      "an override of nothing",
      "class A { void f(«int|long» n) {} }",
      "class B extends A { @Override void f(int n) {} }",
      ["B.java:1:36 B.f overrides nothing: A has no f(int)"],
    ],
    [
      "a removed variant",
      "enum A { X«, Y|» }",
      "class B { void g(A a) { switch (a) { case Y: } } }",
      ["B.java:1:43 Y was removed from A.java"],
    ],
    [
      "a class that leaves the package",
      "«|package q;» class A {}",
      "class B { A a; }",
      ["B.java:1:11 A of A.java can no longer be reached by that name"],
    ],
    [
      "an override of nothing that every object has",
      "class A { @Override public int hashCode(«|int n») {} }",
      "class B {}",
      ["A.java:1:32 A.hashCode overrides nothing: no supertype has hashCode(int)"],
    ],
  ])("include %s", async (_, a, b, expected) => {
    expect(await linesOf({ "A.java": a, "B.java": b })).toEqual(expected);
  });

  it.each([
    ["a new overload", "class A { «|void f(int n) {}» void f(long n) {} }", "class B { void g(A a) { a.f(1); } }"],
    [
      "a wider parameter",
      "class A { void f(«int|long» n, «String|Object» s«|, int... more») {} }",
      'class B { void g(A a) { a.f(1, ""); } }',
    ],
    [
      "a generic method's implementation",
      "interface A<T> { «|void f(T t);» }",
      "class B implements A<B> { «|@Override public void f(B b) {}» }",
    ],
    ["a class of the JDK that needs no import", "class A {}", "class B { «|Object o = new InternalError();» }"],
    [
      "a lambda that a static method takes",
      "class A { static void map(F f) {} }",
      "class B { { «|A.map(x -> x.f());» } }",
    ],
    ["a default method", "interface A { «|default void f() {}» }", "class B implements A {}"],
    [
      "a library's method losing its override",
      "class A extends lib.Base { «@Override void f() {}|» }",
      "class B { void g(A a) { a.f(); «|a.other();» } }",
    ],
    [
      "a call of a library's overload",
      "class A extends lib.Base { void f() {} }",
      "class B { void g(A a) { «|a.f(1);» } }",
    ],
    [
      "a method that a library's class may supply",
      "interface A { «|void f();» }",
      "class B extends lib.Base implements A {}",
    ],
    [
      "code that gives way to Lombok",
      "«|import lombok.*; @Data @Builder» class A { final int n; «A(int n) {} int getN() { return n; }|» }",
      "class B { int n = new A(1).getN(); «|Object o = A.builder();» }",
    ],
    [
      "a class that becomes a record",
      "«class A { A(int n) {} int n() { return 1; } }|record A(int n) {}»",
      "class B { int n = new A(1).n(); }",
    ],
    ["an import that gives way to a wildcard", "class A {}", "import java.util.«List|*»; class B { List<A> all; }"],
  ])("do not include %s", async (_, a, b) => {
    expect(await linesOf({ "A.java": a, "B.java": b })).toEqual([]);
  });

  it("are only guesses where a supertype is unseen, or the build may write a class", async () => {
    const lines = await linesOf({
      "p/A.java": "package p; class A extends lib.Base { «void f() {}|» void h(«|int n») {} }",
      "p/B.java": "package p; «|import p.Made;» class B { void g(A a) { a.f(); a.h(); } }",
    });
    expect(lines.filter((line) => !line.includes("? "))).toEqual([]);
    expect(lines.length).toBeGreaterThanOrEqual(2);
  });

  it("offer the new name of one overload, a field and a record's component", async () => {
    const body = "{ System.out.println(n + size); }";
    const { mended } = await breaksOf({
      "A.java": `class A { int «size|count»; int size() { return 1; } void «f|put»(int n) ${body} void f() {} record R(int «x|y») {} }`,
      "B.java": "class B extends A { void g(R r) { f(size); f(); size(); r.x(); } }",
    });
    expect(mended("B.java").trim()).toBe("class B extends A { void g(R r) { put(count); f(); size(); r.y(); } }");
  });

  it("follow a class that is renamed with its file", async () => {
    const text = (name) =>
      `package p; public class ${name} { int n; ${name}(int n) { this.n = n; } ${name} next() { return new ${name}(n + 1); } }`;
    const { mended } = await breaksOf({
      "p/Old.java": `«${text("Old")}|»`,
      "p/Fresh.java": `«|${text("Fresh")}»`,
      "q/B.java": "package q; import p.Old; class B { Old a = new Old(1); }",
    });
    expect(mended("q/B.java").trim()).toBe("package q; import p.Fresh; class B { Fresh a = new Fresh(1); }");
  });
});

it("lets an edit add an overload, and refuses a second method with the same parameters", async () => {
  const text = "class A {\n  void f(int n) {}\n\n  @Override\n  public void f(String s) {}\n}\n";
  const parser = await openParser();
  const target = { parser, editing: javaEditing, path: "A.java", text, parsed: await parser.parse("A.java", text) };
  expect((await insertInto({ ...target, index: 1, source: "void f() {}" })).text).toContain("\n  void f() {}\n}");
  expect(await insertInto({ ...target, index: 1, source: "void f(int other) {}" })).toHaveProperty("refusal");
  const source = "void f(int n) {}\n\nvoid f(String s) { f(1); }";
  expect((await rewriteConstruct({ ...target, index: 3, source })).text).toBe(text.replace("s) {}", "s) { f(1); }"));
});
