import { RemoraError } from "@remora/protocol";
import type { Checkout } from "./checkout.ts";
import type { Revision } from "./revisions.ts";

/** What the user typed after `remora diff`. */
export interface RangeRequest {
  base?: string | undefined;
  tip?: string | undefined;
  staged?: boolean | undefined;
}

/** `BASE` is HEAD by default, and `TIP` the working tree. `A..B` is `A B`, and `A...B` starts from their merge base. */
export async function resolveRange(
  checkout: Checkout,
  { base, tip, staged }: RangeRequest,
): Promise<[base: Exclude<Revision, "disk">, tip: Revision]> {
  if (!checkout.gitDir) {
    const message = `${checkout.root} is not in a git repository, so there is no earlier version to compare with.`;
    throw new RemoraError("not_a_repository", message);
  }
  const [, left, dots, right] = /^(.*?)(\.\.\.?)(.*)$/s.exec(base ?? "") ?? [];
  if (dots && tip !== undefined)
    throw new RemoraError("usage", `${base} names both ends already, so leave out ${tip}.`);
  const [from, to] = dots ? [left || "HEAD", right || "HEAD"] : [base, tip];
  if (staged && to !== undefined) {
    throw new RemoraError("usage", `--staged compares with git's index, so it cannot also compare with ${to}.`);
  }
  const start = dots === "..." && from && to ? await mergeBase(checkout, from, to) : from;
  const older = start === undefined ? await headOf(checkout) : await treeOf(checkout, start);
  return [older, to === undefined ? (staged ? "staged" : "disk") : await treeOf(checkout, to)];
}

/** HEAD's tree, which is empty before the first commit. */
export async function headOf(checkout: Checkout): Promise<{ tree: string } | "empty"> {
  const tree = await idOf(checkout, "HEAD", "tree");
  return tree ? { tree } : "empty";
}

async function treeOf(checkout: Checkout, name: string): Promise<{ tree: string }> {
  return { tree: await mustFind(checkout, name, "tree") };
}

async function mergeBase(checkout: Checkout, one: string, other: string): Promise<string> {
  const commits = [await mustFind(checkout, one, "commit"), await mustFind(checkout, other, "commit")];
  const base = await lineOf(checkout, ["merge-base", ...commits]);
  if (base) return base;
  throw new RemoraError("bad_revision", `${one} and ${other} have no commit in common.${await hintOf(checkout)}`);
}

async function mustFind(checkout: Checkout, name: string, type: "tree" | "commit"): Promise<string> {
  const id = await idOf(checkout, name, type);
  if (id) return id;
  throw new RemoraError(
    "bad_revision",
    `${JSON.stringify(name)} is not a revision of ${checkout.root}.${await hintOf(checkout)}`,
  );
}

async function idOf(checkout: Checkout, name: string, type: "tree" | "commit"): Promise<string> {
  const verify = (text: string) => lineOf(checkout, ["rev-parse", "--verify", "--quiet", "--end-of-options", text]);
  // In two steps, because `:/fix` would take the suffix for part of its text.
  const id = await verify(name);
  return /^[0-9a-f]+$/.test(id) ? verify(`${id}^{${type}}`) : "";
}

async function hintOf(checkout: Checkout): Promise<string> {
  if ((await lineOf(checkout, ["rev-parse", "--is-shallow-repository"])) === "true") {
    return " This clone is shallow: `git fetch --unshallow` brings the rest of its history.";
  }
  return (await headOf(checkout)) === "empty" ? " Its branch has no commit yet." : "";
}

async function lineOf(checkout: Checkout, args: string[]): Promise<string> {
  return (await checkout.git(args)).stdout.toString().trim();
}
