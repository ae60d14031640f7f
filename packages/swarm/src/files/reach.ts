// Which files a code agent's model may read or make: the project's own, that git does not ignore.
import { lstatSync } from "node:fs";
import { RemoraError } from "@remora/protocol";
import { type Checkout, isDependency } from "./checkout.ts";

const MAX_NAME_BYTES = 255;

/** The one name of a file or folder, which need not exist. Links are followed first, so none leads round the rules. */
export async function reachablePath(checkout: Checkout, given: string): Promise<string> {
  const path = checkout.canonical(given);
  const reason = path === "" ? undefined : await reasonOutOfReach(checkout, path);
  if (reason) throw new RemoraError("out_of_reach", `${given} is out of reach: ${reason}.`);
  return path;
}

/** As `reachablePath`, for a file that is to be made. */
export async function freePath(checkout: Checkout, given: string): Promise<string> {
  const refuse = (why: string) => new RemoraError("bad_path", `${given} cannot be created: ${why}.`);
  if (/(^|\/)\.{0,2}$/.test(given)) throw refuse("the path must end in a file's name");
  if (/\p{Cc}/u.test(given)) throw refuse("its name holds a control character");
  if (given.startsWith("~/")) throw refuse("the path must start at the project's root");
  const path = await reachablePath(checkout, given);
  if (entryAt(checkout, path)) throw refuse("it exists. To change it, call send_message");
  return path;
}

async function reasonOutOfReach(checkout: Checkout, path: string): Promise<string | undefined> {
  // On macOS, .GIT is .git.
  if (isDependency(path.toLowerCase())) return "it is not this project's own code";
  const names = path.split("/");
  if (names.some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES)) return "a name in it is too long";
  for (let depth = 1; depth <= names.length; depth++) {
    const part = names.slice(0, depth).join("/");
    const entry = entryAt(checkout, part);
    if (!entry) break;
    if (entry.isSymbolicLink()) return `${part} is a link that leads nowhere`;
    if (depth < names.length && !entry.isDirectory()) return `${part} is not a folder`;
  }
  return (await checkout.excluded([path])).get(path);
}

function entryAt(checkout: Checkout, path: string) {
  try {
    return lstatSync(checkout.absolute(path));
  } catch {
    return undefined;
  }
}
