import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";

const base = (head = "convert(self, value)") =>
  `class Kind:\n    def ${head}:\n        return str(value).strip().lower()\n`;
const below = (name, from, parent, head = "convert(self, value)") =>
  `from ${from} import ${parent}\n\n\nclass ${name}(${parent}):\n    def ${head}:\n        return int(value, base=10) + 1\n`;
const python = {
  "base.py": base(),
  "number.py": below("Number", "base", "Kind"),
  "port.py": below("Port", "number", "Number"),
};

const go = {
  "go.mod": "module it\n",
  "job/job.go": "package job\n\ntype Job interface {\n\tRun(times int)\n}\n",
  "mail/send.go": "package mail\n\ntype Send struct{}\n",
  "mail/run.go": "package mail\n\nfunc (s Send) Run(times int) {}\n",
  "main.go": 'package main\n\nimport (\n\t"it/job"\n\t"it/mail"\n)\n\nvar _ job.Job = mail.Send{}\n',
};

it("badges each override that a rename leaves behind, until it follows", async () => {
  const { save, badges, call } = await rig(python);
  await save({ "base.py": base("parse(self, value)") });
  expect(Object.keys(await badges())).toEqual(["number.py::Number.convert", "port.py::Port.convert"]);
  expect((await call("ripple.plan", { agent_id: "base.py::Kind.parse" })).callers).toMatchObject([
    { agent: { qualified_name: "Number.convert" }, line: 5, certain: true },
    { agent: { qualified_name: "Port.convert" }, line: 5, certain: true },
  ]);
  await save({ "number.py": below("Number", "base", "Kind", "parse(self, value)") });
  expect(Object.keys(await badges())).toEqual(["port.py::Port.convert"]);
  await save({ "port.py": below("Port", "number", "Number", "parse(self, value)") });
  expect(await badges()).toEqual({});
});

it("badges overrides at any depth for a new parameter, and withdraws that on a revert", async () => {
  const { save, badges } = await rig(python);
  await save({ "base.py": base("convert(self, value, context)") });
  expect(Object.keys(await badges())).toEqual(["number.py::Number.convert", "port.py::Port.convert"]);
  await save({ "base.py": base() });
  expect(await badges()).toEqual({});
});

it("badges a Go type while it is used as an interface that it does not fit", async () => {
  const { save, badges } = await rig(go);
  const wider = { "job/job.go": go["job/job.go"].replace("int)", "int)\n\tStop()") };
  const lacking = { "mail/send.go::Send": ["Send does not implement Job.Stop of job/job.go"] };
  await save(wider);
  expect(await badges()).toEqual(lacking);
  await save({ "mail/stop.go": "package mail\n\nfunc (s Send) Stop() {}\n" });
  expect(await badges()).toEqual({});
  await save({ "mail/stop.go": "package mail\n" });
  expect(await badges()).toEqual(lacking);
  await save({ "main.go": "package main\n" });
  expect(await badges()).toEqual({});
});

it("tells a method's turn what it overrides, and what overrides it", async () => {
  const { chat, model } = await rig(python);
  await chat("number.py::Number.convert");
  const { prompt } = model.requests[0];
  expect(prompt).toContain("You override or implement:\n- base.py::Kind.convert: def convert(self, value)");
  expect(prompt).toContain("You are overridden or implemented by:\n- port.py::Port.convert");
});

it("connects a method to its declarations and implementations", async () => {
  const { select } = await rig({
    ...python,
    ...go,
    "lib.rs": "trait Store { fn get(&self); }\nstruct Disk;\nimpl Store for Disk { fn get(&self) {} }\n",
    "view.lua": "local M = {}\nfunction M:draw() end\nreturn M\n",
    "box.lua":
      'local View = require("view")\nlocal Box = setmetatable({}, { __index = View })\nfunction Box:draw() end\n',
  });
  const contracts = async (selector) =>
    (await select(selector)).contracts.map(({ relation, name, certain }) => `${relation} ${name}${certain ? "" : "?"}`);
  expect(await contracts("number.py::Number.convert")).toEqual([
    "declaration Kind.convert",
    "implementation Port.convert",
  ]);
  expect(await contracts("base.py::Kind.convert")).toEqual([
    "implementation Number.convert",
    "implementation Port.convert",
  ]);
  expect(await contracts("lib.rs::Store.get")).toEqual(["implementation Disk.get"]);
  expect(await contracts("job/job.go::Job.Run")).toEqual(["implementation Send.Run?"]);
  expect(await contracts("mail/run.go::Send.Run")).toEqual(["declaration Job.Run?"]);
  expect(await contracts("box.lua::Box.draw")).toEqual(["declaration M.draw?"]);
});
