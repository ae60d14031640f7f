import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { TestTmux } from "@remora/test-kit/tmux";
import { sandbox } from "@remora/test-kit/vitest";
import fc from "fast-check";
import { expect, it } from "vitest";
import { announce } from "./announce.ts";
import { serverOf, Tmux } from "./command.ts";
import { planPush } from "./push.ts";
import { renderBar } from "./render.ts";

function render(sessions, options = {}) {
  const status = {
    sessions: sessions.map(([name, ...states]) => ({ name, agents: states.map((state) => ({ state })) })),
  };
  return renderBar(status, { route: "option", ...options });
}

const sessions = [
  ["api", "working"],
  ["dev", "idle", "working", "waiting", "working"],
];

it("renders one glyph for each state that is present", () => {
  expect(render(sessions)).toBe(
    "api #[fg=green]●#[fg=default]  dev #[fg=yellow]◉#[fg=green]●#[fg=colour244]○#[fg=default]",
  );
  expect(render(sessions, { plain: true })).toBe("api ●  dev ◉●○");
  expect(render([])).toBe("");
});

it("takes glyphs, colours and counts from the settings", () => {
  const config = { counts: true, glyphs: { working: "", idle: "z" }, colours: { waiting: "#ff8800", text: "white" } };
  expect(render(sessions, config)).toBe("dev #[fg=#ff8800]◉1#[fg=colour244]z1#[fg=white]");
});

it("keeps each list of commands within what tmux takes, and writes nothing for an equal display", async () => {
  const box = sandbox();
  const server = new TestTmux(box);
  const bar = render(Array.from({ length: 1000 }, (_, index) => [`session-${index}`, "working"]));
  const windows = new Map(Array.from({ length: 1000 }, (_, index) => [`@${index}`, "working"]));
  const display = { bar, plain: bar, windows, titles: new Set() };
  for (const batch of planPush(undefined, display)) await new Tmux(server.socket, box.env).run(batch);
  expect(server.option("@agent_status")).toMatch(/^session-0 .*…$/);
  expect(server.format("#{@agent_state}")).toBe("working");
  expect(planPush(display, structuredClone(display))).toEqual([]);
});

it("finds the socket in $TMUX", () => {
  expect(["/tmp/a,b/default,12,0", "", "nonsense", undefined].map(serverOf)).toEqual([
    "/tmp/a,b/default",
    null,
    null,
    null,
  ]);
});

it.each(["option", "script", "message"])("shows any name as it was typed, by way of a real %s", async (route) => {
  const box = sandbox();
  const server = new TestTmux(box, { width: 1200, height: 5 });
  const tmux = new Tmux(server.socket, box.env);
  const client = await server.attach();
  const pieces = [
    "#",
    "##",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "#[bg=red]",
    "#(echo ran)",
    "#{pid}",
    "#S",
    "%Y",
    "%",
    ";",
    "\\",
    ",",
    "'",
    '"',
    "$x",
    "~",
    "-",
    "é",
    "a b",
  ];
  const name = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(""));
  let round = 0;
  const isShown = fc.asyncProperty(fc.array(name, { minLength: 20, maxLength: 20 }), async (names) => {
    const bar = render(
      names.map((text) => [text, "working"]),
      { route: route === "script" ? route : "option" },
    );
    const expected = names.map((text) => `${text} ●`).join("  ");
    const path = join(box.dir, `bar${round++}`);
    writeFileSync(path, bar);
    if (route === "message") await announce(tmux, client, expected);
    else
      await tmux.run([
        ["set", "-g", "@o", bar],
        ["set", "-g", "status-format[0]", route === "option" ? "#{@o}" : `#(cat ${path})`],
      ]);
    await expect
      .poll(() => (route === "script" && server.run("refresh-client", "-S", "-t", client.name)) || client.bar(), {
        timeout: 10_000,
      })
      .toBe(expected);
  });
  await fc.assert(isShown, { numRuns: 15, endOnFailure: true });
});

it("keeps control characters out of the bar", () => {
  expect(render([["a\x1b]0;x\x07\nb", "idle"]], { plain: true })).toBe("a?]0;x??b ○");
});
