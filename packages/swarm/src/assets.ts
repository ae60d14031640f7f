import { fileURLToPath } from "node:url";

/** A bundle that lies apart from the assets defines this as the way to them. */
declare const REMORA_ASSETS: string | undefined;
const FOLDER = typeof REMORA_ASSETS === "string" ? REMORA_ASSETS : "../assets";

/** The path of a file that the build puts beside the code: a grammar, or a worker. */
export function assetPath(name: string): string {
  return fileURLToPath(new URL(`${FOLDER}/${name}`, import.meta.url));
}
