/** A pre-release is older than its release. */
export function isOlder(version: string, than: string): boolean {
  return sortKey(version) < sortKey(than);
}

function sortKey(version: string): string {
  return `${version.replace(/\d+/g, (digits) => digits.padStart(9, "0"))}~`;
}
