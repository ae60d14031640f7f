import { fileURLToPath } from "node:url";

/** The path of a file that the build puts beside the code: a grammar, or a worker. */
export function assetPath(name: string): string {
  return fileURLToPath(new URL(`../assets/${name}`, import.meta.url));
}
