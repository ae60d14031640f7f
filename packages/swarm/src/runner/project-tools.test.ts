import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "@remora/test-kit/sandbox";
import { describe, expect, it } from "vitest";
import { rig } from "../../test/rig.ts";

const files = {
  "a.py": "import os\n\n\ndef home():\n    name = 'HOME'\n    return os.environ[name]\n",
  "b.py": "from a import home\n\n\ndef show():\n    print(home())\n",
  "docs/guide.md": "# Guide\n\nIt reads OS.environ.\n",
};

/** Has `a.py::home` make these calls in one turn, and gives what each answered. */
async function answers({ model, call }, steps, request = call) {
  model.play([{ calls: steps.map(([name, input]) => ({ name, input })) }, { text: "Done." }]);
  await request("agent.chat", { agent_id: "a.py::home", message: "look" });
  const { messages } = model.requests.at(-1).body;
  return messages.filter(({ role }) => role === "tool").map(({ content }) => content);
}

describe("looking around", () => {
  it("reads an agent of a file that the turn has made", async () => {
    const steps = [
      ["create_file", { path: "c.py", content: "def made():\n    pass\n" }],
      ["read_agent", { agent: "c.py::made" }],
    ];
    expect((await answers(await rig(files), steps))[1]).toContain("def made():");
  });

  it("sees the turn's own edits and new files, over unsaved text, over the disk", async () => {
    const swarm = await rig(files);
    const editor = swarm.editor();
    await editor.type("b.py", `${files["b.py"]}    return home(), os.environ\n`);
    await editor.type("fresh.txt", "os.environ, never saved\n");
    const steps = [
      ["edit_self", { old_text: "os.environ[name]", new_text: "os.environ.get(name)" }],
      ["create_file", { path: "tests/test_a.py", content: "from a import home\n\ndef test_it():\n    assert home()" }],
      ["search_text", { query: "os.environ" }],
      ["search_text", { query: "OS.environ", path: "docs", page: null }],
      ["read_file", { path: "./tests/test_a.py", line: "3" }],
      ["read_file", { path: "." }],
      ["read_file", { path: "guide.md" }],
      ["list_callers", {}],
      ["list_callers", { agent: "docs/guide.md" }],
    ];
    expect((await answers(swarm, steps, editor.call)).slice(2)).toEqual([
      "a.py:6: return os.environ.get(name)\nb.py:6: return home(), os.environ\n" +
        "docs/guide.md:3: It reads OS.environ.\nfresh.txt:1: os.environ, never saved",
      "docs/guide.md:3: It reads OS.environ.",
      "tests/test_a.py\n3: def test_it():\n4:     assert home()",
      ". is a folder:\na.py\nb.py\ndocs/\nfresh.txt\ntests/",
      "There is no file guide.md. Did you mean docs/guide.md?",
      "b.py::show, line 5: print(home())\nb.py::show, line 6: return home(), os.environ\n" +
        "tests/test_a.py::test_it, line 4: assert home()",
      "References are not read in this kind of file. Use search_text.",
    ]);
  });

  it("still lists the callers of a function that the turn has renamed", async () => {
    const steps = [
      ["edit_self", { old_text: "def home", new_text: "def house" }],
      ["list_callers", {}],
    ];
    expect((await answers(await rig(files), steps))[1]).toBe("b.py::show, line 5: print(home())");
  });

  it("gives long results in pages, and reads a file however it was saved", async () => {
    const swarm = await rig({
      ...files,
      "long.txt": Array.from({ length: 1000 }, (_, at) => `needle ${at + 1}\n`).join(""),
      "wide.txt": `${"x".repeat(50_000)}pin${"y".repeat(50_000)}\n`,
      "windows.txt": Buffer.from("\ufeffone\r\nthé\r\n", "utf16le"),
      "image.png": Buffer.from("\0thé"),
      "huge.txt": "z".repeat(3_000_000),
    });
    const results = await answers(swarm, [
      ["search_text", { query: "needle", page: 2 }],
      ["read_file", { path: "long.txt" }],
      ["search_text", { query: "xpin" }],
      ["read_file", { path: "wide.txt" }],
      ["search_text", { query: "thé" }],
      ["read_file", { path: "image.png" }],
    ]);
    expect(results).toEqual([
      expect.stringMatching(/^long.txt:21: needle 21\n[^(]*needle 40\n\(For more, call again with page 3/),
      expect.stringMatching(/\n388: needle 388\n\(1000 lines in all. For more, call again with line 389/),
      expect.stringMatching(/^wide.txt:1: …x+piny+…\n/),
      expect.stringMatching(/x…$/),
      "windows.txt:2: thé\n(1 too large to search, such as huge.txt)",
      "image.png cannot be read: it is binary.",
    ]);
    expect(Math.max(...results.map(({ length }) => length))).toBeLessThan(6100);
  });

  it.each([true, false])("reaches nothing that is ignored, outside or in .git (a repository: %s)", async (git) => {
    const secrets = { ".env": "TOP SECRET", "out/x.txt": "TOP SECRET", "node_modules/x/i.js": "// TOP SECRET" };
    const swarm = await rig({ ...files, ".gitignore": ".env*\nout/\n" }, { git });
    const { box, project, model } = swarm;
    project.write({ ...secrets, "inner/x.txt": "TOP SECRET" });
    execFileSync("git", ["init", "-q", project.path("inner")], { env: box.env });
    if (git) project.write({ ".git/private": "TOP SECRET" });
    writeFiles(box.dir, { "away/x.txt": "TOP SECRET" });
    const away = join(box.dir, "away");
    const links = {
      env: ".env",
      built: "out",
      away,
      meta: ".git",
      loose: join(away, "new"),
      "far.txt": `${away}/x.txt`,
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, project.path(name));
    const editor = swarm.editor();
    await editor.type(".env", "TOP SECRET, unsaved");
    const read = [...Object.keys(secrets), "env", "built/x.txt", "away/x.txt", "far.txt", `${away}/x.txt`];
    const made = [".env.new", "out/n", "built/n", "away/n", "../n", "loose", "loose/n", "inner/n", "a.py/n"];
    const gits = [".git", ".git/private", "meta/private", "docs/../.git/hooks/pre-commit", "docs/.GIT/config"];
    const steps = [
      ...[...read, ...gits].flatMap((path) => [
        ["read_file", { path }],
        ["search_text", { query: "secret", path }],
      ]),
      ...[...made, ...gits].map((path) => ["create_file", { path, content: "x" }]),
    ];
    const [search, ...refusals] = await answers(swarm, [["search_text", { query: "secret" }], ...steps], editor.call);
    expect(search).toBe("No match.");
    expect(refusals).toEqual(steps.map(() => expect.stringMatching(/is out of reach|is outside the project/)));
    expect(model.requests.map(({ raw }) => raw).join()).not.toContain("TOP SECRET");
  });

  it("works for a model that writes its calls as text", async () => {
    const { chat, model } = await rig(files, { config: { model: { tool_calls: "text" } } });
    const written = (name, input) => ({ text: `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>` });
    model.play([
      written("search_text", { query: "Guide" }),
      written("create_file", { path: "NOTES.md", content: "Hello" }),
      { text: "```python\ndef home():\n    return '/'\n```" },
    ]);
    const { changes } = await chat("a.py::home");
    expect(model.requests[1].prompt).toContain("docs/guide.md:1: # Guide");
    expect(changes.map(({ path }) => path)).toEqual(["a.py", "NOTES.md"]);
  });
});

describe("code in an answer", () => {
  it.each([
    ["What does it read?", "```python\nreturn os.environ[name]\n```"],
    ["explain the first line", "```python\ndef home():\n    name = 'HOME'\n    ...\n```"],
    ["Can you show how to call it", "```python\nprint(home().upper())\n```"],
    ["does it read the environment", "```python\nreturn os.environ[name]\n```"],
  ])("is no edit, and gets no remark: %s", async (message, text) => {
    const { chat, model } = await rig(files);
    model.play([{ text }]);
    expect(await chat("a.py::home", message)).toMatchObject({ output: text, proposal_id: null, notices: [] });
  });

  it("waits for review where it is new code, and only a question was asked", async () => {
    const { chat, model } = await rig(files);
    model.play(() => ({ text: "```python\ndef home():\n    return os.environ['HOME']\n```" }));
    expect((await chat("a.py::home", "is there a shorter way")).needs_review).toContain("answer to a question");
    expect((await chat("a.py::home", "do it the shorter way")).needs_review).toBeNull();
  });

  it("is an edit, or is said to be none, when a change was asked for", async () => {
    const { chat, model } = await rig(files);
    model.play([{ text: "```python\ndef home():\n    name = 'HOME'\n```" }, { text: "```python\nreturn 1\n```" }]);
    expect((await chat("a.py::home", "Could you drop the last line?")).changes).toHaveLength(1);
    expect((await chat("a.py::home", "return 1")).notices).toEqual(["The reply shows code, but made no edit."]);
  });
});
