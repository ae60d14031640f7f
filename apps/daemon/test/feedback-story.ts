// One story for every real agent: it reads a function that has a note, breaks callers by a tool and by a shell
// command, and stops without mending them.
import { remora } from "@remora/test-kit/commands";
import { expect } from "vitest";

const caller = (name) => `from lib import ${name}\n\n\ndef run():\n    return ${name}(1)\n`;
export const EDIT = { from: "def price(item):", to: "def price(item, unit):" };
export const SHELL_EDIT = "perl -pi -e 's/def tax/def levy/' lib.py";

/** Makes the project. `calls` are the agent's own calls to read lib.py, to make `EDIT` and to run `SHELL_EDIT`. */
export async function writeStory(box, calls) {
  const project = box.project({
    "lib.py": "def price(item):\n    return 1\n\n\ndef tax(rate):\n    return 2\n",
    "shop.py": caller("price"),
    "bill.py": caller("tax"),
  });
  await remora(box, ["note", "lib.py::price", "Always in cents"], { cwd: project.root });
  const replies = [...calls(project.path("lib.py")).map((call) => ({ calls: [call] })), { text: "Finished." }];
  const heard = [];
  const states = [];
  const script = ({ body, raw }) => {
    // A request with no tools only names the session.
    if (!body.tools?.length || raw.includes("single-line task title")) return { text: "Done." };
    heard.push({ raw, wasDone: states.includes("done") });
    return replies[heard.length - 1] ?? { text: "They can stay." };
  };

  /** Plays it at a desk whose agent waits for a prompt. */
  async function play({ status, say, sees, shows, showsInPicker }, { holds = true } = {}) {
    const wire = await status.connect();
    await wire.call("subscribe");
    wire.socket.on("data", (chunk) => String(chunk).includes('"reason":"done"') && states.push("done"));
    await say("change the prices");
    await sees(holds ? "They can stay." : "Finished.");
    await shows("waiting done");
    const firstWith = (text) => heard.findIndex(({ raw }) => raw.includes(text));
    const texts = ["Always in cents", "shop.py:5", "tax was renamed to levy", "leave 3 places broken"];
    expect(texts.map(firstWith)).toEqual([1, 2, 3, holds ? 4 : -1]);
    expect(heard.map(({ wasDone }) => wasDone)).toEqual(Array(holds ? 5 : 4).fill(false));
    await showsInPicker("done, 3 broken");
  }
  return { box, root: project.root, script, play };
}
