import { describe, expect, it } from "vitest";
import { openParser } from "../../../files/open-parser.ts";
import { breaksOf } from "../../impact/fixtures/breaks.ts";
import { dedent, resolveProject } from "../../resolve/fixtures/project.ts";

const parser = await openParser();
const linesOf = async (files) => (await breaksOf(files)).lines;

async function read(path, source) {
  const text = dedent(source);
  const { constructs, errors, gaps } = await parser.parse(path, text);
  expect({ errors, gaps }).toEqual({ errors: 0, gaps: [] });
  const own = constructs.slice(1);
  return { names: own.map(({ type, qualifiedName }) => `${type} ${qualifiedName}`), own, text };
}

describe("constructs", () => {
  it("are functions, prototypes, macros with parameters, types and includes", async () => {
    const { names } = await read(
      "a.c",
      `
      #include <stdio.h> /* printf */
      #define LIMIT 4
      #define TWICE(x) /* twice */ \\
        ((x) * 2)
      typedef struct node_s { struct inner { int a; } in; union { int b; } u; } node_t, *node_p;
      typedef struct { int x; } point;
      typedef struct list list;
      typedef int (*visit)(void *);
      enum colour { RED };
      static int helper(int);
      int (*table[4])(void);
      static int helper(int a) { return a; }
      int old(a, b) int a; FILE *b; { return a; }`,
    );
    expect(names).toEqual([
      "import import stdio.h",
      "function TWICE",
      "struct node_t",
      "struct inner",
      "struct point",
      "type visit",
      "enum colour",
      "function helper#2",
      "function helper",
      "function old",
    ]);
  });

  it.each([
    "API int load(const char *path)",
    "API BOOL WINAPI load(IN const char *path)",
    "PUBLIC(char *) load(const char *path)",
    "local av_cold item_t *load(const char *path UNUSED)",
    '__declspec(dllexport) DEPRECATED("no") size_t load(const char *path) NONNULL(1) __wur',
    "API\nstruct item *\nload(const char *path)",
    "static __attribute__((unused)) ALWAYS_INLINE unsigned long load(const char *path)",
  ])("include the macros of %j, which do not hide it", async (head) => {
    for (const [path, end] of [
      ["a.c", " { return 0; }"],
      ["a.h", ";"],
    ]) {
      const { own, text } = await read(path, `BEGIN_DECLS\n\n${head}${end}\n\nEND_DECLS\n`);
      expect(own).toMatchObject([{ name: "load", shape: { parameters: [{ name: "path" }] } }]);
      expect(text.slice(own[0].start, own[0].end)).toBe(head + end);
    }
  });

  it("are found through conditionals, and macros that stand for statements or heads", async () => {
    const { names } = await read(
      "a.c",
      `
      #ifdef WIDE
      int put(long a) {
      #else
      int put(int a) {
      #endif
        list_for_each(item, items) { use(va_arg(list, struct item *)); }
        LOCK()
        return a
      #if EXTRA
          + 1
      #endif
        ;
      }
      #if 0
      it's not code {
      #elif defined(A)
      void now(void) {}
      #else
      void now(void) {}
      #endif
      DECLARE_LIST(item, struct item *)
      TEST(Store, loads) { put(1); }`,
    );
    expect(names).toEqual(["function put", "function now", "function now#2", "function TEST(Store, loads)"]);
  });

  it.each([
    ["a.c", "#define check(a) if (!(a)) fail();\nvoid f(void) {\n  check(1)\n  g();\n}"],
    ["a.c", "void f(void) { REPEAT(g(),\n  , ); }"],
    ["a.c", "typedef BOOL(WINAPI *handler)(int a);\nvoid f(void) {}"],
    ["a.cc", 'void f() { g("%" PRId64 "\\n", "a" BOLD RED, BOLD RED "b"); }'],
    ["a.cc", "void f(std::map<Edge*, Want>::iterator want) {}"],
  ])("are read whole in %s: %j", async (path, source) => {
    expect((await read(path, source)).names).toContain("function f");
  });

  it("are never passed over as a gap in the grammar", async () => {
    const { constructs } = await parser.parse("a.cc", "void f() { g(A B); g(C D); g(E F); }");
    expect(constructs.map(({ name }) => name)).toContain("f");
  });

  it("are read from a header of either language", async () => {
    const c = await read(
      "a.h",
      '#ifdef __cplusplus\nextern "C" {\n#endif\nint swap(int new, int class);\n#ifdef __cplusplus\n}\n#endif\n',
    );
    expect(c.names).toEqual(["function swap"]);
    const cpp = await read(
      "b.h",
      `
      namespace app::io {
      class API Box final : public Base {
        Q_OBJECT
       public:
        explicit Box(int size);
        ~Box() override;
        void add(int item) LOCKS(mutex_);
        void add(const std::string& item);
        bool operator==(const Box&) const;
        operator bool() const { return true; }
       private:
        int size_ GUARDED_BY(mutex_);
      };
      template <class T> T* find(T* from) { return from; }
      inline Box::~Box() {}
      }`,
    );
    expect(cpp.names.map((name) => name.replace("app.io.", ""))).toEqual([
      "class Box",
      "method Box.Box",
      "method Box.~Box#2",
      "method Box.add(int)",
      "method Box.add(const string&)",
      "method Box.operator==",
      "method Box.operator bool",
      "function find",
      "method Box.~Box",
    ]);
  });

  it("change with a macro that the grammar was not shown", async () => {
    const hashOf = async (source) => (await read("a.c", source)).own[0].ownHash;
    expect(await hashOf("API int f(void) {}")).not.toBe(await hashOf("LOCAL int f(void) {}"));
    expect(await hashOf("#define F(a) (a + 1)")).not.toBe(await hashOf("#define F(a) (a - 1)"));
    expect(await hashOf("#define F(a) (a + 1)")).toBe(await hashOf("#define F(a) \\\n  (a+1)"));
  });
});

describe("edges", () => {
  it("go through includes, and keep static functions apart", async () => {
    const { calls } = await resolveProject({
      "include/lib/store.h": "int load(int key);",
      "src/all.h": "#include <lib/store.h>\n#include <string.h>",
      "compat/string.h": "int strlen(const char *);",
      "src/other.c": "static void helper(void) {}",
      "src/main.c":
        '#include "all.h"\nstatic void helper(void) {}\nvoid run(int strlen_) { load(1); helper(); strlen(""); }',
    });
    expect(calls("src/main.c::run")).toEqual(["call include/lib/store.h::load", "call src/main.c::helper"]);
  });

  it("follow namespaces, bases, pointers and overloads", async () => {
    const { calls } = await resolveProject({
      "box.h":
        "namespace app { struct Base { void tidy(); }; class Box : public Base { void add(int); void add(int, int); void fill(); Box* next_; }; }",
      "box.cc":
        '#include "box.h"\nusing namespace app;\nvoid Box::fill() { tidy(); next_->add(1, 2); }\nvoid run(std::unique_ptr<app::Box> box) { box->add(1); }',
    });
    expect(calls("box.cc::Box.fill")).toEqual(["call box.h::app.Base.tidy", "call box.h::app.Box.add(int,int)"]);
    expect(calls("box.cc::run")).toEqual(["call box.h::app.Box.add(int)"]);
  });
});

describe("a declaration and its definition", () => {
  const project = (declared, defined) => ({
    "store.h": `#include <stdio.h>\n${declared}`,
    "store.c": `#include "store.h"\n${defined}`,
    "main.c": '#include "store.h"\nint main(void) { return load(1); }',
  });

  it.each([
    ["int load(int key«|, int mode»);", "int load(int key) {}", ["main.c:2:25", "store.c:2:5", "store.h:2:5"]],
    ["int load(int key);", "int load(«int|long» key) {}", ["store.c:2:5", "store.h:2:5"]],
    ["int load(int key);", "«|static »int load(int key) {}", ["store.c:2:12", "store.h:2:5"]],
    ["int load(int key);", "int load(«int|key_t» key) {}", ["store.c:2:5?", "store.h:2:5?"]],
    ["int load(int key);", "«int load(int key) {}|»", ["main.c:2:25", "store.h:2:5"]],
    ["«int load(int key);|»", "«int load(int key) {}|»", ["main.c:2:25"]],
    ["int load(«int|long» key);", "int load(«int|long» key) {}", []],
    ["int load(int);", "int load(«int key|const signed id») {}", []],
    ["int load();", "int load(«int|long» key) {}", []],
  ])("%s beside %s", async (declared, defined, places) => {
    expect((await linesOf(project(declared, defined))).map((line) => line.split(" ")[0])).toEqual(places);
  });

  it("follow each other's renames", async () => {
    const body = "(int key) { return key + 1; }";
    const header = await breaksOf(project("int «load|fetch»(int key);", `int load${body}`));
    expect([header.mended("store.c"), header.mended("main.c")].map((text) => text.includes("fetch("))).toEqual([
      true,
      true,
    ]);
    const source = await breaksOf(project("int load(int key);", `int «load|fetch»${body}`));
    expect(source.lines[1]).toBe(
      "store.h:2:5 the definition of load was renamed to fetch in store.c, and its declaration was not",
    );
    expect(source.mended("store.h")).toContain("int fetch(int key);");
  });

  it("are whole while any file defines the function", async () => {
    const files = project("int load(int key);", "«int load(int key) { return 1; }|»");
    expect(await linesOf({ ...files, "other.c": '#include "store.h"\nint load(int key) { return 2; }' })).toEqual([]);
  });

  it.each([
    ["void add(int);", "void Box::add(int a«|, int b») {}", ["box.cc:2:11", "box.h:1:18"]],
    ["void add(int)«| const»;", "void Box::add(int a) {}", ["box.cc:2:11", "box.h:1:18"]],
    ["void add(int);", "«|void Box::drop() {}»", ["box.cc:2:11"]],
    ["void add(int);", "void Box::add(int) {}«| void Box::add() {}»", ["box.cc:2:33", "box.h:1:18"]],
    ["«void add(int);|»", "void Box::add(int a) {}", ["box.cc:2:11"]],
    ["void add(int);«| void add(char*);»", "void Box::add(int) {}«| void Box::add(char*) {}»", []],
    ["int size;«| Box(int);»", "«|Box::Box(int a) {}»", []],
    ["Box(int);", "Box::Box(int a«|, int b») {}", ["box.cc:2:6", "box.h:1:13"]],
    ["void add(int«| = 0»);", "void Box::add(int a) {}", []],
  ])("of a method: %s beside %s", async (declared, defined, places) => {
    const lines = await linesOf({ "box.h": `class Box { ${declared} };`, "box.cc": `#include "box.h"\n${defined}` });
    expect(lines.map((line) => line.split(" ")[0])).toEqual(places);
  });
});

describe("breaks", () => {
  it("are found and mended for fields, variants, typedefs and macros, also in a macro's body", async () => {
    const { mended, lines } = await breaksOf({
      "a.h": `
        #define «LIMIT|MOST» 4
        typedef struct item *«handle|ref»;
        struct item { int id; union { int «size|bytes»; } data; struct item *«next|after»; };
        enum { «RED|ROSE», BLUE };`,
      "a.c": `
        #include "a.h"
        #define FULL(n) ((n) > LIMIT)
        #ifdef LIMIT
        struct item first = { .next = 0 };
        #endif
        int f(struct item *item, struct item all[]) { return item->data.size + RED + all[0].id; }
        void g(handle one) {}`,
    });
    expect(lines).toHaveLength(6);
    expect(mended("a.c")).not.toMatch(/LIMIT|next|size|RED|handle/);
  });

  it("are found for a typedef whose struct keeps its tag", async () => {
    const { mended } = await breaksOf({
      "a.h": "typedef struct list { int size; struct list *next; } «list|chain»;",
      "a.c": '#include "a.h"\nint size(list *one, struct list *other) { return one->size; }',
    });
    expect(mended("a.c")).toContain("(chain *one, struct list *other)");
  });

  it("are found where a header or an include is gone", async () => {
    const main = (include) => `${include}\nint main(void) { return load(1); }`;
    expect(await linesOf({ "a.h": "int load(int);", "a.c": main('«#include "a.h"|»') })).toEqual([
      "a.c:2:25 load of a.h can no longer be reached by that name",
    ]);
    expect(await linesOf({ "a.h": "«int load(int);|»", "a.c": main('#include "a.h"') })).toContain(
      "a.c:1:10 a.h was removed from the project",
    );
    expect(
      await linesOf({
        "a.c": main('«|#include "lib/b.h"\n#include "./c.h"\n#include "d.h"\n#include "config.h"\n#include <e.h>»'),
      }),
    ).toEqual(["a.c:2:10 there is no module at c", "a.c:3:10? there is no module at d"]);
  });

  it("are found for overrides, and not for a method that only hides another", async () => {
    const lines = await linesOf({
      "a.h": "class Base { virtual void «run|go»(int times) = 0; void stop(«|int»); };",
      "b.h": '#include "a.h"\nclass Job : Base { void run(int times) override; void stop(); };',
    });
    expect(lines.filter((line) => line.includes("stop"))).toEqual([]);
    expect(lines).toContain("b.h:2:25 Base.run was renamed to go in a.h, so Job.run no longer overrides it");
  });

  it.each([
    ["a call in #if 0", "int f(int«|, int»);", "#if 0\nf(1);\n#endif"],
    ["a macro that is only tested", "«#define DEBUG 1|»", "#ifdef DEBUG\nint level = DEBUG;\n#endif"],
    ["a version for each platform", "#ifdef A\nint f(int);\n#else\nint f(int, int);\n#endif", "«|f(1); f(1, 2);»"],
    ["a macro that gives two arguments", "#define PAIR 1, 2\nint f(int, int);", "«|f(PAIR);»"],
    ["arguments under #if", "int f(int, int);", "«|f(1,\n#if A\n2\n#else\n3\n#endif\n);»"],
    ["a function that becomes a macro", "«int f(int a);|#define f(a) (a)»", "f(1);"],
    ["a local of the same name", "«extern int count;|»", "int count = 0; count++;"],
    ["a null pointer and a variadic call", "int f(const char *, ...);", '«|f(0); f("", 1, 2);»'],
    ["a macro that stands for the library", "«#ifdef WIN\n#define strtod __strtod\n#endif|»", 'strtod("", 0);'],
    ["a macro's empty arguments", "#define REPEAT(a, b, c) a", "«|REPEAT(1, , );»"],
    ["a stand-in for the library", "«char *strdup(const char *);|#include <string.h>»", 'strdup("");'],
  ])("are not found for %s", async (_, header, body) => {
    const files = { "a.h": `struct s;\n${header}`, "a.c": `#include "a.h"\nvoid run(void) {\n${body}\n}` };
    expect(await breaksOf(files)).toMatchObject({ lines: [], unchecked: [] });
  });

  it.each([
    ["a copy", "struct Box { Box(int, int); };", "new Box(*other);"],
    ["a macro among a class's members", "struct A { int n; «|ClassDef(A, n);» };", ""],
    ["an inherited constructor", "struct A { A(int); }; struct B : A { using A::A; B(int, int); };", "new B(1);"],
    ["a namesake in std", "using namespace std; int max(int, int, int);", "max(1, 2);"],
  ])("are not found in C++ for %s", async (_, header, body) => {
    expect(await linesOf({ "a.h": header, "a.cc": `#include "a.h"\nvoid run() { «|${body}» }` })).toEqual([]);
  });

  it("are found where a constructor is called for a base, or by make_unique", async () => {
    const lines = await linesOf({
      "a.h": "struct Box { Box(int a«|, int b») {} };",
      "a.cc": '#include "a.h"\nstruct Bin : Box { Bin() : Box(1) {} };\nvoid run() { std::make_unique<Box>(1); }',
    });
    expect(lines.map((line) => line.split(" ")[0])).toEqual(["a.cc:2:28", "a.cc:3:31"]);
  });

  it("are not found by counting arguments that cannot be parsed", async () => {
    const source = "int f(int a, int b);\n«|void run(void) { f(1 EXTRA, 2); }»\nthis is no code at all.";
    expect(await linesOf({ "a.c": source })).toEqual([]);
  });

  it("are guesses in code that only some builds compile", async () => {
    const files = {
      "a.h": "int f(int«|, int»);",
      "a.c": '#include "a.h"\n#ifdef WIN\nvoid run(void) { f(1); }\n#endif',
    };
    expect(await linesOf(files)).toEqual(["a.c:3:18? int f(int) is now int f(int, int)"]);
  });
});
