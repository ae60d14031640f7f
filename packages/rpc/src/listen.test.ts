import { spawnSync } from "node:child_process";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it, vi } from "vitest";
import { connect } from "./index.ts";
import { connectOrStart, listenAlone } from "./internal.ts";

it("gives a dead process's socket to exactly one of twenty, privately", async () => {
  const box = sandbox();
  const path = `${box.env.XDG_RUNTIME_DIR}/a.sock`;
  spawnSync(process.execPath, [
    "-e",
    'net.createServer().listen(process.argv[1], () => process.kill(process.pid, "SIGKILL"))',
    path,
  ]);
  expect(statSync(path).isSocket()).toBe(true);
  const winners = (
    await Promise.all(Array.from({ length: 20 }, () => listenAlone(path, (socket) => socket.destroy())))
  ).filter(Boolean);
  expect([winners.length, statSync(path).mode & 0o777, readdirSync(box.env.XDG_RUNTIME_DIR)]).toEqual([
    1,
    0o600,
    ["a.sock"],
  ]);
  await winners[0].close();
  expect(await connect(path)).toBeUndefined();
});

it("does not replace a file that is no socket", async () => {
  const path = `${sandbox().dir}/notes.txt`;
  writeFileSync(path, "mine");
  await expect(listenAlone(path, () => {})).rejects.toThrow(/exists and is not a socket/);
});

it("refuses a socket that belongs to another user", async () => {
  const box = sandbox();
  const path = `${box.dir}/a.sock`;
  const listener = await listenAlone(path, (socket) => socket.destroy());
  box.defer(() => listener.close());
  const asOther = vi.spyOn(process, "getuid").mockReturnValue(process.getuid() + 1);
  box.defer(() => asOther.mockRestore());
  await expect(connect(path)).rejects.toThrow(/belongs to another user/);
  await expect(listenAlone(path, () => {})).rejects.toThrow(/belongs to another user/);
});

it("quotes a server that fails to start", async () => {
  const box = sandbox();
  const command = [process.execPath, "-e", 'console.error("no room"); process.exit(1)'];
  await expect(
    connectOrStart(`${box.dir}/a.sock`, { command, env: box.env, logPath: `${box.dir}/log` }),
  ).rejects.toThrow("no room");
});
